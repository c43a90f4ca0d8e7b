#include "fixer/fixes/copiers.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fixer/base/signals.h"

enum {
    MOST_THREADS = 7,
    SLICE_BYTES = 32 << 10, // what a thread takes at a time
    LEAST_PIECE_BYTES = 256 << 10,
    USUAL_PIECES = 8,
    LOOKS_IN_A_ROUND = 512,
    ROUNDS_BEFORE_SLEEP = 150, // some 3 ms: waking a thread takes longer than most copies
};

static struct copy_job job;
static size_t piece_bytes;
static bool are_pages_untouched;
static atomic_bool has_difference;
static atomic_size_t unfinished_slices[MOST_PIECES];

// Slices are numbered across all jobs, so a thread that has taken one knows that its job still stands.
static uint64_t first_slice;
static _Atomic uint64_t next_slice;
static _Atomic uint64_t offered_end;

static atomic_uint alarm_count;
static atomic_uint sleeper_count;

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

static void work_on(size_t offset)
{
    size_t bytes = job.bytes - offset < SLICE_BYTES ? job.bytes - offset : SLICE_BYTES;
    if (!job.only_compares)
        memcpy(job.destination + offset, job.source + offset, bytes);
    else if (!has_difference && memcmp(job.destination + offset, job.source + offset, bytes) != 0)
        has_difference = true;
    unfinished_slices[offset / piece_bytes]--;
}

static bool work_on_next_slice(void)
{
    for (uint64_t slice = next_slice; slice < offered_end;) {
        if (atomic_compare_exchange_weak(&next_slice, &slice, slice + 1)) {
            work_on((slice - first_slice) * SLICE_BYTES);
            return true;
        }
    }
    return false;
}

static void sleep_until_needed(void)
{
    unsigned alarm = alarm_count;
    sleeper_count++;
    if (next_slice == offered_end)
        syscall(SYS_futex, &alarm_count, FUTEX_WAIT_PRIVATE, alarm, NULL);
    sleeper_count--;
}

static void *serve(void *unused)
{
    (void)unused;
    for (size_t looks = 1;; looks++) {
        if (work_on_next_slice())
            looks = 0;
        else if (looks % (LOOKS_IN_A_ROUND * ROUNDS_BEFORE_SLEEP) == 0)
            sleep_until_needed();
        else if (looks % LOOKS_IN_A_ROUND == 0)
            sched_yield();
        else
            relax();
    }
    return NULL;
}

bool copiers_are_available(void)
{
    static bool has_tried;
    static size_t thread_count;
    cpu_set_t cores;
    if (!has_tried && sched_getaffinity(0, sizeof cores, &cores) == 0) {
        size_t half = (size_t)CPU_COUNT(&cores) / 2;
        for (size_t i = 0; i < half && i < MOST_THREADS; i++)
            thread_count += own_thread_start(serve, NULL);
    }
    has_tried = true;
    return thread_count > 0;
}

static void wake_sleepers(void)
{
    if (sleeper_count == 0)
        return;
    alarm_count++;
    syscall(SYS_futex, &alarm_count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static size_t slices_in(size_t bytes)
{
    return (bytes + SLICE_BYTES - 1) / SLICE_BYTES;
}

static size_t slices_before(size_t piece)
{
    return slices_in(piece * piece_bytes < job.bytes ? piece * piece_bytes : job.bytes);
}

// So the program's handler runs on its own thread, and for one page at a time.
static void touch_pages(void)
{
    size_t page_bytes = (size_t)getpagesize();
    for (size_t next = 0; next < job.bytes + page_bytes - 1; next += page_bytes) {
        size_t offset = next < job.bytes ? next : job.bytes - 1;
        volatile char *destination = job.destination + offset;
        (void)*(const volatile char *)(job.source + offset);
        if (job.writes_programs_memory)
            *destination = *destination;
    }
}

size_t copiers_begin(struct copy_job new_job)
{
    job = new_job;
    are_pages_untouched = program_handles_faults();
    piece_bytes = slices_in(job.is_one_piece ? job.bytes : job.bytes / USUAL_PIECES) * SLICE_BYTES;
    if (piece_bytes < LEAST_PIECE_BYTES)
        piece_bytes = LEAST_PIECE_BYTES;
    has_difference = false;
    first_slice = offered_end;
    for (size_t piece = 0; piece < MOST_PIECES; piece++)
        unfinished_slices[piece] = slices_before(piece + 1) - slices_before(piece);
    wake_sleepers();
    return piece_bytes;
}

// Until the first offer, the memory may still belong to the stream's earlier work.
void copiers_offer(size_t piece)
{
    if (are_pages_untouched)
        touch_pages();
    are_pages_untouched = false;
    offered_end = first_slice + slices_before(piece + 1);
    wake_sleepers();
}

void copiers_finish(size_t piece)
{
    for (size_t looks = 1; unfinished_slices[piece] > 0; looks++) {
        if (work_on_next_slice())
            continue;
        if (looks % LOOKS_IN_A_ROUND == 0)
            sched_yield();
        else
            relax();
    }
}

bool copiers_found_difference(void)
{
    return has_difference;
}
