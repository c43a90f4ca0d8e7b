#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "cli/common/tensor_counters.h"
#include "report/common/terminal.h"
#include "report/questions/tensor_cores_report.h"

static const char help[] =
    "Usage: cuadvise tensor-cores [OPTION...] [--measure PROGRAM [ARG...]]\n\n"
    "Says which kernels contain Tensor Core instructions, and how much of the kernels' time they "
    "take.\n\n" INPUT_OPTION_HELP "      --format FORMAT   text (the default) or json\n"
    "      --measure PROGRAM [ARG...]\n"
    "                        also run the program under Nsight Compute (ncu), to learn from the GPU's\n"
    "                        counters whether those instructions run; this must be the last option\n\n"
    "Examples:\n"
    "  cuadvise tensor-cores\n"
    "  cuadvise tensor-cores -i train.db --measure python3 train.py --steps 10\n";

struct tensor_cores_command {
    struct reading reading;
    bool measures;
    char **program; // to measure, or NULL
};

static bool take_program(struct tensor_cores_command *command, char **words)
{
    if (!words[0] || words[0][0] == '-') {
        complain("--measure needs a program, and comes after all other options: "
                 "see `cuadvise tensor-cores --help`");
        return false;
    }
    command->program = words;
    return true;
}

enum {
    MEASURE = FIRST_OWN_OPTION
};

static bool take_option(void *context, int option)
{
    struct tensor_cores_command *command = context;
    command->measures |= option == MEASURE;
    return option == MEASURE || reading_take_option(&command->reading, option);
}

static int read_options(struct tensor_cores_command *command, int count, char **arguments)
{
    static const struct option options[] = {READING_OPTIONS, {"measure", no_argument, NULL, MEASURE}, {0}};
    struct command_syntax syntax = {help, options, take_option, .ends_at_argument = true,
                                    .last_option = MEASURE};
    int status = options_read(&syntax, command, count, arguments);
    if (status != GO_ON)
        return status;
    bool is_valid = command->measures ? take_program(command, arguments + optind)
                                      : has_no_more_arguments(count, arguments);
    return is_valid ? GO_ON : EXIT_BAD_INPUT;
}

int command_tensor_cores(int count, char **arguments)
{
    struct tensor_cores_command command = {0};
    int status = read_options(&command, count, arguments);
    if (status != GO_ON)
        return status;
    if (!reading_open(&command.reading))
        return EXIT_BAD_INPUT;
    struct tensor_core_use use;
    struct error error;
    tensor_core_use_make(&use, &command.reading.recording);
    bool has_failed = command.program && !tensor_counters_measure(&use, command.program, &error);
    if (command.reading.wants_json)
        report_tensor_cores_json(stdout, &use, has_failed ? error.message : NULL);
    else
        report_tensor_cores_text(stdout, &use, command.program != NULL);
    if (has_failed) {
        fflush(stdout);
        complain("the measurement failed: %s", error.message);
    }
    tensor_core_use_free(&use);
    reading_close(&command.reading);
    return has_failed ? EXIT_CHECK_FAILED : EXIT_DONE;
}
