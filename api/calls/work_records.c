#include "api/calls/work_records.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "api/calls/tracker.h"
#include "inject/cupti_activity.h"

enum {
    // For about 70 records. Fewer are held back for a shorter time, but each buffer costs the program 20 µs.
    BUFFER_BYTES = 16 << 10,
    MOST_LENT_BUFFERS = 1024,
};

struct buffer {
    TAILQ_ENTRY(buffer) link;
    uint64_t lent_ns;
    _Alignas(max_align_t) uint8_t records[BUFFER_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, buffer) lent_buffers = TAILQ_HEAD_INITIALIZER(lent_buffers); // oldest first
static atomic_size_t lent_count;
static _Atomic uint64_t forced_ns;

static void note_work(uint32_t correlation, uint64_t start_ns, uint64_t end_ns)
{
    if (end_ns != 0)
        tracker_note_work(correlation, start_ns, end_ns);
    else
        tracker_note_untimed_work(correlation, forced_ns);
}

// The fields read here lie at the same place in every later version of these records.
static void read_record(const CUpti_Activity *record)
{
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        note_work(kernel->correlationId, kernel->start, kernel->end);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        note_work(copy->correlationId, copy->start, copy->end);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        note_work(peer_copy->correlationId, peer_copy->start, peer_copy->end);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        note_work(fill->correlationId, fill->start, fill->end);
}

static void CUPTIAPI lend_buffer(uint8_t **records, size_t *bytes, size_t *max_records)
{
    int saved_errno = errno;
    struct buffer *buffer = malloc(sizeof *buffer);
    errno = saved_errno;
    *records = buffer ? buffer->records : NULL;
    *bytes = buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
    if (!buffer)
        return;
    pthread_mutex_lock(&lock);
    buffer->lent_ns = tracker_now_ns();
    TAILQ_INSERT_TAIL(&lent_buffers, buffer, link);
    lent_count++;
    pthread_mutex_unlock(&lock);
}

// A profiler that used CUPTI before us may have left buffers of its own there.
static void free_if_lent(const uint8_t *records)
{
    pthread_mutex_lock(&lock);
    struct buffer *buffer = TAILQ_FIRST(&lent_buffers);
    while (buffer && buffer->records != records)
        buffer = TAILQ_NEXT(buffer, link);
    if (buffer) {
        TAILQ_REMOVE(&lent_buffers, buffer, link);
        lent_count--;
    }
    pthread_mutex_unlock(&lock);
    free(buffer);
}

static void CUPTIAPI take_buffer_back(CUcontext context, uint32_t stream, uint8_t *records, size_t bytes,
                                      size_t used_bytes)
{
    (void)context;
    (void)stream;
    (void)bytes;
    int saved_errno = errno;
    CUpti_Activity *record = NULL;
    while (cuda.cuptiActivityGetNextRecord(records, used_bytes, &record) == CUPTI_SUCCESS)
        read_record(record);
    free_if_lent(records);
    errno = saved_errno;
}

bool work_records_start(void)
{
    CUptiResult result = cuda.cuptiActivityRegisterTimestampCallback(tracker_now_ns);
    if (result == CUPTI_SUCCESS)
        result = cuda.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer_back);
    if (result == CUPTI_SUCCESS)
        result = cupti_activity_enable_work();
    return result == CUPTI_SUCCESS;
}

// The flush gets our buffers back, which would otherwise go to whoever uses CUPTI next.
void work_records_stop(void)
{
    cupti_activity_disable_work();
    work_records_collect_by_force();
}

static void flush(uint32_t flags)
{
    size_t dropped = 0;
    cuda.cuptiActivityFlushAll(flags);
    cuda.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
    tracker_note_dropped_records(dropped);
}

// A record gets its place in a buffer when the work is issued, so no buffer holds work that ended before it
// was lent.
uint64_t work_records_collect(void)
{
    uint64_t complete_until_ns = tracker_now_ns();
    flush(0);
    pthread_mutex_lock(&lock);
    const struct buffer *oldest = TAILQ_FIRST(&lent_buffers);
    if (oldest && oldest->lent_ns < complete_until_ns)
        complete_until_ns = oldest->lent_ns;
    pthread_mutex_unlock(&lock);
    return complete_until_ns > forced_ns ? complete_until_ns : forced_ns;
}

uint64_t work_records_collect_by_force(void)
{
    forced_ns = tracker_now_ns();
    flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return forced_ns;
}

bool work_records_pile_up(void)
{
    return lent_count > MOST_LENT_BUFFERS;
}
