// The stand-in CUPTI's records of GPU work. As the real one does, it holds a buffer back, and all later ones,
// while any work in it is running. A forced flush gives such work an end of 0.
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "profiler.h"
#include "standin.h"
#include "timeline.h"

enum {
    MAX_BUFFERS = 8192,
    RECORDS_BETWEEN_DELIVERIES = 512,
};

union record {
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemset4 fill;
};

struct buffer {
    union record *records;
    size_t bytes;
    size_t count;
    size_t capacity;
};

static CUpti_TimestampCallbackFunc timestamp;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static atomic_bool is_enabled;
static atomic_bool times_kernels = true;
static atomic_size_t dropped_records;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer buffers[MAX_BUFFERS];
static size_t buffer_count;

uint64_t trace_timestamp(void)
{
    return timestamp ? timestamp() : 0;
}

static bool can_deliver(struct buffer *buffer, bool is_forced)
{
    uint64_t now_ns = timeline_now_ns();
    for (size_t i = 0; i < buffer->count; i++) {
        CUpti_ActivityKernel9 *kernel = &buffer->records[i].kernel;
        if (kernel->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kernel->end <= now_ns)
            continue;
        if (!is_forced)
            return false;
        kernel->end = 0;
    }
    return true;
}

static void deliver_buffers(bool is_forced)
{
    size_t kept = 0;
    for (struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        if (kept == 0 && can_deliver(buffer, is_forced))
            complete_buffer(STANDIN_CONTEXT, 0, (uint8_t *)buffer->records, buffer->bytes,
                            buffer->count * sizeof(union record));
        else
            buffers[kept++] = *buffer;
    }
    buffer_count = kept;
}

static struct buffer *buffer_with_room(void)
{
    if (buffer_count > 0 && buffers[buffer_count - 1].count < buffers[buffer_count - 1].capacity)
        return &buffers[buffer_count - 1];
    if (buffer_count == MAX_BUFFERS)
        return NULL;
    uint8_t *room = NULL;
    size_t bytes = 0;
    size_t limit = 0;
    request_buffer(&room, &bytes, &limit);
    size_t capacity = bytes / sizeof(union record);
    if (capacity == 0)
        return NULL;
    buffers[buffer_count] =
        (struct buffer){(union record *)room, bytes, 0, limit > 0 && limit < capacity ? limit : capacity};
    return &buffers[buffer_count++];
}

static void add_record(const union record *record)
{
    static size_t added;
    pthread_mutex_lock(&lock);
    struct buffer *buffer = buffer_with_room();
    if (buffer)
        buffer->records[buffer->count++] = *record;
    else
        dropped_records++;
    if (++added % RECORDS_BETWEEN_DELIVERIES == 0)
        deliver_buffers(false);
    pthread_mutex_unlock(&lock);
}

static uint64_t end_of_work(const struct traced_call *call)
{
    return call->end_ns != 0 ? call->end_ns : trace_timestamp();
}

void trace_kernel(const struct traced_call *call, const char *name)
{
    if (!is_enabled)
        return;
    union record record = {.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name}};
    record.kernel.start = times_kernels ? call->start_ns : 0;
    record.kernel.end = times_kernels ? end_of_work(call) : 0;
    record.kernel.correlationId = call->data.correlationId;
    add_record(&record);
}

void trace_copy(const struct traced_call *call, CUpti_ActivityMemcpyKind kind, size_t bytes)
{
    if (!is_enabled)
        return;
    union record record = {
        .copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = (uint8_t)kind, .bytes = bytes}};
    record.copy.start = call->start_ns;
    record.copy.end = end_of_work(call);
    record.copy.correlationId = call->data.correlationId;
    add_record(&record);
}

void trace_fill(const struct traced_call *call, size_t bytes)
{
    if (!is_enabled)
        return;
    union record record = {.fill = {.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes}};
    record.fill.start = call->start_ns;
    record.fill.end = end_of_work(call);
    record.fill.correlationId = call->data.correlationId;
    add_record(&record);
}

void standin_time_kernels(bool is_on)
{
    times_kernels = is_on;
}

bool standin_is_timing(void)
{
    return is_enabled;
}

void standin_drop_records(size_t count)
{
    dropped_records += count;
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

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    const char *error = getenv("STANDIN_ACTIVITY_ERROR");
    if (error)
        return (CUptiResult)strtol(error, NULL, 10);
    is_enabled = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    is_enabled = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t bytes, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    pthread_mutex_lock(&lock);
    deliver_buffers(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    *dropped = atomic_exchange(&dropped_records, 0);
    return CUPTI_SUCCESS;
}
