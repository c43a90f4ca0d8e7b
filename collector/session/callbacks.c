#include "collector/session/callbacks.h"

#include <stdio_ext.h>

#include "collector/evidence/address_map.h"
#include "collector/evidence/devices.h"
#include "collector/evidence/evidence.h"
#include "collector/guard/messages.h"
#include "collector/session/device_code.h"
#include "collector/session/inheritance.h"
#include "collector/session/spans.h"
#include "collector/session/steady_loops.h"
#include "collector/session/window.h"
#include "collector/stacks/stack.h"
#include "inject/api_readers.h"
#include "inject/cupti_subscription.h"

// The key of a driver function's name is its callback ID. Those of the runtime follow.
enum {
    FIRST_RUNTIME_KEY = CALLBACK_IDS
};

// By the key of the function's name.
static atomic_bool is_named[2 * CALLBACK_IDS]; // in the spool
static bool is_error_query[2 * CALLBACK_IDS];

static THREAD_LOCAL struct call current_call;
static THREAD_LOCAL uint64_t output_before_call;

static uint16_t named(struct thread_state *thread, uint16_t key)
{
    if (is_named[key])
        return key;
    const char *text = key < FIRST_RUNTIME_KEY ? driver_functions[key].name
                                               : runtime_function_names[key - FIRST_RUNTIME_KEY];
    if (text) {
        struct spool_name name = {.key = key};
        spool_append(&thread->spool, SPOOL_NAME, &name, sizeof name, text);
        is_named[key] = true;
    }
    return key;
}

static bool may_wait(enum operation operation)
{
    switch (operation) {
    case OP_LAUNCH:
    case OP_MEMSET:
    case OP_EVENT_RECORD:
    case OP_STREAM_JOIN:
    case OP_STREAM_SIGNAL:
    case OP_STREAM_HOLD:
    case OP_ALLOCATE:
    case OP_INSPECT:
        return false;
    default:
        return true;
    }
}

// Changes when anything is written to standard output, whether that is buffered or not.
static uint64_t output_mark(void)
{
    return __fpending(stdout) + (collector.print_count << 32);
}

static void enter_driver_call(struct thread_state *thread, uint16_t key, const CUpti_CallbackData *data)
{
    uint64_t entered_ns = clock_now_ns();
    if (!collector.is_in_window)
        window_before_call(thread, data->contextUid);
    const struct api_function *function = driver_functions[key].row;
    struct spool_event *event = (struct spool_event *)thread->call;
    *event = (struct spool_event){
        .stack_key = collector.is_in_window ? stack_capture(thread) : 0,
        .correlation = data->correlationId,
        .context = data->contextUid,
        .driver_name = named(thread, key),
        .runtime_name = thread->runtime_depth > 0 ? named(thread, thread->runtime_name) : 0,
        .operation = function->operation,
        .flags = function->event_flags,
    };
    current_call = (struct call){
        .function = function,
        .parameters = data->functionParams,
        .find_memory = address_map_find_kind,
        .event = event,
    };
    thread->has_called_cuda = true;
    if (data->context)
        devices_notice(thread, data->contextUid);
    if (!(function->traits & API_READ_AFTER))
        read_call(&current_call, driver_functions[key].per_thread_stream);
    evidence_before(thread, &current_call);
    steady_loops_before_call(thread, &current_call, entered_ns);
    output_before_call = output_mark();
    event->start_ns = clock_now_ns();
    thread->overhead_ns += event->start_ns - entered_ns;
}

// Another thread may have opened or closed the window during the call.
static void write_call(struct thread_state *thread, struct spool_event *event)
{
    if (event->operation == OP_INSPECT && inside_mpi && messages_are_followed())
        return;
    if (event->stack_key == 0 && !collector.is_in_window) {
        inheritance_note_call(thread, &current_call);
        return;
    }
    if (event->stack_key == 0) {
        event->stack_key = stack_capture(thread);
        event->start_ns = window_opening_ns() + 1;
        event->end_ns = clock_now_ns();
    }
    thread_write_event(thread, event, current_call.touch_count);
}

static void exit_driver_call(struct thread_state *thread, uint16_t key, const CUpti_CallbackData *data)
{
    struct spool_event *event = current_call.event;
    event->end_ns = clock_now_ns();
    CUresult status = *(const CUresult *)data->functionReturnValue;
    if (status != CUDA_SUCCESS)
        event->flags |= status == CUDA_ERROR_NOT_READY ? EVENT_NOT_READY : EVENT_FAILED;
    if (may_wait(event->operation)) {
        collector.wait_count++;
        event->flags |= output_mark() != output_before_call ? EVENT_PRINTED : 0;
    }
    if (status == CUDA_SUCCESS && current_call.function->traits & API_READ_AFTER)
        read_call(&current_call, driver_functions[key].per_thread_stream);
    steady_loops_after_call(&current_call);
    evidence_after(&current_call);
    write_call(thread, event);
    current_call.event = NULL;
    thread->overhead_ns += clock_now_ns() - event->end_ns;
}

