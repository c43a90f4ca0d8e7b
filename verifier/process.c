#include "verifier/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_SECOND = 1000000000,
    GRACE_NS = NS_PER_SECOND, // for a launcher such as mpirun to end its own children
};

static const int ending_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE};
static sigset_t held_signals;
static sigset_t mask_before;

void interruptions_hold(void)
{
    sigemptyset(&held_signals);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held_signals, ending_signals[i]);
    }
    signal(SIGCHLD, SIG_DFL); // where it is ignored, no status could be waited for
    sigaddset(&held_signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held_signals, &mask_before);
}

void interruptions_release(void)
{
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
}

bool check_interruption(struct error *error)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        if (sigismember(&pending, ending_signals[i]))
            return fail(error, "interrupted");
    }
    return true;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void redirect(posix_spawn_file_actions_t *actions, const struct process_request *request)
{
    const int replace = O_WRONLY | O_CREAT | O_TRUNC;
    const char *input = request->input ? request->input : "/dev/null";
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, request->output, replace, 0600);
    if (request->errors)
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, request->errors, replace, 0600);
    else
        posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

// Returns 0 or an errno. `env` enters the folder, which posix_spawn can do only from glibc 2.29 on.
static int start(const struct process_request *request, pid_t *pid)
{
    if (access(request->folder, X_OK) != 0)
        return errno;
    const char *const shell[] = {"/bin/sh", "-c", request->command, NULL};
    string_array words = {0};
    array_push(&words, "env");
    array_push(&words, "-C");
    array_push(&words, request->folder);
    array_each (setting, &request->settings)
        array_push(&words, *setting);
    for (size_t i = 0; i < COUNT_OF(shell); i++)
        array_push(&words, shell[i]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    redirect(&actions, request);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &mask_before);
    int problem = posix_spawn(pid, "/usr/bin/env", &actions, &attributes, (char **)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    array_free(&words);
    return problem;
}

// The process is not reaped, so that its number still names its group.
static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == pid;
}

// False at the deadline, and on any of the signals but SIGCHLD, which is then pending again.
static bool wait_for_end(pid_t pid, int64_t deadline_ns, const sigset_t *signals)
{
    while (!has_ended(pid)) {
        int64_t left_ns = deadline_ns - now_ns();
        if (left_ns <= 0)
            return false;
        int number =
            sigtimedwait(signals, NULL, &(struct timespec){left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND});
        if (number > 0 && number != SIGCHLD) {
            raise(number);
            return false;
        }
    }
    return true;
}

static void ask_to_end(pid_t pid)
{
    sigset_t only_children;
    sigemptyset(&only_children);
    sigaddset(&only_children, SIGCHLD);
    kill(-pid, SIGTERM);
    wait_for_end(pid, now_ns() + GRACE_NS, &only_children);
}

bool process_run(const struct process_request *request, struct process_result *result, struct error *error)
{
    pid_t pid = 0;
    int64_t start_ns = now_ns();
    int problem = start(request, &pid);
    if (problem != 0)
        return fail(error, "cannot run `%s` in %s: %s", request->command, request->folder, strerror(problem));
    result->timed_out =
        !wait_for_end(pid, request->limit_ns ? start_ns + request->limit_ns : INT64_MAX, &held_signals);
    result->duration_ns = now_ns() - start_ns;
    if (result->timed_out)
        ask_to_end(pid);
    kill(-pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    result->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return check_interruption(error);
}
