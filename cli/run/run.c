#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/common/child.h"
#include "cli/common/cli.h"
#include "cli/run/digest.h"
#include "cli/run/run_options.h"
#include "support/path.h"
#include "support/words.h"

struct run_job {
    struct arena arena;
    struct run_options options;
    const char *library;
    const char *plan_setting; // NULL if there is nothing to fix
    const char *log_setting;  // or NULL
};

static void plan_from_digest(struct run_job *job, const struct digest *digest, const char *recording_path)
{
    struct run_choices *choices = &job->options.choices;
    const char *why_stale = digest_why_stale(digest, &job->arena, job->options.command);
    if (why_stale && !choices->tries_everywhere)
        complain("warning: %s %s, so each fix is tried at every call: record again to have them only where "
                 "they pay",
                 recording_path, why_stale);
    choices->tries_everywhere |= why_stale != NULL;
    job->plan_setting = run_plan_setting(&job->arena, choices, why_stale ? "" : digest->sites);
    if (!job->plan_setting && !choices->is_quiet)
        complain("the recording shows nothing that can be fixed at run time, so the program runs as it is");
}

static bool make_plan(struct run_job *job)
{
    struct reading *reading = &job->options.reading;
    const char *recording_path = reading_first_path(reading);
    struct digest digest;
    if (job->options.choices.tries_everywhere && reading->pattern_count == 0) {
        job->plan_setting = run_plan_setting(&job->arena, &job->options.choices, "");
        return true;
    }
    if (!digest_find(&digest, &job->arena, reading, job->options.choices.fixes)) {
        complain("the program was not started. To run it without a recording, add --everywhere");
        return false;
    }
    plan_from_digest(job, &digest, recording_path);
    digest_free(&digest);
    return true;
}

// The program may change its folder.
static bool open_log(struct run_job *job)
{
    const char *path = job->options.log_path;
    if (!path)
        return true;
    FILE *log = fopen(path, "ae");
    if (!log) {
        complain("cannot write %s: %s; give --log a file in a folder that you can write to", path,
                 strerror(errno));
        return false;
    }
    fclose(log);
    const char *folder = path_resolve(&job->arena, path_folder(&job->arena, path));
    job->log_setting =
        arena_format(&job->arena, RUN_LOG_VARIABLE "=%s/%s", folder ? folder : ".", path_name(path));
    return true;
}

static string_array settings_of(struct run_job *job, const char *preloaded)
{
    string_array settings = {0};
    if (!job->plan_setting)
        return settings;
    child_add_preload(&job->arena, preloaded, &settings);
    array_push(&settings, job->plan_setting);
    if (job->log_setting)
        array_push(&settings, job->log_setting);
    return settings;
}

static int print_environment(struct run_job *job)
{
    if (strpbrk(job->library, " :")) {
        complain("LD_PRELOAD cannot name %s, as the path has a space or a colon: install cuadvise elsewhere",
                 job->library);
        return EXIT_RECORD_FAILED;
    }
    string_array settings = settings_of(job, job->library);
    array_each (setting, &settings) {
        int name_length = (int)strcspn(*setting, "=");
        printf("export %.*s=%s\n", name_length, *setting,
               quote_word(&job->arena, *setting + name_length + 1));
    }
    array_free(&settings);
    return EXIT_DONE;
}

// We stay only where the library has to be named through a descriptor of ours.
static int start_program(struct run_job *job)
{
    char **command = job->options.command;
    const char *preloaded = child_preload_name(&job->arena, job->library);
    string_array settings = settings_of(job, preloaded);
    struct child_result result = {0};
    if (preloaded == job->library)
        result.start_error = child_become(command, &settings);
    else
        result = child_run(command, &settings);
    array_free(&settings);
    child_imitate_end(&result);
    return result.start_error ? child_explain_failure(command[0], result.start_error) : result.exit_status;
}

int command_run(int count, char **arguments)
{
    struct run_job job = {0};
    int status = run_options_read(&job.options, count, arguments);
    if (status != GO_ON)
        return status;
    job.library = run_library(&job.arena);
    if (!job.library || !make_plan(&job) || !open_log(&job))
        status = EXIT_RECORD_FAILED;
    else
        status = job.options.prints_environment ? print_environment(&job) : start_program(&job);
    arena_free(&job.arena);
    return status;
}
