// Decides what becomes of each call that reaches a stub.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "fixer/base/system_symbols.h"
#include "fixer/entry/host_calls.h"
#include "fixer/entry/lookups.h"
#include "fixer/entry/process.h"
#include "fixer/fixes/allocations.h"
#include "fixer/fixes/blocks.h"
#include "fixer/fixes/graphs.h"
#include "fixer/fixes/stopping.h"
#include "fixer/reach/host_memory.h"
#include "fixer/reach/kernels.h"
#include "fixer/streams/debts.h"

static const char *stop_reason_of(struct slot *slot)
{
    char *reason;
    if (!slot->stop_reason)
        slot->stop_reason = asprintf(&reason, "the program called %s", slot->name) > 0 ? reason : slot->name;
    return slot->stop_reason;
}

static void take_precautions(struct slot *slot, unsigned precautions, const struct entry *entry)
{
    if (!(precautions & KEEPS_HELD))
        graphs_release_launches();
    if (precautions & STOPS_FIXES)
        stop_fixing(stop_reason_of(slot));
    if (precautions & HIDES_HOST_MEMORY)
        host_memory_lose_track();
    if (precautions & SETTLES)
        settle_everything();
    if (precautions & NEEDS_MEMORY)
        kept_memory_release_if_idle();
    if (precautions & PUBLISHES)
        host_memory_let_escape();
    if (precautions & CHANGES_KERNELS)
        graphs_forget_kernels();
    if (precautions & HIDES_KERNELS)
        kernels_distrust_handles();
    if (precautions & CHANGES_BLOCK)
        blocks_spoil_at(entry->registers[0]);
    if (precautions & CHANGES_SECOND_BLOCK)
        blocks_spoil_at(entry->registers[1]);
}

// Without a context, a call can still reach one through its stream.
static bool suits_handler(const struct row *row)
{
    if (row->precautions & ANY_CONTEXT)
        return true;
    enum current_context context = context_identify();
    if (context == CONTEXT_OTHER)
        stop_fixing("the program uses a second context or device");
    if (context == CONTEXT_NONE && fixed_context.handle)
        stop_fixing("the program made a call with no context current");
    return context == CONTEXT_FIXED || row->precautions & FREES;
}

static CUresult make_call(const struct row *row, const struct driver_call *call)
{
    return suits_handler(row) ? row->handler(call) : call_forward(call);
}

static CUresult handle(const struct slot *slot, const struct row *row, const struct entry *entry)
{
    struct driver_call call = {slot->function, slot->name, slot->has_per_thread_default,
                               row->stream_position - 1, row->element_bytes};
    memcpy(call.words, entry->registers, REGISTER_WORDS * sizeof(uintptr_t));
    memcpy(call.words + REGISTER_WORDS, entry->stack_words,
           (CALL_WORDS - REGISTER_WORDS) * sizeof(uintptr_t));
    CUresult status = make_call(row, &call);
    if (status == CUDA_ERROR_OUT_OF_MEMORY && room_make(&call, row->demand))
        status = make_call(row, &call);
    // The program may not survive a fault here, as it counts on a wait to have reported it.
    if (status != CUDA_SUCCESS)
        debts_pay();
    if (status_is_lasting(status))
        fixes_turn_off(EVERY_FIX, "GPU work has failed");
    if (debts_were_incurred() || graphs_have_held_launches())
        process_watch_exit();
    return status;
}

static void *enter_driver(struct slot *slot, struct entry *entry)
{
    const struct row *row = slot_resolve(slot);
    entry->result = CUDA_ERROR_NOT_INITIALIZED;
    if (!row || (!row->handler && !row->precautions) || !process_attach())
        return slot->function;
    take_precautions(slot, row->precautions, entry);
    if (!row->handler)
        return slot->function;
    entry->result = handle(slot, row, entry);
    return NULL;
}

static void *dispatch_driver_call(struct slot *slot, struct entry *entry)
{
    const struct row *row = slot->row;
    if (row && (is_inside_fixer || (!row->handler && !row->precautions)))
        return slot->function;
    if (is_inside_fixer) {
        entry->result = CUDA_ERROR_NOT_INITIALIZED;
        return slot_resolve(slot) ? slot->function : NULL;
    }
    is_inside_fixer = true;
    void *function = enter_driver(slot, entry);
    is_inside_fixer = false;
    return function;
}

static void find_host_function(struct slot *slot)
{
    if (!slot->function)
        slot->function = system_symbol(RTLD_NEXT, slot->name);
}

// Later, a look-up would wipe an error that the program has yet to read from dlerror.
__attribute__((constructor)) static void find_host_functions(void)
{
    for (size_t i = 0; i < FIRST_DRIVER_SLOT; i++)
        find_host_function(&slots[i]);
    dlerror();
}

void *dispatch(struct entry *entry)
{
    struct slot *slot = &slots[entry->slot];
    if (entry->slot >= FIRST_DRIVER_SLOT)
        return dispatch_driver_call(slot, entry);
    if (entry->slot == SLOT_dlsym)
        return look_up_symbol(entry) ? NULL : system_dlsym_address();
    find_host_function(slot);
    host_call_prepare(entry);
    return slot->function;
}
