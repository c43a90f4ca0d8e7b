#include "fixer/entry/host_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>

#include "fixer/base/signals.h"
#include "fixer/entry/lookups.h"
#include "fixer/entry/process.h"
#include "fixer/fixes/blocks.h"
#include "fixer/fixes/stopping.h"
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
    process_read_plan();
    stop_fixing("the program loaded a library whose calls cannot be seen");
}

// Programs find the driver's file this way.
static void unwrap_address(struct entry *entry)
{
    struct slot *slot = slot_of_stub((const void *)entry->registers[0]);
    if (slot && slot - slots >= FIRST_DRIVER_SLOT && slot_resolve(slot))
        entry->registers[0] = (uintptr_t)slot->function;
}

static void prepare_within_process(struct entry *entry)
{
    switch (entry->slot) {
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
        if (blocks_find(entry->registers[0]) && !is_tools_code(entry->caller))
            blocks_spoil_at(entry->registers[0]);
        break;
    case SLOT_syscall:
        if (entry->registers[0] == SYS_clock_gettime || entry->registers[0] == SYS_gettimeofday)
            pay_for_clock(entry);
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
    if (entry->slot >= FIRST_ENDING_SLOT) {
        process_finish();
    } else if (!is_inside_fixer) {
        is_inside_fixer = true;
        prepare_within_process(entry);
        is_inside_fixer = false;
    }
    errno = saved_errno;
}
