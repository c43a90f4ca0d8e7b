#include "profiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

// Their IDs lie past those of the headers, as with a newer CUPTI.
static const char *const reported_names[] = {
    "cuCtxDisablePeerAccess",
    "cuEventCreate",
    "cuExternalMemoryGetMappedBuffer",
    "cuGraphAddNode",
    "cuGraphAddNode_v2",
    "cuGraphExecNodeSetParams",
    "cuGraphLaunch",
    "cuGraphLaunchWithArguments",
    "cuGraphNodeSetParams",
    "cuGreenCtxCreate",
    "cuLaunchHostFunc_v2",
    "cuLaunchKernelEx",
    "cuMemAllocFromPoolAsync",
    "cuMemAllocManaged",
    "cuMemMap",
    "cuMemPoolImportPointer",
    "cuMemPoolSetAccess",
    "cuMemPrefetchAsync",
    "cuMemPrefetchAsync_v2",
    "cuMemSetAccess",
    "cuMemcpyBatchAsync",
    "cuMemcpyBatchAsync_v2",
    "cuStreamBeginCaptureToGraph",
    "cuStreamEndCapture",
};

enum {
    FIRST_REPORTED_ID = CUPTI_DRIVER_TRACE_CBID_SIZE,
    DRIVER_IDS = FIRST_REPORTED_ID + sizeof reported_names / sizeof reported_names[0],
};

static CUpti_CallbackFunc callback;
static void *callback_data;
static atomic_bool is_subscribed;
static atomic_bool enabled[DRIVER_IDS];
static atomic_bool enabled_in_runtime[CUPTI_RUNTIME_TRACE_CBID_SIZE];
static atomic_uint last_correlation;

void trace_enter(struct traced_call *call, CUpti_CallbackId id, const char *name, const void *parameters)
{
    *call = (struct traced_call){.id = id};
    call->data = (CUpti_CallbackData){
        .callbackSite = CUPTI_API_ENTER,
        .functionName = name,
        .functionParams = parameters,
        .functionReturnValue = &call->result,
        .context = STANDIN_CONTEXT,
        .contextUid = 1,
        .correlationId = ++last_correlation,
    };
    if (enabled[id])
        callback(callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &call->data);
    call->start_ns = trace_timestamp();
}

CUresult trace_exit(struct traced_call *call)
{
    call->data.callbackSite = CUPTI_API_EXIT;
    if (enabled[call->id])
        callback(callback_data, CUPTI_CB_DOMAIN_DRIVER_API, call->id, &call->data);
    return call->result;
}

void standin_report_call(const char *name, const void *parameters)
{
    struct traced_call call;
    CUpti_CallbackId id = FIRST_REPORTED_ID;
    while (strcmp(reported_names[id - FIRST_REPORTED_ID], name) != 0) {
        if (++id == DRIVER_IDS)
            abort();
    }
    trace_enter(&call, id, name, parameters);
    trace_exit(&call);
}

void trace_runtime(CUpti_CallbackId id, CUpti_ApiCallbackSite site)
{
    cudaError_t result = cudaSuccess;
    CUpti_CallbackData data = {.callbackSite = site, .functionReturnValue = &result};
    if (enabled_in_runtime[id])
        callback(callback_data, CUPTI_CB_DOMAIN_RUNTIME_API, id, &data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function, void *data)
{
    if (getenv("STANDIN_IS_TOO_OLD"))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (getenv("STANDIN_OTHER_PROFILER") || atomic_exchange(&is_subscribed, true))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *subscriber = data;
    callback = function;
    callback_data = data;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    for (size_t id = 0; id < DRIVER_IDS; id++)
        enabled[id] = false;
    for (size_t id = 0; id < CUPTI_RUNTIME_TRACE_CBID_SIZE; id++)
        enabled_in_runtime[id] = false;
    is_subscribed = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        enabled[id] = enable;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        enabled_in_runtime[id] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function
    static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
        NAMED(cuMemAlloc_v2),        NAMED(cuMemFree_v2),         NAMED(cuMemAllocHost_v2),
        NAMED(cuMemFreeHost),        NAMED(cuMemcpyHtoD_v2),      NAMED(cuMemcpyDtoH_v2),
        NAMED(cuMemcpyHtoDAsync_v2), NAMED(cuMemcpyDtoHAsync_v2), NAMED(cuLaunchKernel),
        NAMED(cuCtxSynchronize),     NAMED(cuLaunchKernel_ptsz),  NAMED(cuStreamSynchronize),
        NAMED(cuEventRecord),        NAMED(cuEventSynchronize),   NAMED(cuStreamWaitEvent),
        NAMED(cuProfilerStart),      NAMED(cuProfilerStop),
    };
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE ? names[id] : NULL;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id >= FIRST_REPORTED_ID && id < DRIVER_IDS)
        *name = reported_names[id - FIRST_REPORTED_ID];
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && id == CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020)
        *name = "cudaFree_v3020";
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetContextId(CUcontext context, uint32_t *id)
{
    *id = 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "a stand-in's error";
    return CUPTI_SUCCESS;
}
