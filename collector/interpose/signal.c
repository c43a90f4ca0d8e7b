// The program's signal set-up. SIGSEGV is never blocked, since a thread that blocks it dies on a guard.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>

#include "collector/guard/fault_handler.h"
#include "collector/hook/system_call.h"
#include "collector/spool/collector.h"
#include "inject/next_symbol.h"

EXPORTED int sigaction(int number, const struct sigaction *restrict action,
                       struct sigaction *restrict previous)
{
    if (number == SIGSEGV)
        return fault_handler_exchange(action, previous);
    struct sigaction changed;
    if (action) {
        changed = *action;
        sigdelset(&changed.sa_mask, SIGSEGV);
    }
    return NEXT(sigaction)(number, action ? &changed : NULL, previous);
}

static sighandler_t set_fault_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction previous;
    return fault_handler_exchange(&action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return number == SIGSEGV ? set_fault_handler(handler, SA_RESTART) : NEXT(signal)(number, handler);
}

// What `signal` means in a program compiled as strict ISO C.
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (number == SIGSEGV)
        return set_fault_handler(handler, (int)(SA_RESETHAND | SA_NODEFER));
    return NEXT(__sysv_signal)(number, handler);
}

static const sigset_t *without_fault_signal(int how, const sigset_t *set, sigset_t *room)
{
    if (set)
        fault_handler_note_new_mask();
    if (!set || how == SIG_UNBLOCK)
        return set;
    *room = *set;
    sigdelset(room, SIGSEGV);
    return room;
}

EXPORTED int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict previous)
{
    sigset_t room;
    return NEXT(sigprocmask)(how, without_fault_signal(how, set, &room), previous);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict previous)
{
    sigset_t room;
    return NEXT(pthread_sigmask)(how, without_fault_signal(how, set, &room), previous);
}

EXPORTED int sigsuspend(const sigset_t *set)
{
    sigset_t room;
    return NEXT(sigsuspend)(without_fault_signal(SIG_SETMASK, set, &room));
}

// The program may run on a newer C library than the collector was built with.
#if !__GLIBC_PREREQ(2, 32)
int pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *set);
#endif

EXPORTED int pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *set)
{
    sigset_t room;
    __typeof__(&pthread_attr_setsigmask_np) set_mask = NEXT(pthread_attr_setsigmask_np);
    return set_mask ? set_mask(attributes, without_fault_signal(SIG_SETMASK, set, &room)) : ENOSYS;
}

// A mask is inherited from whatever started the program. Another library's pthread_sigmask is not set up yet.
__attribute__((constructor)) static void unblock_fault_signal(void)
{
    const uint64_t set = 1ULL << (SIGSEGV - 1);
    DIRECT_CALL(rt_sigprocmask, SIG_UNBLOCK, (uintptr_t)&set, 0, sizeof set);
}
