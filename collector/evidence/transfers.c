#include "collector/evidence/transfers.h"

#include "collector/evidence/allocations.h"
#include "collector/evidence/content.h"
#include "collector/evidence/reach.h"
#include "collector/evidence/read_probes.h"
#include "collector/evidence/source_checks.h"
#include "collector/guard/host_pages.h"
#include "collector/guard/protection.h"
#include "sampling.h"

void transfers_before(struct call *call, bool may_launch)
{
    for (size_t i = 0; i < call->touch_count; i++) {
        const struct spool_touch *side = &call->event->touches[i];
        guard_suspend(side->address, side->bytes, side->flags & TOUCH_WRITE);
    }
    protection_let_pass(true);
    if (call->event->operation == OP_COPY && may_launch && collector.is_in_window)
        content_before_copy(call);
}

// A download that the host mostly reads is needed. After many of those, only some are watched.
static bool should_watch_download(struct path_history *history)
{
    uint64_t guarded_bytes = atomic_exchange(&history->guarded_bytes, 0);
    if (guarded_bytes > 0)
        backoff_report(&history->reads, history->unread_bytes <= guarded_bytes / 2);
    return backoff_should_check(&history->reads);
}

static unsigned guard_side(struct call *call, const struct spool_touch *side)
{
    struct allocation allocation;
    bool is_pageable = side->flags & TOUCH_PAGEABLE;
    bool is_written = side->flags & TOUCH_WRITE;
    if (!is_pageable &&
        !(address_map_find(side->address, &allocation) && allocation_is_host_visible(&allocation)))
        return 0;
    struct path_history *history = NULL;
    if (call->event->flags & EVENT_BLOCKING && (is_pageable || allocation.kind != MEMORY_MANAGED)) {
        history = path_history_of(call->event->stack_key);
        if (!is_written || side->bytes < LEAST_GUARDED_DOWNLOAD_BYTES)
            return 0;
        if (!should_watch_download(history))
            return TOUCH_SKIPPED;
    }
    enum guard_watch watch = is_written ? WATCH_ANY : WATCH_WRITES;
    // A guard against writes takes a right from the mapping, which a kernel would need too.
    if (is_pageable && watch == WATCH_WRITES && collector.gpu_reaches_pageable_memory)
        return 0;
    if (is_pageable)
        return guard_buffer(host_pages_guardable(side->address, side->bytes), side->address, side->bytes,
                            watch, history);
    reach_scan_exposed(call);
    return allocation_guard(&allocation, side->address, side->bytes, watch, history);
}

static bool is_readable_on_host(const struct spool_touch *side)
{
    struct allocation allocation;
    if (side->flags & TOUCH_PAGEABLE)
        return true;
    return address_map_find(side->address, &allocation) && allocation_is_host_visible(&allocation) &&
           allocation.kind != MEMORY_MANAGED;
}

// What a guard leaves unseen is watched by other means.
static unsigned watch_side(struct call *call, const struct spool_touch *side)
{
    unsigned flags = guard_side(call, side);
    if (flags & (TOUCH_WATCHED | TOUCH_SKIPPED) || side->flags & TOUCH_SPARSE || side->bytes == 0 ||
        call->event->operation != OP_COPY)
        return flags;
    if (side->flags & TOUCH_WRITE)
        return flags == 0 && side->bytes < LEAST_GUARDED_DOWNLOAD_BYTES && is_readable_on_host(side)
                   ? read_probes_add(call, side)
                   : flags;
    bool outlasts_call = side->flags & TOUCH_PAGEABLE && !(call->event->flags & EVENT_BLOCKING);
    return outlasts_call ? source_checks_add(call, side, flags) : flags;
}

void transfers_after(struct call *call)
{
    bool succeeded = !(call->event->flags & EVENT_FAILED);
    size_t side_count = call->touch_count;
    content_after_copy(call);
    for (size_t i = 0; i < side_count; i++) {
        struct spool_touch *side = &call->event->touches[i];
        if (succeeded && side->flags & TOUCH_READ && is_readable_on_host(side))
            reach_scan(call, side->address, side->row_bytes ? side->row_bytes : side->bytes);
    }
    for (size_t i = 0; i < side_count; i++) {
        struct spool_touch *side = &call->event->touches[i];
        if (succeeded && !(call->event->flags & EVENT_CAPTURED) && collector.is_in_window)
            side->flags |= watch_side(call, side);
        guard_resume(side->address, side->bytes);
    }
    protection_let_pass(false);
}
