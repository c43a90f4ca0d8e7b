#include "collector/evidence/evidence.h"

#include <stdio.h>

#include "collector/evidence/allocations.h"
#include "collector/evidence/busy_streams.h"
#include "collector/evidence/constant_memory.h"
#include "collector/evidence/device_check.h"
#include "collector/evidence/kernel_layout.h"
#include "collector/evidence/reach.h"
#include "collector/evidence/read_probes.h"
#include "collector/evidence/source_checks.h"
#include "collector/evidence/transfers.h"
#include "inject/api_table.h"

static atomic_int open_captures;

// A copy that the legacy stream is given during a capture is an error, not a node.
static bool is_captured(const struct call *call)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (open_captures > 0 && call_stream(call) != CU_STREAM_LEGACY)
        cuda.cuStreamIsCapturing(call_stream(call), &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static bool takes_a_stream(const struct call *call)
{
    enum operation operation = call->event->operation;
    if (operation == OP_CAPTURE_END || operation == OP_STREAM_DESTROY)
        return false;
    return call->function->stream || operation == OP_LAUNCH || operation == OP_COPY || operation == OP_MEMSET;
}

static void take_before(struct thread_state *thread, struct call *call)
{
    read_probes_before_call(call);
    source_checks_before_call(call);
    switch (call->event->operation) {
    case OP_COPY:
    case OP_MEMSET:
        transfers_before(call, open_captures == 0); // much is illegal on any thread during a capture
        break;
    case OP_LAUNCH:
    case OP_GRAPH_LAUNCH:
    case OP_HOST_FUNCTION:
        if (open_captures == 0)
            device_check_prepare(call->event->context);
        device_check_finish_beside(thread, call_stream(call));
        break;
    case OP_CAPTURE_BEGIN:
        busy_streams_interrupt();
        break;
    case OP_STREAM_DESTROY:
        busy_streams_remove(call_stream(call));
        break;
    case OP_STREAM_QUERY:
    case OP_EVENT_QUERY:
    case OP_FREE:
    case OP_STREAM_SIGNAL:
    case OP_STREAM_HOLD:
    case OP_RELEASE:
    case OP_MODULE_UNLOAD:
    case OP_UNKNOWN:
        device_check_finish_blocking(thread);
        break;
    default:
        break;
    }
}

void evidence_before(struct thread_state *thread, struct call *call)
{
    if (takes_a_stream(call) && is_captured(call))
        call->event->flags |= EVENT_CAPTURED;
    if (call->event->operation == OP_CAPTURE_BEGIN)
        open_captures++;
    if (collector.takes_evidence)
        take_before(thread, call);
    if (call->event->operation == OP_ALLOCATE)
        allocations_before_allocate(call);
    else if (call->event->operation == OP_FREE)
        allocations_before_free(call);
}

static bool uses_pageable_memory(const struct call *call)
{
    for (size_t i = 0; i < call->touch_count; i++) {
        if (call->event->touches[i].flags & TOUCH_PAGEABLE)
            return true;
    }
    return false;
}

static void note_what_is_out_of_sight(const struct call *call)
{
    static atomic_uint noted;
    unsigned flags = 0;
    enum operation operation = call->event->operation;
    bool uses_host = operation == OP_HOST_FUNCTION || operation == OP_STREAM_SIGNAL ||
                     operation == OP_STREAM_HOLD || uses_pageable_memory(call);
    bool may_be_any_node = operation == OP_UNKNOWN && open_captures > 0;
    if (call->function->traits & API_GRAPH_HOST || may_be_any_node ||
        (call->event->flags & EVENT_CAPTURED && uses_host))
        flags |= PROCESS_GRAPHS_USE_HOST;
    if (call->function->traits & API_HIDES_MEMORY)
        flags |= PROCESS_DEVICE_VARIABLES;
    if (flags & ~noted) {
        noted |= flags;
        thread_write_note(flags, "");
    }
}

static void note_unmodelled_call(const struct call *call)
{
    char message[256];
    snprintf(message, sizeof message,
             "the program calls %s, and cuadvise cannot tell what depends on what after that",
             call->function->name);
    thread_write_note(PROCESS_HAS_GAPS, message);
}

static void take_after_success(struct call *call)
{
    enum operation operation = call->event->operation;
    if (operation == OP_PUBLISH)
        reach_publish(call);
    if (operation == OP_LAUNCH)
        reach_read_arguments(call);
    if (call->stored)
        reach_scan(call, (uintptr_t)call->stored, call->stored_bytes);
    if (call->event->flags & EVENT_CAPTURED)
        return;
    if (operation == OP_LAUNCH || operation == OP_GRAPH_LAUNCH)
        busy_streams_add(call_stream(call));
    if (operation == OP_LAUNCH || call->event->flags & EVENT_REACHES_ALL)
        reach_guard_exposed(call);
}

static void take_after(struct call *call)
{
    enum operation operation = call->event->operation;
    if (collector.takes_evidence && (operation == OP_COPY || operation == OP_MEMSET))
        transfers_after(call);
    bool failed = call->event->flags & EVENT_FAILED;
    bool ends_capture = operation == OP_CAPTURE_END || (operation == OP_CAPTURE_BEGIN && failed);
    if (ends_capture && open_captures > 0)
        open_captures--;
    if (failed) {
        constant_memory_after_call(call);
        return;
    }
    if (operation == OP_ALLOCATE || operation == OP_SYMBOL)
        allocations_after_allocate(call);
    else if (operation == OP_MODULE_UNLOAD)
        kernel_layout_forget();
    if (collector.takes_evidence)
        take_after_success(call);
    constant_memory_after_call(call);
    if (call->function->traits || call->event->flags & EVENT_CAPTURED || operation == OP_UNKNOWN)
        note_what_is_out_of_sight(call);
    if (call->function->traits & API_NOT_MODELLED)
        note_unmodelled_call(call);
}

void evidence_after(struct call *call)
{
    take_after(call);
    read_probes_after_call();
}

void evidence_end_context(struct thread_state *thread, uint32_t context)
{
    device_check_end_context(thread, context);
    busy_streams_clear();
    allocations_end_context(context);
    kernel_layout_forget();
}
