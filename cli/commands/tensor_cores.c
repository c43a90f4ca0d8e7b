#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "cli/common/tensor_counters.h"
#include "report/common/terminal.h"
#include "report/questions/tensor_cores_report.h"

struct tensor_cores_job {
    struct reading reading;
    bool measures;
    char **program; // to measure, or NULL
};

static bool take_program(struct tensor_cores_job *job, char **words)
{
    if (!words[0] || words[0][0] == '-') {
        complain("--measure needs a program, and comes after all other options: "
                 "see `cuadvise tensor-cores --help`");
        return false;
    }
    job->program = words;
    return true;
}

static const struct option_row options[] = {
    INPUT_OPTION(tensor_cores_job, reading),
    FORMAT_OPTION(tensor_cores_job, reading),
    {"measure", "PROGRAM [ARG...]", VALUE_INVOCATION, "also run the program under Nsight Compute (ncu)",
     STORED_IN(tensor_cores_job, measures),
     .details = "the GPU's counters then tell whether those instructions run. This must be the last option"},
    {0},
};

static int read_options(struct tensor_cores_job *job, int count, char **arguments)
{
    int status = command_line_read(&tensor_cores_command, job, count, arguments);
    if (status != GO_ON)
        return status;
    bool is_valid =
        job->measures ? take_program(job, arguments + optind) : has_no_more_arguments(count, arguments);
    return is_valid ? GO_ON : EXIT_BAD_INPUT;
}

static int run(int count, char **arguments)
{
    struct tensor_cores_job job = {0};
    int status = read_options(&job, count, arguments);
    if (status != GO_ON)
        return status;
    if (!reading_open(&job.reading))
        return EXIT_BAD_INPUT;
    struct tensor_core_use use;
    struct error error;
    tensor_core_use_make(&use, &job.reading.recording);
    bool has_failed = job.program && !tensor_counters_measure(&use, job.program, &error);
    if (job.reading.wants_json)
        report_tensor_cores_json(stdout, &use, has_failed ? error.message : NULL);
    else
        report_tensor_cores_text(stdout, &use, job.program != NULL);
    if (has_failed) {
        fflush(stdout);
        complain("the measurement failed: %s", error.message);
    }
    tensor_core_use_free(&use);
    reading_close(&job.reading);
    return has_failed ? EXIT_CHECK_FAILED : EXIT_DONE;
}

const struct command tensor_cores_command = {
    .name = "tensor-cores",
    .summary = "say which kernels use the Tensor Cores",
    .usages = STRINGS("[OPTION...] [--measure PROGRAM [ARG...]]"),
    .description =
        "Says which kernels contain Tensor Core instructions, and how much of the kernels' time they take.",
    .options = options,
    .examples = STRINGS("cuadvise tensor-cores",
                        "cuadvise tensor-cores -i train.db --measure python3 train.py --steps 10"),
    .run = run,
};
