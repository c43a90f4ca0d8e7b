#include "collector/system_calls/shelter.h"

#include <signal.h>
#include <stdatomic.h>

#include "collector/hook/machine.h"
#include "collector/spool/cancellation.h"
#include "inject/macros.h"

#define SIGNAL_BIT(number) (1ULL << ((number)-1))
#define CANCELLATION_SIGNAL __SIGRTMIN

enum {
    STACKS = 64,
    STACK_BYTES = 64 << 10, // the first record of a thread takes 16 KB
};

static _Alignas(16) unsigned char stacks[STACKS][STACK_BYTES];
static atomic_bool is_taken[STACKS];
static THREAD_LOCAL bool is_entered;

// To wait for a free stack could be to wait for a lock that this thread holds.
static void call_on_spare_stack(void (*work)(const void *), const void *argument)
{
    for (unsigned i = 0; i < STACKS; i++) {
        if (!atomic_exchange(&is_taken[i], true)) {
            machine_call_on_stack(argument, work, stacks[i] + STACK_BYTES);
            is_taken[i] = false;
            return;
        }
    }
    work(argument);
}

// The C library waits for its own signal once that is sent, so it stays unblocked.
void shelter_run(void (*work)(const void *), const void *argument)
{
    const uint64_t blocked = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGTRAP) |
                               SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(CANCELLATION_SIGNAL));
    uint64_t mask = 0;
    struct cancellation cancellation = cancellation_hold();
    DIRECT_CALL(rt_sigprocmask, SIG_BLOCK, (uintptr_t)&blocked, (uintptr_t)&mask, sizeof mask);
    is_entered = true;
    call_on_spare_stack(work, argument);
    is_entered = false;
    DIRECT_CALL(rt_sigprocmask, SIG_SETMASK, (uintptr_t)&mask, 0, sizeof mask);
    cancellation_restore(cancellation);
}

RACES_BY_DESIGN bool shelter_is_entered(void)
{
    return is_entered;
}
