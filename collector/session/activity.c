#include "collector/session/activity.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/hash_kernel/hash_kernel.h"
#include "collector/session/device_code.h"
#include "collector/session/work_shapes.h"
#include "collector/spool/thread_state.h"
#include "inject/cupti_activity.h"
#include "inject/cupti_problem.h"

// Where these cannot be had, loading counts as the time of the call that caused it.
static const CUpti_ActivityKind span_kinds[] = {CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_KIND_JIT};

// After the stop, CUPTI may be another profiler's.
static pthread_mutex_t stopping = PTHREAD_MUTEX_INITIALIZER;
static bool is_stopped;

// The fields read here lie at the same place in every later version of these records.
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_copy_record;
typedef CUpti_ActivityMemset4 memset_record;
typedef CUpti_ActivityOverhead overhead_record;

#define WORK_FROM(record, work_kind, work_size)                  \
    ((struct spool_work){.start_ns = (record)->start,            \
                         .end_ns = (record)->end,                \
                         .size = (work_size),                    \
                         .correlation = (record)->correlationId, \
                         .kind = (work_kind),                    \
                         .device = (record)->deviceId})

static uint64_t intern_name(struct thread_state *thread, const char *text)
{
    struct spool_name name = {.key = kernel_name_key(text)};
    if (thread_key_is_new(thread, name.key))
        spool_append(&thread->spool, SPOOL_NAME, &name, sizeof name, text);
    return name.key;
}

static struct spool_work read_kernel(struct thread_state *thread, const kernel_record *kernel)
{
    uint64_t blocks = (uint64_t)kernel->gridX * (uint64_t)kernel->gridY * (uint64_t)kernel->gridZ;
    struct spool_work work = WORK_FROM(kernel, WORK_KERNEL, blocks);
    const char *name = kernel->name ? kernel->name : "";
    if (strcmp(name, HASH_KERNEL_NAME) == 0)
        return (struct spool_work){0};
    work.name_key = intern_name(thread, name);
    work.block_threads = (uint32_t)(kernel->blockX * kernel->blockY * kernel->blockZ);
    work.shared_bytes = (uint32_t)(kernel->staticSharedMemory + kernel->dynamicSharedMemory);
    work.registers = kernel->registersPerThread;
    return work;
}

static enum work_kind direction_of(const copy_record *copy)
{
    switch (copy->copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return WORK_UPLOAD;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return WORK_DOWNLOAD;
    default:
        return WORK_DEVICE_COPY;
    }
}

static struct spool_work read_work(struct thread_state *thread, const CUpti_Activity *record)
{
    const copy_record *copy = (const copy_record *)record;
    const peer_copy_record *peer_copy = (const peer_copy_record *)record;
    const memset_record *fill = (const memset_record *)record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return read_kernel(thread, (const kernel_record *)record);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return WORK_FROM(copy, direction_of(copy), copy->bytes);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return WORK_FROM(peer_copy, WORK_DEVICE_COPY, peer_copy->bytes);
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return WORK_FROM(fill, WORK_MEMSET, fill->bytes);
    default:
        return (struct spool_work){0};
    }
}

static void write_span(struct thread_state *thread, enum span_kind kind, uint32_t tid, uint64_t start_ns,
                       uint64_t end_ns)
{
    struct spool_span span = {.start_ns = start_ns, .end_ns = end_ns, .kind = kind, .tid = tid};
    if (start_ns != 0 && end_ns >= start_ns)
        spool_append(&thread->spool, SPOOL_SPAN, &span, sizeof span, "");
}

static void write_overhead(struct thread_state *thread, const overhead_record *overhead)
{
    // Older headers lack these names.
    const unsigned module_loading = 4 << 16;
    const unsigned function_loading = 5 << 16;
    bool is_loading = overhead->overheadKind == module_loading || overhead->overheadKind == function_loading;
    bool is_tracing = overhead->overheadKind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION ||
                      overhead->overheadKind == CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE;
    if (overhead->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD && (is_loading || is_tracing))
        write_span(thread, is_loading ? SPAN_CODE_LOAD : SPAN_COLLECTOR, overhead->objectId.pt.threadId,
                   overhead->start, overhead->end);
}

