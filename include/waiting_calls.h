// Which calls may make the host wait for the GPU, and for what. This is what the driver really does, which is
// more than CUDA promises: it serves to explain time, never to prove an order. The analyzer and
// libcuadvise-calls both follow it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "vocabulary.h"

// Up to this size, the driver copies pageable memory to a buffer of its own and returns.
enum {
    LARGEST_STAGED_UPLOAD_BYTES = 1 << 20
};

enum awaited_work {
    AWAITS_NOTHING,
    AWAITS_STREAM,
    AWAITS_EVENT,
    AWAITS_CONTEXT,
};

struct call_outline {
    enum operation operation;
    unsigned flags;    // enum event_flag
    bool frees_memory; // false for a free of a null pointer

    // Of a copy whose ends are known.
    bool to_host;
    bool from_host;
    bool is_pageable; // the host's end of an upload or a download
    uint64_t bytes;
};

static inline bool copy_may_wait(const struct call_outline *copy)
{
    if (copy->flags & EVENT_BLOCKING)
        return copy->to_host || copy->from_host;
    if (copy->to_host)
        return copy->from_host || copy->is_pageable;
    return copy->is_pageable && copy->bytes > LARGEST_STAGED_UPLOAD_BYTES;
}

// By a call whose purpose is to wait. Unlike the others, these waits are promised.
static inline enum awaited_work work_explicitly_awaited_by(enum operation operation)
{
    switch (operation) {
    case OP_DEVICE_WAIT:
        return AWAITS_CONTEXT;
    case OP_STREAM_WAIT:
        return AWAITS_STREAM;
    case OP_EVENT_WAIT:
        return AWAITS_EVENT;
    default:
        return AWAITS_NOTHING;
    }
}

static inline enum awaited_work work_awaited_by(const struct call_outline *call)
{
    switch (call->operation) {
    case OP_MODULE_UNLOAD:
    case OP_CONTEXT_DESTROY:
        return AWAITS_CONTEXT;
    case OP_FREE:
        return call->frees_memory && !(call->flags & EVENT_STREAM_ORDERED) ? AWAITS_CONTEXT : AWAITS_NOTHING;
    case OP_COPY:
        return copy_may_wait(call) ? AWAITS_STREAM : AWAITS_NOTHING;
    default:
        return work_explicitly_awaited_by(call->operation);
    }
}
