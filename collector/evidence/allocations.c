#include "collector/evidence/allocations.h"

#include "collector/evidence/constant_memory.h"
#include "collector/evidence/devices.h"
#include "collector/evidence/pointers.h"
#include "collector/guard/fault_handler.h"
#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/guard/host_pages.h"

#include "collector/guard/protection.h"

static struct page_range guardable_pages(const struct allocation *allocation)
{
    struct page_range all = {page_floor(allocation->start), page_ceiling(allocation->end)};
    struct page_range none = {0, 0};
    if (!collector.takes_evidence)
        return none;
    switch (allocation->kind) {
    case MEMORY_PINNED:
        return all;
    case MEMORY_MANAGED:
        return protection_has_keys() && devices_allow_concurrent_managed_access() ? all : none;
    case MEMORY_REGISTERED:
        return host_pages_guardable(allocation->start, allocation->end - allocation->start);
    default:
        return none;
    }
}

// The kernel pins pages on the driver's behalf, and fails on a guard.
void allocations_before_allocate(struct call *call)
{
    const struct spool_touch *range = &call->event->touches[0];
    if (call->event->object == MEMORY_REGISTERED && call->touch_count > 0)
        host_events_access_for_call(range->address, range->bytes, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
}

// Such a GPU owns all managed memory while any kernel runs, as if each could name it.
static void note_exclusive_managed_memory(void)
{
    static atomic_bool is_noted;
    if (!atomic_exchange(&is_noted, true))
        thread_write_note(PROCESS_MANAGED_VARIABLES, "");
}

void allocations_after_allocate(struct call *call)
{
    struct spool_touch *range = &call->event->touches[0];
    if (call->touch_count == 0 || range->bytes == 0)
        return;
    struct allocation allocation = {
        .start = range->address,
        .end = range->address + range->bytes,
        .context = call->event->context,
        .correlation = call->event->correlation,
        .kind = (uint16_t)call->event->object,
    };
    allocation.guardable = guardable_pages(&allocation);
    if (allocation.kind == MEMORY_REGISTERED && host_pages_are_shared(allocation.start))
        range->flags |= TOUCH_UNCERTAIN;
    allocation.marks = range->flags & TOUCH_UNCERTAIN ? MARK_SHARED : 0;
    if (call->variable && constant_memory_has_name(call->variable))
        allocation.marks |= MARK_CONSTANT;
    if (call->event->flags & EVENT_STREAM_ORDERED) {
        allocation.marks |= MARK_POOLED;
        allocation.context = devices_context_beside(allocation.start, call->event->context);
    }
    if (allocation.kind == MEMORY_MANAGED && !devices_allow_concurrent_managed_access())
        note_exclusive_managed_memory();
    pointers_note_allocation(&allocation);
    if (!address_map_insert(&allocation))
        spool_count_losses(1);
}

static void forget(const struct allocation *allocation)
{
    unsigned fate = allocation->kind == MEMORY_REGISTERED ? TOUCH_READ | TOUCH_UNCERTAIN : TOUCH_RELEASED;
    address_map_remove(allocation->start);
    if (allocation_is_host_visible(allocation))
        host_events_access_for_call(allocation->start, allocation->end - allocation->start,
                                    TOUCH_WRITE | fate);
}

// This comes before the call, after which another thread may be given the same address.
void allocations_before_free(struct call *call)
{
    if (call->touch_count == 0)
        return;
    const struct spool_touch *range = &call->event->touches[0];
    uintptr_t end = range->address + (range->bytes > 0 ? range->bytes : 1);
    struct allocation allocation;
    while (address_map_next(range->address, &allocation) && allocation.start >= range->address &&
           allocation.start < end)
        forget(&allocation);
}

void allocations_end_context(uint32_t context)
{
    struct allocation allocation = {0};
    while (address_map_next(allocation.end, &allocation)) {
        if (allocation.context == context && !(allocation.marks & MARK_POOLED))
            forget(&allocation);
    }
}

unsigned guard_buffer(struct page_range guardable, uintptr_t address, uintptr_t bytes, enum guard_watch watch,
                      struct path_history *history)
{
    struct page_range wanted = {page_floor(address), page_ceiling(address + bytes)};
    struct page_range pages = {
        wanted.start > guardable.start ? wanted.start : guardable.start,
        wanted.end < guardable.end ? wanted.end : guardable.end,
    };
    if (pages.start >= pages.end || !guard_policy_allows_guards())
        return 0;
    if (!fault_handler_install() || !guard_arm(pages, watch, history))
        return 0;
    return pages.start == wanted.start && pages.end == wanted.end ? TOUCH_WATCHED : TOUCH_WATCHED_INSIDE;
}

// Managed memory must keep its rights, so it cannot be made read-only, and no guard waits for just a write.
unsigned allocation_guard(const struct allocation *allocation, uintptr_t address, uintptr_t bytes,
                          enum guard_watch watch, struct path_history *history)
{
    if (allocation->kind == MEMORY_MANAGED && watch == WATCH_WRITES)
        return 0;
    return guard_buffer(allocation->guardable, address, bytes, watch, history);
}
