#include "api/calls/call_facts.h"

#include <pthread.h>

#include "inject/api_readers.h"

// An allocation may be older than the start, so only the driver knows them all. This tells no more than the
// host from the device.
static bool ask_driver_for_kind(uintptr_t address, enum memory_kind *kind)
{
    CUmemorytype type;
    if (cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != CUDA_SUCCESS)
        return false;
    *kind = type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_DEVICE;
    return true;
}

static bool is_on_host(const struct spool_touch *side)
{
    enum memory_kind kind;
    return side->flags & TOUCH_PAGEABLE ||
           (ask_driver_for_kind(side->address, &kind) && kind == MEMORY_PINNED);
}

static uint64_t source_bytes(const struct call *call)
{
    uint64_t bytes = 0;
    for (size_t i = 1; i < call->touch_count; i += 2)
        bytes += call->event->touches[i].bytes;
    return bytes;
}

static enum awaited_work awaited_by(const struct call *call)
{
    struct call_outline outline = {
        .operation = call->function->operation,
        .flags = call->function->event_flags,
        .frees_memory = call->touch_count > 0,
    };
    if (outline.operation == OP_COPY && call->touch_count >= 2) {
        const struct spool_touch *destination = &call->event->touches[0];
        const struct spool_touch *source = &call->event->touches[1];
        outline.to_host = is_on_host(destination);
        outline.from_host = is_on_host(source);
        outline.is_pageable = (destination->flags | source->flags) & TOUCH_PAGEABLE;
        outline.bytes = source_bytes(call);
    }
    return work_awaited_by(&outline);
}

bool operation_is_queued(enum operation operation)
{
    return operation == OP_LAUNCH || operation == OP_COPY || operation == OP_MEMSET ||
           operation == OP_GRAPH_LAUNCH || operation == OP_EVENT_RECORD || operation == OP_STREAM_JOIN;
}

// No handle points into a thread's descriptor.
uint64_t call_facts_own_stream(uint32_t context)
{
    return (uintptr_t)pthread_self() + context % OWN_STREAMS;
}

static bool is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    cuda.cuStreamIsCapturing(stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// The driver is asked each time, since a stream or a capture may be older than the start.
static void classify_stream(struct call_facts *facts)
{
    CUstream stream = (CUstream)facts->stream;
    unsigned flags = CU_STREAM_DEFAULT;
    if (stream == CU_STREAM_LEGACY)
        return;
    if (is_capturing(stream)) {
        *facts = (struct call_facts){.operation = OP_OTHER};
        return;
    }
    if (stream == CU_STREAM_PER_THREAD)
        facts->stream = call_facts_own_stream(facts->context);
    else
        cuda.cuStreamGetFlags(stream, &flags);
    facts->stream_class = flags & CU_STREAM_NON_BLOCKING ? NON_BLOCKING_STREAM : BLOCKING_STREAM;
}

struct call_facts call_facts_read(const struct api_function *function, bool per_thread_stream,
                                  const CUpti_CallbackData *data)
{
    // It is too large for the stack of a thread that the program may have made small.
    static _Thread_local union {
        struct spool_event event;
        char room[sizeof(struct spool_event) + SPOOL_MAX_TOUCHES * sizeof(struct spool_touch)];
    } scratch;
    enum operation operation = function->operation;
    if (function->traits & API_READ_AFTER || function->event_flags & EVENT_CAPTURED)
        return (struct call_facts){.operation = OP_OTHER};

    scratch.event = (struct spool_event){.context = data->contextUid};
    struct call call = {
        .function = function,
        .parameters = data->functionParams,
        .find_memory = ask_driver_for_kind,
        .event = &scratch.event,
    };
    read_call(&call, per_thread_stream);
    struct call_facts facts = {
        .operation = operation,
        .awaits = awaited_by(&call),
        .is_explicit_wait =
            operation == OP_DEVICE_WAIT || operation == OP_STREAM_WAIT || operation == OP_EVENT_WAIT,
        .context = scratch.event.context,
        .correlation = data->correlationId,
        .stream = scratch.event.stream,
        .event = scratch.event.object,
    };
    if (operation_is_queued(operation) || operation == OP_STREAM_WAIT)
        classify_stream(&facts);
    return facts;
}
