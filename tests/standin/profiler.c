#include "profiler.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    IDS_PER_DOMAIN = 2048
};

static CUpti_CallbackFunc callback;
static void *callback_data;
static atomic_bool is_subscribed;
static atomic_bool enabled[IDS_PER_DOMAIN];
static atomic_bool enabled_in_runtime[IDS_PER_DOMAIN];
static atomic_uint last_correlation;
static atomic_uint context_id = 1;

bool trace_inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = library ? (__typeof__(initialize))dlsym(library, "InitializeInjection") : NULL;
    return !path || (initialize && initialize());
}

void trace_enter(struct traced_call *call, CUpti_CallbackId id, const char *name, const void *parameters)
{
    *call = (struct traced_call){.id = id};
    call->data = (CUpti_CallbackData){
        .callbackSite = CUPTI_API_ENTER,
        .functionName = name,
        .functionParams = parameters,
        .functionReturnValue = &call->result,
        .context = STANDIN_CONTEXT,
        .contextUid = context_id,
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

void trace_runtime(CUpti_CallbackId id, CUpti_ApiCallbackSite site, cudaError_t result)
{
    CUpti_CallbackData data = {.callbackSite = site, .functionReturnValue = &result};
    if (enabled_in_runtime[id])
        callback(callback_data, CUPTI_CB_DOMAIN_RUNTIME_API, id, &data);
}

void trace_resource(CUpti_CallbackId id, void *description)
{
    CUpti_ResourceData data = {.context = STANDIN_CONTEXT, .resourceDescriptor = description};
    if (is_subscribed)
        callback(callback_data, CUPTI_CB_DOMAIN_RESOURCE, id, &data);
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        context_id++;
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
    for (size_t id = 0; id < IDS_PER_DOMAIN; id++) {
        enabled[id] = false;
        enabled_in_runtime[id] = false;
    }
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

CUptiResult cuptiGetContextId(CUcontext context, uint32_t *id)
{
    *id = context_id;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "a stand-in's error";
    return CUPTI_SUCCESS;
}
