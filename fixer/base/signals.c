#include "fixer/base/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

#include <unwind.h>

bool own_thread_start(void *(*run)(void *), void *argument)
{
    sigset_t blocked;
    sigset_t before;
    pthread_t thread;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool has_started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

static _Unwind_Reason_Code look_for_signal(struct _Unwind_Context *frame, void *was_interrupted)
{
    _Unwind_GetIPInfo(frame, was_interrupted);
    return *(int *)was_interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
}

// A handler runs with its signal blocked, so most threads need no unwinding.
bool is_in_signal_handler(void)
{
    sigset_t blocked;
    int was_interrupted = false;
    sigemptyset(&blocked);
    if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigisemptyset(&blocked))
        _Unwind_Backtrace(look_for_signal, &was_interrupted);
    return was_interrupted;
}

static bool is_handled(int signal_number)
{
    struct sigaction action;
    return sigaction(signal_number, NULL, &action) != 0 || action.sa_handler != SIG_DFL;
}

bool program_handles_faults(void)
{
    return is_handled(SIGSEGV) || is_handled(SIGBUS);
}
