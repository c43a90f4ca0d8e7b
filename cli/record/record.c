#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/common/child.h"
#include "cli/common/cli.h"
#include "cli/common/command_note.h"
#include "cli/common/spool_folder.h"
#include "cli/record/empty_run.h"
#include "cli/record/output_name.h"
#include "spool_format.h"
#include "store/destination.h"
#include "support/path.h"
#include "support/words.h"

struct record_job {
    struct arena arena;
    struct record_options options;
    const char *collector;
    const char *spool;
};

static bool find_collector(struct record_job *job)
{
    job->collector = installed_path(&job->arena, LIBRARY_PATH "/libcuadvise-collector.so");
    if (path_is_file(job->collector))
        return true;
    complain("this build cannot record, as %s is missing: build cuadvise where the CUDA Toolkit is installed",
             job->collector);
    return false;
}

// The program's process ID is not known yet, so ours stands in the spool's name.
static bool make_spool(struct record_job *job)
{
    struct error error;
    const char *name = output_name_expand(&job->arena, job->options.output, getpid());
    if (!name)
        return false;
    const char *output = destination_find(&job->arena, name, &error);
    if (!output) {
        complain("%s", error.message);
        return false;
    }
    spool_folder_mention_leftovers(output);
    job->spool = spool_folder_make(&job->arena, output, job->options.command);
    return job->spool != NULL;
}

static struct child_result run_program(struct record_job *job)
{
    struct arena *arena = &job->arena;
    string_array settings = {0};
    child_add_preload(arena, child_preload_name(arena, job->collector), &settings);
    array_push(&settings, arena_format(arena, "CUDA_INJECTION64_PATH=%s", job->collector));
    if (!getenv("NVTX_INJECTION64_PATH"))
        array_push(&settings, arena_format(arena, "NVTX_INJECTION64_PATH=%s", job->collector));
    array_push(&settings, arena_format(arena, SPOOL_FOLDER_VARIABLE "=%s", job->spool));
    record_options_to_settings(&job->options, arena, &settings);
    struct child_result result = child_run(job->options.command, &settings);
    array_free(&settings);
    return result;
}

// The program's own failure says more than ours.
static int exit_status(const struct child_result *result, bool has_failed)
{
    return has_failed && result->exit_status == 0 ? EXIT_RECORD_FAILED : result->exit_status;
}

// A failure to save leaves the spool, which is all there is of the run.
static int save(struct record_job *job, struct recording *recording, const struct child_result *result)
{
    struct error error;
    const char *output = output_name_expand(&job->arena, job->options.output, result->pid);
    bool imported = spool_folder_import(job->spool, recording, &error);
    bool has_stopped = spool_folder_stop_cause(job->spool) != 0;
    if (imported && !recording_has_calls(recording)) {
        explain_empty_run(&job->options, recording, job->spool, result->signal);
        if (path_is_file(output))
            complain("%s is from an earlier run, and stays as it was", output);
        spool_folder_remove(job->spool);
        return exit_status(result, has_stopped || recording->processes.count > 0);
    }
    recording->runs.items[0].exit_status = (uint32_t)result->exit_status;
    if (!imported || !spool_folder_save(recording, output, &error)) {
        complain("%s; the run's data stays, for: cuadvise import -o FILE %s", error.message,
                 quote_word(&job->arena, job->spool));
        return EXIT_RECORD_FAILED;
    }
    spool_folder_remove(job->spool);
    command_note_save(output, job->options.command, result->exit_status);
    return exit_status(result, has_stopped);
}

static int record(struct record_job *job)
{
    struct child_result result = run_program(job);
    if (result.start_error != 0) {
        spool_folder_remove(job->spool);
        return child_explain_failure(job->options.command[0], result.start_error);
    }
    struct recording recording;
    recording_init(&recording);
    int status = save(job, &recording, &result);
    recording_free(&recording);
    child_imitate_end(&result);
    return status;
}

int command_record(int count, char **arguments)
{
    struct record_job job = {0};
    int status = record_options_read(&job.options, count, arguments);
    if (status == GO_ON)
        status = find_collector(&job) && make_spool(&job) ? record(&job) : EXIT_RECORD_FAILED;
    arena_free(&job.arena);
    return status;
}
