#include "cli/common/summarizing.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/summary_file.h"
#include "store/database.h"
#include "support/path.h"
#include "support/progress.h"
#include "support/side_task.h"

enum {
    MOST_WORKERS = 16 // each holds one recording in memory
};

// It takes every nth of the wanted recordings, and stops at one that it cannot read.
struct worker {
    pid_t pid;
    FILE *summaries;
};

struct team {
    const string_array *paths;
    id_array wanted;
    struct worker workers[MOST_WORKERS];
    size_t size;
};

static bool read_stored(const char *recording_path, struct rank_summary *summary)
{
    struct arena arena = {0};
    const char *path = arena_format(&arena, "%s" SUMMARY_SUFFIX, recording_path);
    FILE *file = path_is_file(path) ? fopen(path, "re") : NULL;
    bool is_read = file && summary_read(file, recording_path, summary);
    if (file)
        fclose(file);
    arena_free(&arena);
    return is_read;
}

static _Noreturn void work(const struct team *team, size_t number, int descriptor)
{
    FILE *out = fdopen(descriptor, "w");
    struct error error;
    progress_enable(NULL);
    for (size_t i = number; out && i < team->wanted.count; i += team->size) {
        if (!summary_write(out, team->paths->items[team->wanted.items[i]], &error) || fflush(out) != 0)
            break;
    }
    _exit(0);
}

static bool start_worker(struct team *team, size_t number)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    struct worker *worker = &team->workers[number];
    worker->pid = fork();
    if (worker->pid == 0) {
        close(ends[0]);
        work(team, number, ends[1]);
    }
    close(ends[1]);
    worker->summaries = fdopen(ends[0], "r");
    return worker->pid > 0 && worker->summaries;
}

static void stop_workers(struct team *team)
{
    for (struct worker *worker = team->workers; worker < team->workers + team->size; worker++) {
        if (worker->summaries)
            fclose(worker->summaries);
        if (worker->pid > 0) {
            kill(worker->pid, SIGKILL);
            waitpid(worker->pid, NULL, 0);
        }
    }
}

// The worker has only stopped, so the cause is found by trying again here.
static bool explain_failure(const char *path, struct error *error)
{
    struct recording recording;
    bool is_readable = recording_load(&recording, path, error);
    recording_free(&recording);
    return is_readable &&
           fail(
               error,
               "the analysis of %s ended early, or the file changed meanwhile: check that its job has ended, "
               "and that there is memory for a recording on each core",
               path);
}

static bool summarize_wanted(struct team *team, struct rank_summary *summaries, struct error *error)
{
    team->size = LESSER(LESSER(usable_cores(), (size_t)MOST_WORKERS), team->wanted.count);
    for (size_t i = 0; i < team->size; i++) {
        if (!start_worker(team, i))
            return fail(error, "cannot start a process to analyze the ranks: %s", strerror(errno));
    }
    for (size_t i = 0; team->size > 0 && i < team->wanted.count; i++) {
        uint32_t index = team->wanted.items[i];
        progress_report("analyzing the ranks", i, team->wanted.count);
        if (!summary_read(team->workers[i % team->size].summaries, team->paths->items[index],
                          &summaries[index]))
            return explain_failure(team->paths->items[index], error);
    }
    return true;
}

bool summaries_get(const string_array *paths, struct rank_summary *summaries, struct error *error)
{
    struct team team = {paths};
    for (uint32_t i = 0; i < paths->count; i++) {
        if (!read_stored(paths->items[i], &summaries[i]))
            array_push(&team.wanted, i);
    }
    progress_begin();
    bool is_done = summarize_wanted(&team, summaries, error);
    progress_end();
    stop_workers(&team);
    array_free(&team.wanted);
    return is_done;
}
