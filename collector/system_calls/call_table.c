#include "collector/system_calls/call_table.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <time.h>

#include "inject/macros.h"
#include "vocabulary.h"

// The kernel of the run may be newer than the headers of the build. These are the same on every processor.
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_faccessat2
#define SYS_faccessat2 439
#endif

// What the kernel does with the memory. MAYBE is for an upper bound, or what may be no pointer at all.
#define IN TOUCH_READ
#define OUT TOUCH_WRITE
#define BOTH (TOUCH_READ | TOUCH_WRITE)
#define MAYBE (TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN)

// clang-format off
#define ONE(use, address, type) {OPERAND_ITEMS, address, NO_COUNT, sizeof(type), use}
#define ITEMS(use, address, count, type) {OPERAND_ITEMS, address, count, sizeof(type), use}
#define BYTES(use, address, count) {OPERAND_BYTES, address, count, 1, use}
#define MAPPING {OPERAND_MAPPING, 0, 1, 1, MAYBE}
#define NAME(address) {OPERAND_NAME, address, NO_COUNT, 1, IN}
#define PARTS(use) {OPERAND_PARTS, 1, 2, 0, use}
#define MESSAGES(use, count) {OPERAND_MESSAGES, 1, count, 0, use}
#define TIME(use, address) ONE(use, address, struct timespec)
#define SIGNALS(use, address) ONE(use, address, uint64_t)
#define PEER(address) ONE(MAYBE, address, struct sockaddr_storage), ONE(BOTH, (address) + 1, socklen_t)
#define FILE_SETS ONE(MAYBE, 1, fd_set), ONE(MAYBE, 2, fd_set), ONE(MAYBE, 3, fd_set)

#define DESCRIBED(...) {CALL_DESCRIBED, {__VA_ARGS__}}
#define ROW(name, ...) [SYS_##name] = DESCRIBED(__VA_ARGS__)
#define PLAIN(name) [SYS_##name] = {CALL_DESCRIBED}
#define OPENS(name, ...) [SYS_##name] = {CALL_OPENS_FILE, {__VA_ARGS__}}
#define LATER(name) [SYS_##name] = {CALL_STARTS_LATER}

