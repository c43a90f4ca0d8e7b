#include "fixer/entry/host_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fixer/base/signals.h"
#include "fixer/entry/lookups.h"
#include "fixer/entry/process.h"
#include "fixer/fixes/blocks.h"
#include "fixer/reach/host_memory.h"
#include "fixer/streams/debts.h"

// A signal may have come while the driver held a lock, and comes at no set point of the program.
static void pay_for_clock(const struct entry *entry)
{
    if (process_is_attached() && debts_exist() && !is_tools_code(entry->caller) && !is_in_signal_handler())
        debts_pay();
}

// It will tell the time with no call that we see.
static void note_timer(const struct entry *entry)
{
    if (is_tools_code(entry->caller))
        return;
    process_read_plan();
    fixes_turn_off(FIX_WAITS, "the program set a timer");
    pay_for_clock(entry);
}

// Such a library binds to the C library's dlsym and to the driver itself.
static void note_unseen_library(void)
{
    process_stop_fixing("the program loaded a library whose calls cannot be seen");
}

// A thread has its own rights to a key's pages, so ours may not be able to copy them.
static void note_protection_key(const struct entry *entry)
{
    if (is_tools_code(entry->caller))
        return;
    process_read_plan();
    fixes_turn_off(FIX_COPIES, "the program uses protection keys");
}

// Such memory can neither be searched nor cleared, though the device still reaches it.
static void note_protection(const struct entry *entry, uintptr_t start, size_t bytes)
{
    size_t page_bytes = (size_t)getpagesize();
    if (!host_memory_overlaps(start, (bytes + page_bytes - 1) & -page_bytes) || is_tools_code(entry->caller))
        return;
    blocks_spoil_on_host();
    host_memory_let_escape();
}

// The function that stands for a system call. One that is not known to be harmless may tell the time.
static size_t slot_of_system_call(uintptr_t number)
{
    switch (number) {
    case SYS_futex:
    case SYS_getcpu:
    case SYS_getpid:
    case SYS_getrandom:
    case SYS_gettid:
    case SYS_membarrier:
    case SYS_sched_yield:
        return SLOT_syscall;
    case SYS_mprotect:
    case SYS_pkey_mprotect:
        return SLOT_mprotect;
    case SYS_pkey_alloc:
        return SLOT_pkey_alloc;
#ifdef SYS_alarm
    case SYS_alarm:
#endif
    case SYS_setitimer:
    case SYS_timer_settime:
    case SYS_timerfd_settime:
        return FIRST_TIMER_SLOT;
    case SYS_execve:
    case SYS_execveat:
    case SYS_exit_group:
        return FIRST_ENDING_SLOT;
    default:
        return FIRST_CLOCK_SLOT;
    }
}

// Programs find the driver's file this way.
static void unwrap_address(struct entry *entry)
{
    struct slot *slot = slot_of_stub((const void *)entry->registers[0]);
    if (slot && slot - slots >= FIRST_DRIVER_SLOT && slot_resolve(slot))
        entry->registers[0] = (uintptr_t)slot->function;
}

static void prepare_within_process(struct entry *entry, size_t slot, const uintptr_t *arguments)
{
    switch (slot) {
    case SLOT_dlopen:
        if ((int)entry->registers[1] & RTLD_DEEPBIND && !is_tools_code(entry->caller))
            note_unseen_library();
        break;
    case SLOT_dlmopen:
        note_unseen_library();
        break;
    case SLOT_dladdr:
    case SLOT_dladdr1:
        unwrap_address(entry);
        break;
    case SLOT_mprotect:
    case SLOT_pkey_mprotect:
        note_protection(entry, arguments[0], arguments[1]);
        break;
    case SLOT_pkey_alloc:
        note_protection_key(entry);
        break;
    case SLOT_syscall:
        break;
    case FIRST_TIMER_SLOT ... LAST_TIMER_SLOT:
        note_timer(entry);
        break;
    default:
        pay_for_clock(entry);
    }
}

void host_call_prepare(struct entry *entry)
{
    int saved_errno = errno;
    bool is_by_number = entry->slot == SLOT_syscall;
    size_t slot = is_by_number ? slot_of_system_call(entry->registers[0]) : entry->slot;
    if (slot >= FIRST_ENDING_SLOT) {
        process_finish();
    } else if (!is_inside_fixer) {
        is_inside_fixer = true;
        prepare_within_process(entry, slot, &entry->registers[is_by_number ? 1 : 0]);
        is_inside_fixer = false;
    }
    errno = saved_errno;
}