// The older record ends before that field.
static bool jit_records_name_threads(void)
{
    return cuda.cupti_version >= FIRST_CUPTI_WITH_JIT_THREADS;
}

// CUPTI has no times for work that a forced flush found unfinished, or when it lacked device memory for them.
static void write_work(struct thread_state *thread, struct spool_work work)
{
    if (work.start_ns == 0 || work.end_ns < work.start_ns) {
        work.start_ns = 0;
        work.end_ns = 0;
    }
    spool_append(&thread->spool, SPOOL_WORK, &work, sizeof work, NULL);
    work_shapes_learn(&work);
}

static void write_record(struct thread_state *thread, const CUpti_Activity *record)
{
    const struct jit_record *jit = (const struct jit_record *)record;
    struct spool_work work = read_work(thread, record);
    if (record->kind == CUPTI_ACTIVITY_KIND_OVERHEAD)
        write_overhead(thread, (const overhead_record *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_JIT && jit_records_name_threads())
        write_span(thread, SPAN_JIT, jit->tid, jit->start_ns, jit->end_ns);
    else if (work.correlation != 0)
        write_work(thread, work);
}

static void write_buffer(struct thread_state *thread, uint8_t *buffer, size_t used_bytes)
{
    CUpti_Activity *record = NULL;
    while (cuda.cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS)
        write_record(thread, record);
    size_t dropped = 0;
    cuda.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
    spool_count_losses(dropped);
    if (dropped > 0)
        thread_write_note(PROCESS_HAS_GAPS, "CUPTI dropped records of GPU work");
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                                 size_t used_bytes)
{
    (void)context;
    (void)stream;
    (void)bytes;
    struct interruption interruption = collector_enter();
    struct thread_state *thread = collector.recording ? thread_state_get() : NULL;
    if (thread)
        write_buffer(thread, buffer, used_bytes);
    free(buffer);
    collector_leave(interruption);
}

CUptiResult activity_register(void)
{
    CUptiResult status = cuda.cuptiActivityRegisterTimestampCallback(clock_now_ns);
    return status == CUPTI_SUCCESS ? cupti_activity_use_heap_buffers(take_buffer) : status;
}

CUptiResult activity_start(void)
{
    CUptiResult status = cupti_activity_enable_work();
    bool names_threads = cuda.cuptiSetThreadIdType &&
                         cuda.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM) == CUPTI_SUCCESS;
    for (size_t i = 0; names_threads && i < COUNT_OF(span_kinds); i++)
        cuda.cuptiActivityEnable(span_kinds[i]);
    return status;
}

void activity_report_failure(CUptiResult status)
{
    char problem[CUPTI_PROBLEM_BYTES];
    char message[PATH_MAX + sizeof problem];
    cupti_problem_describe(status, problem);
    snprintf(message, sizeof message, "CUPTI (%s) %s", cuda.cupti_path, problem);
    thread_write_note(PROCESS_HAS_GAPS, message);
}

bool activity_pause(void)
{
    pthread_mutex_lock(&stopping);
    bool pauses = !is_stopped && cuda.cuptiActivityDisable;
    if (pauses)
        cupti_activity_disable_work();
    pthread_mutex_unlock(&stopping);
    return pauses;
}

void activity_resume(void)
{
    pthread_mutex_lock(&stopping);
    CUptiResult status = is_stopped ? CUPTI_SUCCESS : cupti_activity_enable_work();
    pthread_mutex_unlock(&stopping);
    if (status != CUPTI_SUCCESS)
        activity_report_failure(status);
}

void activity_stop(void)
{
    pthread_mutex_lock(&stopping);
    is_stopped = true;
    pthread_mutex_unlock(&stopping);
    cupti_activity_disable_work();
    for (size_t i = 0; cuda.cuptiActivityDisable && i < COUNT_OF(span_kinds); i++)
        cuda.cuptiActivityDisable(span_kinds[i]);
    if (cuda.cuptiSetThreadIdType)
        cuda.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT);
}

void activity_flush(bool is_forced)
{
    cuda.cuptiActivityFlushAll(is_forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}