static const struct call_row rows[] = {
    // Data
    ROW(read, BYTES(OUT, 1, 2)),
    ROW(pread64, BYTES(OUT, 1, 2)),
    ROW(readv, PARTS(OUT)),
    ROW(preadv, PARTS(OUT)),
    ROW(preadv2, PARTS(OUT)),
    ROW(write, BYTES(IN, 1, 2)),
    ROW(pwrite64, BYTES(IN, 1, 2)),
    ROW(writev, PARTS(IN)),
    ROW(pwritev, PARTS(IN)),
    ROW(pwritev2, PARTS(IN)),
    ROW(vmsplice, PARTS(BOTH)),
    ROW(getrandom, BYTES(OUT, 0, 1)),
    ROW(sendfile, ONE(BOTH, 2, off_t)),
    ROW(splice, ONE(BOTH, 1, off_t), ONE(BOTH, 3, off_t)),
    ROW(copy_file_range, ONE(BOTH, 1, off_t), ONE(BOTH, 3, off_t)),
    ROW(mq_timedsend, BYTES(IN, 1, 2), TIME(IN, 4)),
    ROW(mq_timedreceive, BYTES(OUT, 1, 2), ONE(OUT, 3, unsigned), TIME(IN, 4)),
    LATER(io_setup), LATER(io_submit), LATER(io_uring_setup), LATER(io_uring_enter), LATER(io_uring_register),

    // Files
    OPENS(openat, NAME(1)),
    ROW(fstat, ONE(OUT, 1, struct stat)),
    ROW(newfstatat, NAME(1), ONE(OUT, 2, struct stat)),
    ROW(statx, NAME(1), ONE(OUT, 4, struct statx)),
    ROW(statfs, NAME(0), ONE(OUT, 1, struct statfs)),
    ROW(fstatfs, ONE(OUT, 1, struct statfs)),
    ROW(getdents64, ITEMS(OUT, 1, 2, char)),
    ROW(getcwd, BYTES(OUT, 0, 1)),
    ROW(readlinkat, NAME(1), ITEMS(OUT, 2, 3, char)),
    ROW(renameat, NAME(1), NAME(3)),
    ROW(renameat2, NAME(1), NAME(3)),
    ROW(linkat, NAME(1), NAME(3)),
    ROW(symlinkat, NAME(0), NAME(2)),
    ROW(utimensat, NAME(1), ONE(IN, 2, struct timespec[2])),
    ROW(pipe2, ONE(OUT, 0, int[2])),
    ROW(chdir, NAME(0)), ROW(truncate, NAME(0)), ROW(memfd_create, NAME(0)), ROW(faccessat, NAME(1)),
    ROW(mkdirat, NAME(1)), ROW(mknodat, NAME(1)), ROW(unlinkat, NAME(1)), ROW(fchmodat, NAME(1)),
    ROW(fchownat, NAME(1)),
    PLAIN(close), PLAIN(lseek), PLAIN(dup), PLAIN(dup3), PLAIN(flock), PLAIN(fsync), PLAIN(fdatasync),
    PLAIN(sync_file_range), PLAIN(ftruncate), PLAIN(fallocate), PLAIN(fadvise64), PLAIN(readahead),
    PLAIN(fchdir), PLAIN(fchmod), PLAIN(fchown), PLAIN(umask), PLAIN(eventfd2),

    // Sockets
    ROW(recvfrom, BYTES(OUT, 1, 2), PEER(4)),
    ROW(sendto, BYTES(IN, 1, 2), ITEMS(IN, 4, 5, char)),
    ROW(recvmsg, MESSAGES(OUT, NO_COUNT)),
    ROW(sendmsg, MESSAGES(IN, NO_COUNT)),
    ROW(recvmmsg, MESSAGES(OUT, 2), TIME(BOTH, 4)),
    ROW(sendmmsg, MESSAGES(IN, 2)),
    ROW(bind, ITEMS(IN, 1, 2, char)),
    ROW(connect, ITEMS(IN, 1, 2, char)),
    ROW(socketpair, ONE(OUT, 3, int[2])),
    ROW(accept, PEER(1)), ROW(accept4, PEER(1)), ROW(getsockname, PEER(1)), ROW(getpeername, PEER(1)),
    PLAIN(socket), PLAIN(listen), PLAIN(shutdown),

    // Waiting, and time
    ROW(ppoll, ITEMS(BOTH, 0, 1, struct pollfd), TIME(BOTH, 2), SIGNALS(IN, 3)),
    ROW(pselect6, FILE_SETS, TIME(BOTH, 4), {OPERAND_MASK, 5, NO_COUNT, 0, IN}),
    ROW(epoll_ctl, ONE(IN, 3, struct epoll_event)),
    ROW(epoll_pwait, ITEMS(OUT, 1, 2, struct epoll_event), SIGNALS(IN, 4)),
    ROW(nanosleep, TIME(IN, 0), TIME(OUT, 1)),
    ROW(clock_nanosleep, TIME(IN, 2), TIME(OUT, 3)),
    ROW(clock_gettime, TIME(OUT, 1)),
    ROW(clock_getres, TIME(OUT, 1)),
    ROW(gettimeofday, ONE(OUT, 0, struct timeval), ONE(OUT, 1, struct timezone)),
    ROW(times, ONE(OUT, 0, struct tms)),
    ROW(setitimer, ONE(IN, 1, struct itimerval), ONE(OUT, 2, struct itimerval)),
    ROW(timer_settime, ONE(IN, 2, struct itimerspec), ONE(OUT, 3, struct itimerspec)),
    ROW(timerfd_settime, ONE(IN, 2, struct itimerspec), ONE(OUT, 3, struct itimerspec)),
    ROW(semop, ITEMS(IN, 1, 2, struct sembuf)),
    ROW(semtimedop, ITEMS(IN, 1, 2, struct sembuf), TIME(IN, 3)),
    ROW(wait4, ONE(OUT, 1, int), ONE(OUT, 3, struct rusage)),
    ROW(waitid, ONE(OUT, 2, siginfo_t), ONE(OUT, 4, struct rusage)),
    PLAIN(epoll_create1), PLAIN(timerfd_create), PLAIN(sched_yield),

    // Signals
    ROW(rt_sigprocmask, SIGNALS(IN, 1), SIGNALS(OUT, 2)),
    ROW(rt_sigaction, ONE(IN, 1, uint64_t[4]), ONE(OUT, 2, uint64_t[4])),
    ROW(rt_sigpending, SIGNALS(OUT, 0)),
    ROW(rt_sigsuspend, SIGNALS(IN, 0)),
    ROW(rt_sigtimedwait, SIGNALS(IN, 0), ONE(OUT, 1, siginfo_t), TIME(IN, 2)),
    ROW(sigaltstack, ONE(IN, 0, stack_t), ONE(OUT, 1, stack_t)),
    PLAIN(kill), PLAIN(tgkill),

    // Memory
    ROW(munmap, MAPPING), ROW(mremap, MAPPING), ROW(mprotect, MAPPING), ROW(pkey_mprotect, MAPPING),
    ROW(madvise, MAPPING), ROW(mlock, MAPPING), ROW(mlock2, MAPPING),
    ROW(mbind, ITEMS(MAYBE, 3, 4, char)),
    ROW(set_mempolicy, ITEMS(MAYBE, 1, 2, char)),
    ROW(get_mempolicy, ONE(OUT, 0, int), ITEMS(MAYBE, 1, 2, char), ONE(MAYBE, 3, char)),
    PLAIN(mmap), PLAIN(brk), PLAIN(msync), PLAIN(munlock), PLAIN(membarrier), PLAIN(pkey_alloc), PLAIN(pkey_free),

    // Threads and processes
    ROW(sched_getaffinity, ITEMS(OUT, 2, 1, char)),
    ROW(sched_setaffinity, ITEMS(IN, 2, 1, char)),
    ROW(sched_getparam, ONE(OUT, 1, int)),
    ROW(sched_setparam, ONE(IN, 1, int)),
    ROW(sched_setscheduler, ONE(IN, 2, int)),
    ROW(getcpu, ONE(OUT, 0, unsigned), ONE(OUT, 1, unsigned)),
    ROW(getrusage, ONE(OUT, 1, struct rusage)),
    ROW(getrlimit, ONE(OUT, 1, struct rlimit)),
    ROW(prlimit64, ONE(IN, 2, struct rlimit), ONE(OUT, 3, struct rlimit)),
    ROW(sysinfo, ONE(OUT, 0, struct sysinfo)),
    ROW(uname, ONE(OUT, 0, struct utsname)),
    PLAIN(getpid), PLAIN(getppid), PLAIN(gettid), PLAIN(getuid), PLAIN(geteuid), PLAIN(getgid), PLAIN(getegid),
    PLAIN(getpgid), PLAIN(getsid), PLAIN(getpriority), PLAIN(setpriority), PLAIN(sched_getscheduler),
    PLAIN(sched_get_priority_min), PLAIN(sched_get_priority_max), PLAIN(set_robust_list), PLAIN(rseq),
    PLAIN(exit), PLAIN(exit_group),

    ROW(faccessat2, NAME(1)),
#ifdef SYS_open // newer processors have only the forms above
    OPENS(open, NAME(0)),
    ROW(stat, NAME(0), ONE(OUT, 1, struct stat)),
    ROW(lstat, NAME(0), ONE(OUT, 1, struct stat)),
    ROW(readlink, NAME(0), ITEMS(OUT, 1, 2, char)),
    ROW(pipe, ONE(OUT, 0, int[2])),
    ROW(poll, ITEMS(BOTH, 0, 1, struct pollfd)),
    ROW(select, FILE_SETS, ONE(BOTH, 4, struct timeval)),
    ROW(epoll_wait, ITEMS(OUT, 1, 2, struct epoll_event)),
    ROW(time, ONE(OUT, 0, time_t)),
    ROW(rename, NAME(0), NAME(1)), ROW(link, NAME(0), NAME(1)), ROW(symlink, NAME(0), NAME(1)),
    ROW(access, NAME(0)), ROW(creat, NAME(0)), ROW(mkdir, NAME(0)), ROW(rmdir, NAME(0)), ROW(unlink, NAME(0)),
    ROW(chmod, NAME(0)),
    PLAIN(dup2), PLAIN(pause), PLAIN(alarm), PLAIN(getpgrp), PLAIN(epoll_create),
#endif
};
// clang-format on

