#include "harness.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/findings/analyze.h"
#include "analyzer/model/calls.h"
#include "expectations.h"
#include "store/database.h"
#include "support/path.h"

static struct recording loaded;

int harness_enter(void **state)
{
    if (!getenv("CUADVISE") || !getenv("SOURCES") || scratch_enter(state) != 0)
        return 1;
    setenv("PROGRAMS", path_folder(&scratch_arena, path_resolve(&scratch_arena, "/proc/self/exe")), 1);
    setenv("XDG_CACHE_HOME", path_resolve(&scratch_arena, "."), 1);
    const char *standin = getenv("STANDIN");
    if (standin) {
        setenv("LD_LIBRARY_PATH", path_folder(&scratch_arena, standin), 1);
        setenv("CUADVISE_CUPTI", standin, 1);
        setenv("CUPTI", standin, 1);
    }
    return 0;
}

int harness_leave(void **state)
{
    recording_free(&loaded);
    return scratch_leave(state);
}

// The jobs have a folder each and one cache, so that the machine is calibrated once.
static int run_share(const struct CMUnitTest *tests, size_t count, size_t job, size_t jobs)
{
    const char *folder = arena_format(&scratch_arena, "job-%zu", job);
    if (mkdir(folder, S_IRWXU) != 0 || chdir(folder) != 0)
        return 1;
    ARRAY(struct CMUnitTest) share = {0};
    for (size_t i = job; i < count; i += jobs)
        array_push(&share, tests[i]);
    int failures = _cmocka_run_group_tests("tests", share.items, share.count, NULL, NULL);
    array_free(&share);
    return failures != 0;
}

int harness_run(const struct CMUnitTest *tests, size_t count)
{
    const char *wanted = getenv("JOBS");
    size_t jobs = wanted ? strtoul(wanted, NULL, 10) : 1;
    if (jobs == 0 || harness_enter(NULL) != 0)
        return 1;
    bool has_failed = false;
    for (size_t job = 0; job < jobs && job < count; job++) {
        pid_t child = fork();
        if (child == 0)
            return run_share(tests, count, job, jobs);
        has_failed |= child < 0;
    }
    for (int status; wait(&status) > 0;)
        has_failed |= status != 0;
    return harness_leave(NULL) != 0 || has_failed;
}

void need(const char *command)
{
    if (scratch_run("%s", command).status != 0)
        skip();
}

const char *expect_status(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = arena_format_list(&scratch_arena, format, arguments);
    va_end(arguments);
    setenv("COMMAND", command, 1);
    struct command_result result =
        scratch_run("ulimit -c 0; timeout -s KILL \"${TIME_LIMIT:-120}\" sh -c \"$COMMAND; exit \\$?\"");
    if (result.status != status)
        fail_msg("%s ended with %d, not %d:\n%s", command, result.status, status, result.output);
    return result.output;
}

const struct recording *recorded(void)
{
    struct error error;
    recording_free(&loaded);
    if (!recording_load(&loaded, "cuadvise.db", &error))
        fail_msg("%s", error.message);
    return &loaded;
}

size_t count_events(const struct recording *recording, enum operation operation)
{
    size_t count = 0;
    array_each (event, &recording->events)
        count += event->operation == operation && !(event->flags & EVENT_INHERITED);
    return count;
}

size_t count_kernels(const struct recording *recording)
{
    size_t count = 0;
    array_each (work, &recording->works)
        count += work->kind == WORK_KERNEL;
    return count;
}

void assert_stated(const char *file, const char *scenario)
{
    struct analysis analysis;
    analysis_run(&analysis, recorded());
    int missed = check_expectations(&analysis, path_join(&scratch_arena, getenv("SOURCES"), file), scenario);
    analysis_free(&analysis);
    if (missed != 0)
        fail_msg("%s", scratch_run(CUADVISE "analyze --all").output);
}
