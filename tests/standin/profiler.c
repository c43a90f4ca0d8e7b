#include "profiler.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RECORDS = 1024
};

union record {
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
};

static CUpti_CallbackFunc callback;
static CUpti_TimestampCallbackFunc timestamp;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static bool enabled[CUPTI_DRIVER_TRACE_CBID_SIZE];
static atomic_uint last_correlation;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static union record records[MAX_RECORDS];
static size_t record_count;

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
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call->data);
    call->start_ns = timestamp ? timestamp() : 0;
}

CUresult trace_exit(struct traced_call *call)
{
    call->data.callbackSite = CUPTI_API_EXIT;
    if (enabled[call->id])
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, call->id, &call->data);
    return call->result;
}

static void deliver_records(void)
{
    uint8_t *buffer;
    size_t bytes;
    size_t limit;
    request_buffer(&buffer, &bytes, &limit);
    memcpy(buffer, records, record_count * sizeof records[0]);
    complete_buffer(STANDIN_CONTEXT, 0, buffer, bytes, record_count * sizeof records[0]);
    record_count = 0;
}

static void add_record(const union record *record)
{
    pthread_mutex_lock(&lock);
    records[record_count++] = *record;
    if (record_count == MAX_RECORDS)
        deliver_records();
    pthread_mutex_unlock(&lock);
}

void trace_kernel(const struct traced_call *call, const char *name)
{
    if (!timestamp)
        return;
    union record record = {.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name}};
    record.kernel.start = call->start_ns;
    record.kernel.end = timestamp();
    record.kernel.correlationId = call->data.correlationId;
    add_record(&record);
}

void trace_copy(const struct traced_call *call, CUpti_ActivityMemcpyKind kind, size_t bytes)
{
    if (!timestamp)
        return;
    union record record = {
        .copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = (uint8_t)kind, .bytes = bytes}};
    record.copy.start = call->start_ns;
    record.copy.end = timestamp();
    record.copy.correlationId = call->data.correlationId;
    add_record(&record);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function, void *data)
{
    *subscriber = data;
    callback = function;
    return getenv("STANDIN_OTHER_PROFILER") ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        enabled[id] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function
    static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
        NAMED(cuMemAlloc_v2),        NAMED(cuMemFree_v2),         NAMED(cuMemAllocHost_v2),
        NAMED(cuMemFreeHost),        NAMED(cuMemcpyHtoD_v2),      NAMED(cuMemcpyDtoH_v2),
        NAMED(cuMemcpyHtoDAsync_v2), NAMED(cuMemcpyDtoHAsync_v2), NAMED(cuLaunchKernel),
        NAMED(cuCtxSynchronize),     NAMED(cuLaunchKernel_ptsz),
    };
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE ? names[id] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    request_buffer = request;
    complete_buffer = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc function)
{
    timestamp = function;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t bytes, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof records[0] : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    pthread_mutex_lock(&lock);
    deliver_records();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    *dropped = 0;
    return CUPTI_SUCCESS;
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

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    return CUPTI_SUCCESS;
}