static const struct call_row unknown = {CALL_UNKNOWN};
static const struct call_row plain = {CALL_DESCRIBED};

// Callers leave anything in the arguments that an operation does not use.
static struct call_row find_futex(unsigned operation)
{
    switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        return (struct call_row)DESCRIBED(ONE(IN, 0, int), TIME(IN, 3));
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        return (struct call_row)DESCRIBED(ONE(MAYBE, 0, int));
    default:
        return (struct call_row)DESCRIBED(ONE(MAYBE, 0, int), TIME(MAYBE, 3), ONE(MAYBE, 4, int));
    }
}

// What a request points to may hold further pointers. A terminal's holds none. The GPU driver's may, and the
// collector opens those pages for the CUDA call that makes the request.
static struct call_row find_ioctl(unsigned request)
{
    enum {
        UNIFIED_MEMORY_DRIVER = 0,
        GPU_DRIVER = 'F',
        GPU_DRIVER_UNDER_WINDOWS = 'G',
        TERMINAL = 'T',
    };
    unsigned type = _IOC_TYPE(request);
    if (type != UNIFIED_MEMORY_DRIVER && type != GPU_DRIVER && type != GPU_DRIVER_UNDER_WINDOWS &&
        type != TERMINAL)
        return unknown;
    struct call_row row = DESCRIBED(ONE(MAYBE, 2, char[64]));
    if (type != UNIFIED_MEMORY_DRIVER && _IOC_SIZE(request) > 0)
        row.operands[0].item_bytes = _IOC_SIZE(request);
    return row;
}

