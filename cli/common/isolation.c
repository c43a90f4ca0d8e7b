#include "cli/common/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/units.h"

enum {
    POLLS_PER_SECOND = 200
};

struct shared {
    bool has_returned;
    max_align_t data[];
};

// A process that is stuck in the kernel cannot be ended, and must not keep a pipe of ours open.
static void leave_standard_streams(void)
{
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; nothing >= 0 && stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
}

static _Noreturn void call_in_child(const struct isolated_call *call, struct shared *shared)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    leave_standard_streams();
    call->function(shared->data);
    shared->has_returned = true;
    _exit(0);
}

static bool ends_within(pid_t pid, unsigned seconds, int *status)
{
    const struct timespec pause = {.tv_nsec = 1000000000 / POLLS_PER_SECOND};
    for (uint64_t poll = 0; poll < (uint64_t)seconds * POLLS_PER_SECOND; poll++) {
        if (waitpid(pid, status, WNOHANG) != 0)
            return true;
        nanosleep(&pause, NULL);
    }
    return false;
}

static bool await_return(pid_t pid, const struct shared *shared, unsigned limit_seconds, struct error *error)
{
    int status = 0;
    bool has_ended = ends_within(pid, limit_seconds, &status);
    if (!has_ended) {
        kill(pid, SIGKILL);
        ends_within(pid, 1, &status);
    }
    if (shared->has_returned)
        return true;
    if (!has_ended)
        return fail(error, "did not answer in %u second%s", limit_seconds, PLURAL(limit_seconds));
    if (WIFSIGNALED(status))
        return fail(error, "crashed (%s)", strsignal(WTERMSIG(status)));
    return fail(error, "ended its process with status %d", WEXITSTATUS(status));
}

bool isolation_run(const struct isolated_call *call, struct error *error)
{
    size_t bytes = sizeof(struct shared) + call->data_bytes;
    struct shared *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail(error, "could not be tried (%s)", strerror(errno));
    memcpy(shared->data, call->data, call->data_bytes);
    signal(SIGCHLD, SIG_DFL); // where it is ignored, no status could be waited for
    fflush(stdout);
    pid_t pid = fork();
    if (pid == 0)
        call_in_child(call, shared);
    bool has_returned = pid > 0 ? await_return(pid, shared, call->limit_seconds, error)
                                : fail(error, "could not be tried (%s)", strerror(errno));
    memcpy(call->data, shared->data, call->data_bytes);
    munmap(shared, bytes);
    return has_returned;
}
