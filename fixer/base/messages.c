#include "fixer/base/messages.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixer/base/plan.h"
#include "inject/macros.h"

enum {
    LINE_BYTES = 1024
};

static struct stat first_error_file;
static char *log_path;

static const struct {
    const char *verb;
    const char *one;
    const char *several;
} deed_words[DEED_COUNT] = {
    [DEED_REUSED] = {"reused memory for", "allocation", "allocations"},
    [DEED_SKIPPED_WAIT] = {"skipped", "wait", "waits"},
    [DEED_NARROWED_WAIT] = {"narrowed", "wait", "waits"},
    [DEED_STAGED] = {"staged", "copy", "copies"},
    [DEED_AVOIDED_COPY] = {"avoided", "copy", "copies"},
    [DEED_IN_GRAPH] = {"gathered", "launch into a graph", "launches into graphs"},
    [DEED_KEPT_WAIT] = {"kept", "wait", "waits"},
};

static const struct {
    enum run_fix fix;
    const char *doing;
} fix_words[] = {
    {FIX_ALLOCATIONS, "reusing memory"},
    {FIX_WAITS, "skipping waits"},
    {FIX_COPIES, "staging copies"},
    {FIX_GRAPHS, "making graphs"},
};

void messages_start(void)
{
    const char *path = getenv(RUN_LOG_VARIABLE);
    log_path = path ? strdup(path) : NULL;
    fstat(STDERR_FILENO, &first_error_file);
}

// A reader that has gone must not end the program. This allocates nothing, as stdio would: a signal handler
// that calls _exit may have interrupted malloc.
static void write_without_signal(int file, const char *line)
{
    char text[sizeof RUN_LINE_PREFIX + LINE_BYTES];
    size_t bytes = (size_t)snprintf(text, sizeof text, RUN_LINE_PREFIX "%s\n", line);
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    if (write(file, text, bytes) < 0)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool has_first_error_file(void)
{
    struct stat file;
    return fstat(STDERR_FILENO, &file) == 0 && file.st_dev == first_error_file.st_dev &&
           file.st_ino == first_error_file.st_ino;
}

void say(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    int log = log_path ? open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE) : -1;
    if (log >= 0) {
        write_without_signal(log, line);
        close(log);
    } else if (has_first_error_file()) {
        write_without_signal(STDERR_FILENO, line);
    }
}

// Returns the number of calls that were changed.
static uint64_t say_deeds(const struct site *site)
{
    uint64_t changed_count = 0;
    for (size_t deed = 0; deed < DEED_COUNT; deed++) {
        uint64_t count = site->counts[deed];
        bool has_reason = deed == DEED_KEPT_WAIT;
        if (count == 0)
            continue;
        say("%s: %s %" PRIu64 " %s%s%s", site->label, deed_words[deed].verb, count,
            count == 1 ? deed_words[deed].one : deed_words[deed].several, has_reason ? ", as " : "",
            has_reason ? site->why_wait_was_kept : "");
        changed_count += has_reason ? 0 : count;
    }
    return changed_count;
}

// The compiler may have made several calls of one line.
static void move_deeds_to_namesake(struct site *site)
{
    struct site *first = plan.sites;
    while (strcmp(first->label, site->label) != 0)
        first++;
    for (size_t deed = 0; first < site && deed < DEED_COUNT; deed++)
        first->counts[deed] += atomic_exchange(&site->counts[deed], 0);
    if (site->why_wait_was_kept)
        first->why_wait_was_kept = site->why_wait_was_kept;
}

static void say_what_stopped(void)
{
    const char *first_reason = fix_why_off(fix_words[0].fix);
    bool has_one_reason = first_reason != NULL;
    for (size_t i = 1; i < COUNT_OF(fix_words); i++)
        has_one_reason &= fix_why_off(fix_words[i].fix) == first_reason;
    if (has_one_reason)
        say("stopped all fixes, as %s", first_reason);
    for (size_t i = 0; !has_one_reason && i < COUNT_OF(fix_words); i++) {
        if (fix_why_off(fix_words[i].fix))
            say("stopped %s, as %s", fix_words[i].doing, fix_why_off(fix_words[i].fix));
    }
}

void say_summary(void)
{
    uint64_t changed_count = 0;
    for (size_t i = 0; i < plan.site_count; i++)
        move_deeds_to_namesake(&plan.sites[i]);
    for (size_t i = 0; i < plan.site_count; i++)
        changed_count += say_deeds(&plan.sites[i]);
    changed_count += say_deeds(&plan.elsewhere);
    if (changed_count == 0)
        say(RUN_LINE_NOTHING);
    else
        say(RUN_LINE_TOTAL "%" PRIu64 " call%s", changed_count, changed_count == 1 ? "" : "s");
    say_what_stopped();
}

// The CUDA runtime may hold a lock that its handlers for the exit need.
void end_program(const char *fix_name)
{
    say("the program is ended. To have it handle the error itself, use `cuadvise run --without %s`",
        fix_name);
    fcloseall();
    _exit(EXIT_FAILURE);
}