static struct call_row find_fcntl(unsigned command)
{
    bool is_plain = command <= F_SETFL || command == F_DUPFD_CLOEXEC;
    return is_plain ? plain : (struct call_row)DESCRIBED(ONE(MAYBE, 2, struct flock));
}

static struct call_row find_prctl(unsigned option)
{
    bool is_about_name = option == PR_SET_NAME || option == PR_GET_NAME;
    return is_about_name ? (struct call_row)DESCRIBED(ONE(MAYBE, 1, char[16])) : unknown;
}

// A larger option, such as a filter, may have a pointer in it.
static struct call_row find_socket_option(const struct system_call *call)
{
    const unsigned most_plain_bytes = sizeof(uint64_t);
    bool is_plain = (unsigned)call->arguments[4] <= most_plain_bytes;
    return is_plain ? (struct call_row)DESCRIBED(ITEMS(IN, 3, 4, char)) : unknown;
}

// Only the C library starts threads, and its arguments are its own. Another process may read anything.
static struct call_row find_clone(uint64_t flags)
{
    return flags & CLONE_THREAD ? plain : unknown;
}

struct call_row call_table_find(const struct system_call *call)
{
    const uintptr_t *arguments = call->arguments;
    bool has_large_sets = (unsigned)arguments[0] > FD_SETSIZE;
    switch (call->number) {
    case SYS_futex:
        return find_futex((unsigned)arguments[1]);
    case SYS_ioctl:
        return find_ioctl((unsigned)arguments[1]);
    case SYS_fcntl:
        return find_fcntl((unsigned)arguments[1]);
    case SYS_prctl:
        return find_prctl((unsigned)arguments[0]);
    case SYS_setsockopt:
        return find_socket_option(call);
    case SYS_clone:
        return find_clone(arguments[0]);
    case SYS_clone3: // its flags can be read safely only on the caller's stack
        return arguments[0] - call->stack < 4096 ? find_clone(*(const uint64_t *)arguments[0]) : unknown;
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        return has_large_sets ? unknown : rows[call->number];
    default:
        return call->number < COUNT_OF(rows) ? rows[call->number] : unknown;
    }
}
