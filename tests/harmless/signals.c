// Programs with signal handlers and masks of their own, and real crashes.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#include "scenario.h"

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void recover_twice(void)
{
    volatile char *forbidden = forbidden_page();
    for (volatile unsigned round = 0; round < 2; round++) {
        guard_pinned(round);
        if (sigsetjmp(recovery, 1) != 0)
            continue;
        sink = pinned[0] + 1;
        *forbidden = 1;
        REQUIRE(false);
    }
    REQUIRE(sink == 2 && signal(SIGSEGV, SIG_DFL) == recover);
}

SCENARIO(handler_before_ours)
{
    REQUIRE(signal(SIGSEGV, recover) == SIG_DFL);
    recover_twice();
}

SCENARIO(handler_after_ours)
{
    guard_pinned(1);
    REQUIRE(signal(SIGSEGV, recover) == SIG_DFL);
    recover_twice();
}

static void *read_pinned(void *unused)
{
    REQUIRE(pinned[0] == 5);
    return unused;
}

static void *read_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    return read_pinned(unused);
}

SCENARIO(threads)
{
    pthread_t readers[8];
    for (unsigned round = 0; goes_on(round, 400); round++) {
        guard_pinned(5);
        for (size_t i = 0; i < sizeof readers / sizeof readers[0]; i++)
            REQUIRE(pthread_create(&readers[i], NULL, read_with_signals_blocked, NULL) == 0);
        for (size_t i = 0; i < sizeof readers / sizeof readers[0]; i++)
            pthread_join(readers[i], NULL);
    }
}

static void read_in_handler(int number)
{
    sink = pinned[0] + (unsigned)number;
}

SCENARIO(other_ways_to_block)
{
    pthread_t reader;
    pthread_attr_t attributes;
    struct sigaction action = {.sa_handler = read_in_handler};
    sigfillset(&action.sa_mask);
    pthread_attr_init(&attributes);
#if __GLIBC_PREREQ(2, 32)
    pthread_attr_setsigmask_np(&attributes, &action.sa_mask);
#endif
    guard_pinned(5);
    REQUIRE(pthread_create(&reader, &attributes, read_pinned, NULL) == 0 && pthread_join(reader, NULL) == 0);

    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && sigprocmask(SIG_BLOCK, &action.sa_mask, NULL) == 0);
    guard_pinned(6);
    raise(SIGUSR1);
    sigdelset(&action.sa_mask, SIGUSR1);
    sigsuspend(&action.sa_mask);
    REQUIRE(sink == 6 + SIGUSR1);
}

SCENARIO(crashes)
{
    guard_pinned(1);
    *forbidden_page() = 1;
}

static volatile char *forbidden_in_handler;

static void report_and_crash_again(int number)
{
    if (number == SIGSEGV && write(STDOUT_FILENO, "in the handler\n", 15) == 15)
        *forbidden_in_handler = 1;
    _exit(1);
}

SCENARIO(crashes_in_its_handler)
{
    guard_pinned(1);
    forbidden_in_handler = forbidden_page();
    signal(SIGSEGV, report_and_crash_again);
    *forbidden_page() = 1;
}

static void report_overflow(int number)
{
    _exit(number);
}

static unsigned recurse(unsigned depth)
{
    volatile char frame[4096] = {0};
    return sink == 1 ? 0 : recurse(depth + 1) + frame[depth % sizeof frame];
}

SCENARIO(overflows_its_stack)
{
    static char room[1 << 16];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL) == 0);
    REQUIRE(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_overflow, .sa_flags = SA_ONSTACK},
                      NULL) == 0);
    guard_pinned(2);
    REQUIRE(pinned[0] == 2);
    sink = recurse(0);
}
