// What a single event is, read from the recording alone.
#pragma once

#include "store/recording.h"
#include "waiting_calls.h"

enum direction {
    DIRECTION_NONE, // not a copy, or one whose ends are not known
    DIRECTION_UPLOAD,
    DIRECTION_DOWNLOAD,
    DIRECTION_ON_DEVICE,
    DIRECTION_ON_HOST,
};

// False for a call that failed, or that went into a graph.
static inline bool event_took_effect(const struct event *event)
{
    return !(event->flags & (EVENT_FAILED | EVENT_CAPTURED));
}

static inline bool event_is_explicit_wait(const struct event *event)
{
    return work_explicitly_awaited_by(event->operation) != AWAITS_NOTHING;
}

static inline bool event_is_call(const struct event *event)
{
    return event->operation != OP_HOST_ACCESS && event->operation != OP_CLOCK_READ &&
           !operation_is_mpi(event->operation) && event->operation != OP_EXIT &&
           !(event->flags & EVENT_INHERITED);
}

static inline unsigned event_touch_flags(const struct recording *recording, const struct event *event)
{
    unsigned flags = 0;
    for (size_t i = 0; i < event->touch_count; i++)
        flags |= event_touch(recording, event, i)->flags;
    return flags;
}

// A host access that was found after the fact, and only for a sample of the calls.
static inline bool event_is_probe(const struct recording *recording, const struct event *event)
{
    return event->operation == OP_HOST_ACCESS && event_touch_flags(recording, event) & TOUCH_PROBED;
}

// Whether it puts something into its stream.
static inline bool event_is_stream_operation(const struct event *event)
{
    if (!event_took_effect(event))
        return false;
    switch (event->operation) {
    case OP_LAUNCH:
    case OP_COPY:
    case OP_MEMSET:
    case OP_GRAPH_LAUNCH:
    case OP_HOST_FUNCTION:
    case OP_STREAM_WORK:
    case OP_EVENT_RECORD:
    case OP_STREAM_JOIN:
    case OP_STREAM_SIGNAL:
    case OP_STREAM_HOLD:
        return true;
    default:
        return event->flags & EVENT_STREAM_ORDERED;
    }
}

// What the driver may make it wait for, if it took effect.
enum awaited_work event_awaited_work(const struct recording *recording, const struct event *event);

// Whether the driver may wait for the whole device as a side effect of it.
bool event_may_drain_device(const struct event *event);

// Whether its process was recorded with all the evidence that verdicts need.
static inline bool event_has_evidence(const struct recording *recording, const struct event *event)
{
    return !(event_process_flags(recording, event) & (PROCESS_LIGHT | PROCESS_HAS_GAPS));
}

// In all of its processes.
bool recording_has_evidence(const struct recording *recording);

static inline bool touch_is_on_host(const struct recording *recording, const struct touch *touch)
{
    enum memory_kind kind = recording->allocations.items[touch->allocation].kind;
    return touch->flags & TOUCH_PAGEABLE || kind == MEMORY_PINNED || kind == MEMORY_REGISTERED;
}

bool touch_is_host_visible(const struct recording *recording, const struct touch *touch);
static inline uint64_t touch_address(const struct recording *recording, const struct touch *touch)
{
    return recording->allocations.items[touch->allocation].address + touch->offset;
}

// The address after its last byte. A pointer argument spans its whole allocation.
static inline uint64_t touch_end(const struct recording *recording, const struct touch *touch)
{
    const struct allocation *allocation = &recording->allocations.items[touch->allocation];
    if (touch->flags & TOUCH_WHOLE && touch->allocation != 0)
        return allocation->address + allocation->bytes;
    if (touch->flags & TOUCH_WHOLE && touch->flags & TOUCH_PAGEABLE) // nothing tells where such a buffer ends
        return UINT64_MAX;
    return touch_address(recording, touch) + touch->bytes;
}

bool touches_have_same_range(const struct recording *recording, const struct touch *first,
                             const struct touch *second);

enum direction copy_direction(const struct recording *recording, const struct event *event);

// The host's end of an upload or a download, or NULL.
const struct touch *copy_host_side(const struct recording *recording, const struct event *event);

bool copy_is_pageable(const struct recording *recording, const struct event *event);

// The bytes that a copy or a memset moved.
uint64_t event_bytes(const struct recording *recording, const struct event *event);

static inline uint32_t event_process(const struct recording *recording, uint32_t index)
{
    return recording->threads.items[recording->events.items[index].thread].process;
}

// Whether this is the last event of its process.
bool event_ends_process(const struct recording *recording, uint32_t index);

// Whether any one process gave work to more than one context.
bool recording_has_several_contexts(const struct recording *recording);
