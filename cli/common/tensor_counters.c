#include "cli/common/tensor_counters.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/questions/counter_log.h"
#include "cli/common/child.h"
#include "support/path.h"

static const char *const ncu_options[] = {
    // A count of operations for each type of input. The tensor pipe's counts of cycles and instructions would
    // not do: they include HFMA2.MMA, which is plain arithmetic.
    "--metrics=regex:^sm__ops_path_tensor_src_[a-z0-9_]*[0-9]\\.sum$",
    "--kernel-id=:::1|2|3", // these launches of each kernel
    "--kernel-name-base=mangled",
    "--print-kernel-base=mangled",
    "--target-processes=all",
    "--clock-control=none", // counts do not depend on the clocks, and others may be using the GPU
    "--cache-control=none",
    "--print-units=base",
    "--csv",
};

static const char *ncu_in(struct arena *arena, const char *folder)
{
    const char *path = arena_format(arena, "%s/ncu", folder);
    return path_is_file(path) && access(path, X_OK) == 0 ? path : NULL;
}

const char *find_ncu(struct arena *arena)
{
    const char *found = program_on_path(arena, "ncu");
    if (found)
        return found;
    const char *toolkit = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    if (toolkit)
        return ncu_in(arena, arena_format(arena, "%s/bin", toolkit));
    found = ncu_in(arena, "/usr/local/cuda/bin");
    return found ? found : ncu_in(arena, "/opt/cuda/bin");
}

// Standard output is for the report alone.
static struct child_result run_with_output_as_errors(char **arguments)
{
    fflush(stdout);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (output < 0)
        return (struct child_result){.start_error = errno};
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct child_result result = child_run(arguments, &(string_array){0});
    dup2(output, STDOUT_FILENO);
    close(output);
    return result;
}

static struct child_result run_ncu(const char *ncu, const char *log_path, char **program)
{
    string_array arguments = {0};
    array_push(&arguments, ncu);
    for (size_t i = 0; i < COUNT_OF(ncu_options); i++)
        array_push(&arguments, ncu_options[i]);
    array_push(&arguments, "--log-file");
    array_push(&arguments, log_path);
    for (char **word = program; *word; word++)
        array_push(&arguments, *word);
    array_push(&arguments, NULL);
    struct child_result result = run_with_output_as_errors((char **)arguments.items);
    array_free(&arguments);
    return result;
}

static bool check_run(const struct counter_log *log, const struct child_result *result, const char *program,
                      struct error *error)
{
    if (log->first_error && strstr(log->first_error, "ERR_NVGPUCTRPERM"))
        return fail(error, "this user may not read the GPU's counters (ERR_NVGPUCTRPERM): run this as root, "
                           "or have the driver loaded with NVreg_RestrictProfilingToAdminUsers=0; a "
                           "container also needs --cap-add SYS_ADMIN");
    if (log->first_error)
        return fail(error, "ncu says \"%s\": check that `ncu %s` works", log->first_error, program);
    if (result->exit_status != 0)
        return fail(error, "ncu ended with status %d: check that `ncu %s` works", result->exit_status,
                    program);
    if (log->launches.count == 0)
        return fail(error, "ncu measured no kernel: check that %s launches one, and that ncu knows this GPU",
                    program);
    return true;
}

static bool add_launches(struct tensor_core_use *use, const struct counter_log *log, struct error *error)
{
    bool has_values = false;
    array_each (launch, &log->launches) {
        if (launch->has_gap && !launch->has_count)
            continue;
        has_values = true;
        tensor_core_use_add_launch(use, launch->symbol, launch->has_count);
    }
    if (!has_values)
        return fail(error, "ncu has no Tensor Core counters for this GPU: try a newer Nsight Compute");
    return use->is_measured ||
           fail(error, "the program ran none of the recording's kernels: name the one that was recorded");
}

static bool measure_into(const char *log_path, const char *ncu, struct tensor_core_use *use, char **program,
                         struct error *error)
{
    struct child_result result = run_ncu(ncu, log_path, program);
    if (result.start_error != 0)
        return fail(error, "cannot run %s: %s", ncu, strerror(result.start_error));
    struct text contents = {0};
    struct counter_log log;
    file_read(log_path, &contents);
    counter_log_read(&log, text_string(&contents));
    bool has_added = add_launches(use, &log, error);
    bool has_run = check_run(&log, &result, program[0], error); // its message is the more basic one
    counter_log_free(&log);
    text_free(&contents);
    return has_added && has_run;
}

static bool measure_with(struct arena *arena, struct tensor_core_use *use, char **program,
                         struct error *error)
{
    const char *ncu = find_ncu(arena);
    if (!ncu)
        return fail(error, "ncu is neither on PATH nor in the CUDA Toolkit: install Nsight Compute, or add "
                           "its folder to PATH");
    const char *chosen = getenv("TMPDIR");
    const char *folder = chosen && chosen[0] != '\0' ? chosen : "/tmp";
    char *log_path = arena_format(arena, "%s/cuadvise-ncu-XXXXXX", folder);
    int log_file = mkstemp(log_path);
    if (log_file < 0)
        return fail(error, "cannot write in %s: %s; set TMPDIR to another folder", folder, strerror(errno));
    close(log_file);
    bool is_done = measure_into(log_path, ncu, use, program, error);
    unlink(log_path);
    return is_done;
}

bool tensor_counters_measure(struct tensor_core_use *use, char **program, struct error *error)
{
    struct arena arena = {0};
    bool is_done = measure_with(&arena, use, program, error);
    arena_free(&arena);
    return is_done;
}
