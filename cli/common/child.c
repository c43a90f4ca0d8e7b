#include "cli/common/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/cli.h"
#include "support/path.h"

static const int passed_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
static volatile sig_atomic_t child_pid;

// What the terminal sends has reached the whole process group already.
static void pass_on(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    if (child_pid > 0 && info->si_code != SI_KERNEL && info->si_pid != child_pid)
        kill(child_pid, number);
    errno = saved_errno;
}

static void start_passing_signals(struct sigaction *previous)
{
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++)
        sigaction(passed_signals[i], &action, &previous[i]);
}

int child_become(char **arguments, const string_array *settings)
{
    array_each (setting, settings)
        putenv((char *)*setting);
    execvp(arguments[0], arguments);
    return errno;
}

// The pipe closes on a successful exec, and otherwise carries the reason.
static _Noreturn void become_program(char **arguments, const string_array *settings, int report)
{
    int reason = child_become(arguments, settings);
    _exit(write(report, &reason, sizeof reason) < 0);
}

static struct child_result wait_for(pid_t pid, int report)
{
    struct child_result result = {.pid = pid};
    int status = 0;
    if (read(report, &result.start_error, sizeof result.start_error) != sizeof result.start_error)
        result.start_error = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result.exit_status = result.signal ? 128 + result.signal : WEXITSTATUS(status);
    return result;
}

struct child_result child_run(char **arguments, const string_array *settings)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return (struct child_result){.start_error = errno};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t pid = fork();
    struct child_result result = {.start_error = errno};
    if (pid == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become_program(arguments, settings, report[1]);
    }
    struct sigaction previous[COUNT_OF(passed_signals)];
    child_pid = pid;
    start_passing_signals(previous);
    signal(SIGCHLD, SIG_DFL); // where it is ignored, no status could be waited for
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(report[1]);
    if (pid > 0)
        result = wait_for(pid, report[0]);
    close(report[0]);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++)
        sigaction(passed_signals[i], &previous[i], NULL);
    return result;
}

void child_imitate_end(const struct child_result *result)
{
    if (result->signal == 0)
        return;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(result->signal, SIG_DFL);
    raise(result->signal);
}

int child_explain_failure(const char *program, int start_error)
{
    bool is_here = start_error == ENOENT && !strchr(program, '/') && path_is_file(program);
    complain("cannot run %s: %s%s", program, strerror(start_error),
             is_here ? "; for a program in this folder, write ./ before its name" : "");
    return start_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

const char *child_preload_name(struct arena *arena, const char *library)
{
    FILE *file = strpbrk(library, " :") ? fopen(library, "re") : NULL;
    return file ? arena_format(arena, "/proc/%d/fd/%d", (int)getpid(), fileno(file)) : library;
}

static const char *prepended(struct arena *arena, const char *variable, const char *value)
{
    const char *before = getenv(variable);
    return arena_format(arena, "%s=%s%s%s", variable, value, before && before[0] ? ":" : "",
                        before ? before : "");
}

void child_add_preload(struct arena *arena, const char *name, string_array *settings)
{
    array_push(settings, prepended(arena, "LD_PRELOAD", name));
    array_push(settings, prepended(arena, "ASAN_OPTIONS", "verify_asan_link_order=0"));
}
