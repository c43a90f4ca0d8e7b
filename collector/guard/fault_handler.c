#include "collector/guard/fault_handler.h"

#include <pthread.h>
#include <ucontext.h>

#include "collector/guard/host_events.h"
#include "collector/guard/protection.h"
#include "inject/next_symbol.h"
#include "inject/spin_lock.h"

static struct spin_lock lock;
static atomic_bool installed;
static struct sigaction program_action;
static void (*_Atomic before_crash)(void);

// Without us SIGSEGV would be blocked in the program's handler, and a fault there would end the process. This
// signal, which Linux never sends, is blocked in its place: a long jump then restores it or not, just the
// same.
#define STAND_IN_SIGNAL SIGSTKFLT
static THREAD_LOCAL bool has_blocked_stand_in;

#if defined(__x86_64__)
static void read_machine_state(const ucontext_t *context, struct fault *fault)
{
    const greg_t write_bit = 2;
    fault->instruction = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    fault->is_write = context->uc_mcontext.gregs[REG_ERR] & write_bit;
}
#elif defined(__aarch64__)
static void read_machine_state(const ucontext_t *context, struct fault *fault)
{
    fault->instruction = context->uc_mcontext.pc;
}
#else
#error "tell read_machine_state where this processor keeps the faulting instruction"
#endif

static bool on_alternate_stack(const ucontext_t *context)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size;
}

// Another thread may have lifted the guard between the fault and now. The access is tried again until it
// fails with no guard lifted in between.
static bool may_have_lost_a_race(uintptr_t address)
{
    static THREAD_LOCAL uintptr_t last_address;
    static THREAD_LOCAL uint64_t last_lift_count;
    uint64_t lift_count = guard_lift_count();
    bool is_repeat = address == last_address && lift_count == last_lift_count;
    last_address = address;
    last_lift_count = lift_count;
    return !is_repeat && lift_count > 0;
}

static bool resolve(const siginfo_t *info, const ucontext_t *context)
{
    bool by_our_key = info->si_code == SEGV_PKUERR && protection_is_our_key((int)info->si_pkey);
    // The kernel names the key that the page has by now: none, if another thread has just lifted the guard.
    bool by_a_lifted_key = info->si_code == SEGV_PKUERR && info->si_pkey == 0;
    if (info->si_code != SEGV_ACCERR && !by_our_key && !by_a_lifted_key)
        return false;
    struct fault fault = {.address = (uintptr_t)info->si_addr, .on_small_stack = on_alternate_stack(context)};
    read_machine_state(context, &fault);
    if (host_events_fault(&fault) || may_have_lost_a_race(fault.address))
        return true;
    // Where the processor does not tell reads from writes, what a read would have survived is a write.
    fault.is_write = true;
    if (host_events_fault(&fault))
        return true;
    uintptr_t page = page_floor(fault.address);
    return by_our_key && protection_set(page, page + collector.page_bytes, PROTECTION_OPEN);
}

static void crash(const siginfo_t *info)
{
    struct sigaction default_action = {.sa_handler = SIG_DFL};
    void (*last_words)(void) = before_crash;
    if (last_words)
        last_words();
    NEXT(sigaction)(SIGSEGV, &default_action, NULL);
    if (info->si_code <= 0) // sent, not caused: no instruction will fault again
        raise(SIGSEGV);
}

static void call_program(const struct sigaction *action, siginfo_t *info, void *context)
{
    sigset_t blocked = action->sa_mask;
    sigdelset(&blocked, SIGSEGV);
    has_blocked_stand_in = !(action->sa_flags & SA_NODEFER) &&
                           !sigismember(&((ucontext_t *)context)->uc_sigmask, STAND_IN_SIGNAL);
    if (has_blocked_stand_in)
        sigaddset(&blocked, STAND_IN_SIGNAL);
    NEXT(pthread_sigmask)(SIG_BLOCK, &blocked, NULL);
    if (action->sa_flags & SA_RESETHAND)
        program_action = (struct sigaction){.sa_handler = SIG_DFL};
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(SIGSEGV, info, context);
    else
        action->sa_handler(SIGSEGV);
    has_blocked_stand_in = false;
}

static void handle(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number;
    if (resolve(info, context))
        return;
    struct sigaction action = program_action;
    bool was_sent = info->si_code <= 0;
    bool is_blocked =
        has_blocked_stand_in && sigismember(&((ucontext_t *)context)->uc_sigmask, STAND_IN_SIGNAL);
    if (action.sa_handler == SIG_DFL || ((action.sa_handler == SIG_IGN || is_blocked) && !was_sent))
        crash(info);
    else if (action.sa_handler != SIG_IGN)
        call_program(&action, info, context);
}

// SIGSEGV stays unblocked in the handler, since the program's own handler may touch guarded memory.
static int install_for(const struct sigaction *program)
{
    struct sigaction ours = {
        .sa_sigaction = handle,
        .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | (program->sa_flags & SA_ONSTACK),
    };
    program_action = *program;
    return NEXT(sigaction)(SIGSEGV, &ours, NULL);
}

bool fault_handler_install(void)
{
    if (installed)
        return true;
    spin_lock(&lock);
    struct sigaction current;
    if (!installed)
        installed = NEXT(sigaction)(SIGSEGV, NULL, &current) == 0 && install_for(&current) == 0;
    spin_unlock(&lock);
    return installed;
}

void fault_handler_call_before_crash(void (*last_words)(void))
{
    before_crash = last_words;
}

int fault_handler_exchange(const struct sigaction *action, struct sigaction *previous)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0};
    struct sigaction before;
    int result = 0;
    spin_lock(&lock);
    if (installed) {
        before = program_action;
        result = action ? install_for(&wanted) : 0;
    } else {
        result = NEXT(sigaction)(SIGSEGV, action ? &wanted : NULL, &before);
    }
    spin_unlock(&lock);
    if (previous && result == 0)
        *previous = before;
    return result;
}

void fault_handler_note_new_mask(void)
{
    has_blocked_stand_in = false;
}
