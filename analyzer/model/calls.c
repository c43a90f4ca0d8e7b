#include "analyzer/model/calls.h"

// Without a copy's ends, which never make it wait for the whole device.
static struct call_outline outline_of(const struct event *event)
{
    return (struct call_outline){
        .operation = event->operation, .flags = event->flags, .frees_memory = event->object != 0};
}

enum awaited_work event_awaited_work(const struct recording *recording, const struct event *event)
{
    struct call_outline outline = outline_of(event);
    enum direction direction = copy_direction(recording, event);
    if (direction != DIRECTION_NONE) {
        outline.to_host = direction == DIRECTION_DOWNLOAD || direction == DIRECTION_ON_HOST;
        outline.from_host = direction == DIRECTION_UPLOAD || direction == DIRECTION_ON_HOST;
        outline.is_pageable = copy_is_pageable(recording, event);
        outline.bytes = event_bytes(recording, event);
    }
    return work_awaited_by(&outline);
}

bool event_may_drain_device(const struct event *event)
{
    struct call_outline outline = outline_of(event);
    return !event_is_explicit_wait(event) && work_awaited_by(&outline) == AWAITS_CONTEXT;
}

bool touch_is_host_visible(const struct recording *recording, const struct touch *touch)
{
    return touch_is_on_host(recording, touch) ||
           recording->allocations.items[touch->allocation].kind == MEMORY_MANAGED;
}

enum direction copy_direction(const struct recording *recording, const struct event *event)
{
    if (event->operation != OP_COPY || event->touch_count < 2)
        return DIRECTION_NONE;
    bool to_host = touch_is_on_host(recording, event_touch(recording, event, 0));
    bool from_host = touch_is_on_host(recording, event_touch(recording, event, 1));
    if (to_host)
        return from_host ? DIRECTION_ON_HOST : DIRECTION_DOWNLOAD;
    return from_host ? DIRECTION_UPLOAD : DIRECTION_ON_DEVICE;
}

const struct touch *copy_host_side(const struct recording *recording, const struct event *event)
{
    enum direction direction = copy_direction(recording, event);
    if (direction != DIRECTION_UPLOAD && direction != DIRECTION_DOWNLOAD)
        return NULL;
    return event_touch(recording, event, direction == DIRECTION_UPLOAD);
}

bool copy_is_pageable(const struct recording *recording, const struct event *event)
{
    const struct touch *side = copy_host_side(recording, event);
    return side && side->flags & TOUCH_PAGEABLE;
}

// The GPU's own count leaves out the gaps between rows, but a small copy may have no record there.
uint64_t event_bytes(const struct recording *recording, const struct event *event)
{
    uint64_t moved = 0;
    uint64_t spanned = 0;
    for (size_t i = 0; i < event->work_count; i++)
        moved += recording->works.items[event->first_work + i].size;
    for (size_t i = 0; i < event->touch_count; i++)
        spanned += event_touch(recording, event, i)->flags & TOUCH_WRITE
                       ? event_touch(recording, event, i)->bytes
                       : 0;
    return moved > 0 ? moved : spanned;
}

bool event_ends_process(const struct recording *recording, uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    const struct thread *threads = recording->threads.items;
    return index + 1 == recording->events.count ||
           threads[event[0].thread].process != threads[event[1].thread].process;
}

bool recording_has_several_contexts(const struct recording *recording)
{
    uint32_t context = 0;
    for (uint32_t index = 0; index < recording->events.count; index++) {
        const struct event *event = &recording->events.items[index];
        bool counts = event->work_count > 0 || event->operation == OP_ALLOCATE;
        if (counts && context != 0 && event->context != context)
            return true;
        context = counts ? event->context : context;
        context = event_ends_process(recording, index) ? 0 : context;
    }
    return false;
}

bool touches_have_same_range(const struct recording *recording, const struct touch *first,
                             const struct touch *second)
{
    return touch_address(recording, first) == touch_address(recording, second) &&
           first->bytes == second->bytes;
}

bool recording_has_evidence(const struct recording *recording)
{
    array_each (process, &recording->processes) {
        if (process->flags & (PROCESS_LIGHT | PROCESS_HAS_GAPS))
            return false;
    }
    return true;
}