// The driver may call itself, and we may have subscribed in the middle of a call.
static void on_driver_call(struct thread_state *thread, uint16_t key, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER) {
        if (thread->driver_depth++ == 0)
            enter_driver_call(thread, key, data);
    } else if (thread->driver_depth > 0 && --thread->driver_depth == 0) {
        exit_driver_call(thread, key, data);
    }
}

static void record_error_query(struct thread_state *thread, uint16_t key, const CUpti_CallbackData *data)
{
    struct spool_event event = {
        .start_ns = clock_now_ns(),
        .runtime_name = named(thread, key),
        .operation = OP_ERROR_QUERY,
        .flags = *(const cudaError_t *)data->functionReturnValue == cudaSuccess ? 0 : EVENT_FAILED,
    };
    event.end_ns = event.start_ns;
    event.stack_key = stack_capture(thread);
    thread_write_event(thread, &event, 0);
    thread->overhead_ns += clock_now_ns() - event.end_ns;
}

// Returns whether an error query has ended, which is the only runtime call with a record of its own.
static bool follow_runtime_call(struct thread_state *thread, uint16_t key, const CUpti_CallbackData *data)
{
    if (data->callbackSite != CUPTI_API_ENTER)
        return thread->runtime_depth > 0 && --thread->runtime_depth == 0 && is_error_query[key];
    if (thread->runtime_depth++ == 0)
        thread->runtime_name = key;
    return false;
}

static void on_runtime_call(struct thread_state *thread, uint16_t key, const CUpti_CallbackData *data)
{
    if (follow_runtime_call(thread, key, data) && collector.is_in_window)
        record_error_query(thread, key, data);
}

// Such a callback only counts, which can change no errno and meet no cancellation point.
static bool only_counts(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    return domain == CUPTI_CB_DOMAIN_RUNTIME_API && current_thread && current_thread->driver_start_ns == 0 &&
           (data->callbackSite == CUPTI_API_ENTER || !is_error_query[FIRST_RUNTIME_KEY + id]);
}

// The call that makes or ends a context becomes that event. Outside a recorded call, it gets one of its own.
static void record_context(struct thread_state *thread, enum operation operation, uint32_t context)
{
    if (current_call.event && current_call.event->operation == OP_OTHER) {
        current_call.event->operation = operation;
        current_call.event->context = context;
        return;
    }
    if (!collector.is_in_window)
        return;
    struct spool_event event = {.start_ns = clock_now_ns(), .context = context, .operation = operation};
    event.end_ns = event.start_ns;
    event.stack_key = stack_capture(thread);
    thread_write_event(thread, &event, 0);
}

static void on_resource(struct thread_state *thread, CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        const CUpti_ModuleResourceData *module = data->resourceDescriptor;
        device_code_describe(thread, module->pCubin, module->cubinSize);
        return;
    }
    uint32_t context = 0;
    cuda.cuptiGetContextId(data->context, &context);
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        evidence_end_context(thread, context);
    record_context(thread, id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED ? OP_CONTEXT_CREATE : OP_CONTEXT_DESTROY,
                   context);
}

static void on_unrecorded_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_ENTER && id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart)
        window_profiler_starts();
    if (data->callbackSite == CUPTI_API_ENTER && id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop)
        window_profiler_stops();
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    if (inside_collector || !collector.recording || id >= CALLBACK_IDS)
        return;
    if (only_counts(domain, id, data)) {
        follow_runtime_call(current_thread, (uint16_t)(FIRST_RUNTIME_KEY + id), data);
        return;
    }
    struct interruption interruption = collector_enter();
    struct thread_state *thread = thread_state_get();
    if (thread && thread->driver_start_ns != 0)
        spans_end_driver_start(thread);
    if (thread && domain == CUPTI_CB_DOMAIN_DRIVER_API && driver_functions[id].row)
        on_driver_call(thread, (uint16_t)id, data);
    else if (thread && domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_unrecorded_call(id, data);
    else if (thread && domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        on_runtime_call(thread, (uint16_t)(FIRST_RUNTIME_KEY + id), data);
    else if (thread && domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(thread, id, data);
    collector_leave(interruption);
}

static bool wants_runtime_function(CUpti_CallbackId id)
{
    is_error_query[FIRST_RUNTIME_KEY + id] = api_is_error_query(runtime_function_names[id]);
    return true;
}

static bool wants_driver_function(CUpti_CallbackId id)
{
    bool may_end_driver_start =
        id == CUPTI_DRIVER_TRACE_CBID_cuInit || id == CUPTI_DRIVER_TRACE_CBID_cuDeviceGet;
    bool may_move_window =
        id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop;
    return driver_functions[id].row || may_end_driver_start || may_move_window;
}

CUptiResult callbacks_subscribe(void)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED,
    };
    return cupti_subscription_start(&(struct cupti_subscription){
        .on_callback = on_callback,
        .wants_driver_function = wants_driver_function,
        .wants_runtime_function = wants_runtime_function,
        .resources = resources,
        .resource_count = COUNT_OF(resources),
    });
}
