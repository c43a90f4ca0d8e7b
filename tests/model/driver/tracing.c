#include "tracing.h"

#include "../../standin/timeline.h"
#include "../core/clock.h"
#include "../core/device.h"
#include "../core/scheduler.h"

// Past the IDs of the headers, to some of which the collector gives a meaning.
enum {
    FIRST_ID = 1024
};

extern const struct traced_function __start_traced_functions[];
extern const struct traced_function __stop_traced_functions[];

_Thread_local bool has_per_thread_default;
static struct traced_call running_call;

CUstream or_default(CUstream stream)
{
    return !stream && has_per_thread_default ? CU_STREAM_PER_THREAD : stream;
}

CUpti_CallbackId traced_id(const struct traced_function *function)
{
    return FIRST_ID + 2 * (CUpti_CallbackId)(function - __start_traced_functions) + has_per_thread_default;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    (void)domain;
    if (id < FIRST_ID || (id - FIRST_ID) / 2 >= __stop_traced_functions - __start_traced_functions)
        return CUPTI_ERROR_INVALID_PARAMETER;
    const struct traced_function *function = &__start_traced_functions[(id - FIRST_ID) / 2];
    *name = id % 2 ? function->per_thread_name : function->name;
    return CUPTI_SUCCESS;
}

uint64_t timeline_now_ns(void)
{
    return clock_timeline_ns();
}

static void trace_work(const struct work *work, uint64_t start_ns, uint64_t end_ns)
{
    running_call.start_ns = start_ns;
    running_call.end_ns = end_ns;
    switch (work->kind) {
    case WORK_KERNEL:
        trace_kernel(&running_call, work->name);
        break;
    case WORK_UPLOAD:
        trace_copy(&running_call, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, work->moved_bytes);
        break;
    case WORK_DOWNLOAD:
        trace_copy(&running_call, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, work->moved_bytes);
        break;
    case WORK_DEVICE_COPY:
        trace_copy(&running_call, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, work->moved_bytes);
        break;
    case WORK_FILL:
        trace_fill(&running_call, work->moved_bytes);
        break;
    case WORK_MARKER:
        break;
    }
}

CUresult driver_enter(struct traced_call *call, const struct traced_function *function,
                      const void *parameters)
{
    trace_enter(call, traced_id(function), function->name, parameters);
    device_lock();
    running_call = *call;
    scheduler_observer = trace_work;
    clock_spend(CALL_NS);
    return scheduler_error();
}

CUresult driver_leave(struct traced_call *call, CUresult result)
{
    device_unlock();
    call->result = result;
    return trace_exit(call);
}
