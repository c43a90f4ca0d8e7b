#include "collector/guard/guard.h"

#include <string.h>

#include "collector/guard/io_ranges.h"
#include "collector/guard/messages.h"
#include "collector/guard/protection.h"
#include "collector/hook/system_call.h"
#include "inject/spin_lock.h"

enum {
    // Each run can split a mapping in three, and Linux allows a process 65,530 by default.
    MAX_RUNS = 8192,
    PIECES_PER_DOWNLOAD = 16,
};

// Pages with one guard. Runs are sorted and do not overlap; neighbours stay apart, so each is lifted alone.
struct run {
    uintptr_t start;
    uintptr_t end;
    uintptr_t download_bytes; // of the download whose reads are followed piece by piece
    struct path_history *history;
    unsigned char watch;
    bool suspended;
};

static struct spin_lock lock;
static THREAD_LOCAL bool holds_lock;
static struct run runs[MAX_RUNS];
static size_t run_count;
static atomic_uintptr_t lowest_address;
static atomic_uintptr_t highest_address;
static atomic_uint_fast64_t lift_count;
static atomic_uint table_version; // odd while runs change places

void guard_lock(void)
{
    holds_lock = true;
    spin_lock(&lock);
}

static void publish_bounds(void)
{
    lowest_address = run_count > 0 ? runs[0].start : 0;
    highest_address = run_count > 0 ? runs[run_count - 1].end : 0;
}

void guard_unlock(void)
{
    publish_bounds();
    spin_unlock(&lock);
    holds_lock = false;
}

RACES_BY_DESIGN bool guard_is_busy(void)
{
    return holds_lock;
}

uint64_t guard_lift_count(void)
{
    return lift_count;
}

RACES_BY_DESIGN bool guard_may_overlap(uintptr_t address, uintptr_t bytes)
{
    return bytes > 0 && address < highest_address &&
           (address >= lowest_address || lowest_address - address < bytes);
}

static struct page_range pages_of(uintptr_t address, uintptr_t bytes)
{
    uintptr_t last_page = page_floor(UINTPTR_MAX);
    bool overflows = address >= last_page || bytes > last_page - address;
    return (struct page_range){page_floor(address), overflows ? last_page : page_ceiling(address + bytes)};
}

static enum protection protection_of(const struct run *run)
{
    if (run->suspended || run->watch == 0)
        return PROTECTION_OPEN;
    return run->watch & WATCH_ANY ? PROTECTION_CLOSED : PROTECTION_READ_ONLY;
}

RACES_BY_DESIGN static size_t first_run_ending_after(uintptr_t address)
{
    size_t low = 0;
    size_t high = run_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (runs[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

RACES_BY_DESIGN bool guard_overlaps(uintptr_t address, uintptr_t bytes)
{
    while (guard_may_overlap(address, bytes)) {
        unsigned version = table_version;
        size_t index = first_run_ending_after(address);
        uintptr_t start = index < run_count ? runs[index].start : UINTPTR_MAX;
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 == 0 && version == table_version)
            return start <= address || start - address < bytes;
        if (holds_lock)
            break;
        DIRECT_CALL(sched_yield, 0);
    }
    return false;
}

RACES_BY_DESIGN void guard_force_open(uintptr_t address, uintptr_t bytes)
{
    unsigned version = table_version;
    for (size_t i = first_run_ending_after(address); i < run_count; i++) {
        struct run run = runs[i];
        atomic_thread_fence(memory_order_acquire);
        if (version % 2 != 0 || version != table_version ||
            (run.start > address && run.start - address >= bytes))
            return;
        protection_set(run.start, run.end, PROTECTION_OPEN);
    }
}

static bool insert_run(size_t index, struct run run)
{
    if (run_count == MAX_RUNS)
        return false;
    table_version++;
    memmove(&runs[index + 1], &runs[index], (run_count - index) * sizeof run);
    runs[index] = run;
    run_count++;
    table_version++;
    return true;
}

static void remove_run(size_t index)
{
    table_version++;
    run_count--;
    memmove(&runs[index], &runs[index + 1], (run_count - index) * sizeof runs[0]);
    table_version++;
}

// When the table is full the run stays whole, and the caller works on more pages than it asked for.
static void split_at(uintptr_t address)
{
    size_t index = first_run_ending_after(address);
    if (index == run_count || runs[index].start >= address || !insert_run(index, runs[index]))
        return;
    runs[index].end = address;
    runs[index + 1].start = address;
}

// Returns the first run that overlaps the pages, or follows them.
static size_t isolate(struct page_range pages)
{
    split_at(pages.start);
    split_at(pages.end);
    return first_run_ending_after(pages.start);
}

// Gives every page a run. Returns false if the table is full.
static bool fill_gaps(struct page_range pages)
{
    size_t index = isolate(pages);
    for (uintptr_t address = pages.start; address < pages.end; address = runs[index++].end) {
        uintptr_t next = index < run_count && runs[index].start < pages.end ? runs[index].start : pages.end;
        if (next > address && !insert_run(index, (struct run){.start = address, .end = next}))
            return false;
    }
    return true;
}

// Joins the pieces that earlier lifts left inside the pages, and drops runs that guard nothing.
static void tidy(struct page_range pages)
{
    size_t index = first_run_ending_after(pages.start);
    while (index < run_count && runs[index].start < pages.end) {
        struct run *run = &runs[index];
        bool joins = index > 0 && run->start > pages.start && run->end <= pages.end &&
                     run[-1].end == run->start && run[-1].watch == run->watch && !run[-1].suspended;
        if (joins)
            run[-1].end = run->end;
        if (joins || run->watch == 0)
            remove_run(index);
        else
            index++;
    }
}

static bool strengthen(struct run *run, enum guard_watch watch)
{
    struct run stronger = *run;
    stronger.watch |= watch;
    stronger.suspended = false;
    bool changes = protection_of(&stronger) != protection_of(run);
    if (changes && !protection_set(run->start, run->end, protection_of(&stronger))) {
        protection_set(run->start, run->end, protection_of(run));
        return false;
    }
    *run = stronger;
    return true;
}

bool guard_arm(struct page_range pages, enum guard_watch watch, struct path_history *history)
{
    guard_lock();
    bool complete = fill_gaps(pages);
    publish_bounds(); // another thread may fault, or start a system call, from here on
    complete =
        complete && !io_ranges_overlap(pages.start, pages.end) && !messages_overlap(pages.start, pages.end);
    for (size_t i = first_run_ending_after(pages.start); i < run_count && runs[i].start < pages.end; i++) {
        complete = complete && strengthen(&runs[i], watch);
        runs[i].history = history;
        runs[i].download_bytes = pages.end - pages.start;
    }
    if (history) {
        history->guarded_bytes = pages.end - pages.start;
        history->unread_bytes = pages.end - pages.start;
    }
    tidy(pages);
    guard_unlock();
    return complete;
}

static bool stops(const struct run *run, bool is_write)
{
    return is_write || run->watch & WATCH_ANY;
}

// Opening part of a mapping splits it, which fails at the limit. Opening all runs joins mappings instead.
static struct page_range lift_everything(void)
{
    struct page_range lifted = {runs[0].start, runs[run_count - 1].end};
    for (size_t i = 0; i < run_count; i++)
        protection_set(runs[i].start, runs[i].end, PROTECTION_OPEN);
    run_count = 0;
    return lifted;
}

static struct page_range lift(struct page_range pages, bool is_write)
{
    struct page_range lifted = {0, 0};
    size_t index = isolate(pages);
    while (index < run_count && runs[index].start < pages.end) {
        struct run *run = &runs[index];
        if (stops(run, is_write)) {
            lift_count++;
            run->watch = is_write ? 0 : run->watch & WATCH_WRITES;
            if (!protection_set(run->start, run->end, protection_of(run)))
                return lift_everything();
            lifted.start = lifted.end == 0 ? run->start : lifted.start;
            lifted.end = run->end;
        }
        if (run->watch == 0)
            remove_run(index);
        else
            index++;
    }
    return lifted;
}

// The first read of a download lifts one page and later ones a piece each, until half of it is read.
static struct page_range piece_to_lift(const struct run *run, uintptr_t address, bool is_write)
{
    struct page_range piece = {run->start, run->end};
    struct path_history *history = run->history;
    if (!history)
        return piece;
    uint64_t unread_bytes = history->unread_bytes;
    if (!is_write && unread_bytes > run->download_bytes / 2) {
        uintptr_t bytes = unread_bytes == run->download_bytes ? 1 : run->download_bytes / PIECES_PER_DOWNLOAD;
        piece.start = page_floor(address);
        if (piece.start + bytes < piece.end)
            piece.end = page_ceiling(piece.start + bytes);
    }
    uintptr_t bytes = piece.end - piece.start;
    history->unread_bytes = unread_bytes > bytes ? unread_bytes - bytes : 0;
    return piece;
}

struct page_range guard_lift_at(uintptr_t address, bool is_write)
{
    struct page_range lifted = {0, 0};
    guard_lock();
    size_t index = first_run_ending_after(address);
    if (index < run_count && runs[index].start <= address && stops(&runs[index], is_write))
        lifted = lift(piece_to_lift(&runs[index], address, is_write), is_write);
    guard_unlock();
    return lifted;
}

static bool overlaps(struct page_range pages)
{
    size_t index = first_run_ending_after(pages.start);
    return index < run_count && runs[index].start < pages.end;
}

struct page_range guard_lift_range(uintptr_t address, uintptr_t bytes, bool is_write)
{
    struct page_range pages = pages_of(address, bytes);
    struct page_range lifted = {0, 0};
    guard_lock();
    if (overlaps(pages))
        lifted = lift(pages, is_write);
    guard_unlock();
    return lifted;
}

static bool blocks_driver(const struct run *run, bool is_write)
{
    enum protection protection = protection_of(run);
    return protection == PROTECTION_CLOSED ? !protection_has_keys()
                                           : protection == PROTECTION_READ_ONLY && is_write;
}

void guard_suspend(uintptr_t address, uintptr_t bytes, bool is_write)
{
    if (!guard_may_overlap(address, bytes))
        return;
    struct page_range pages = pages_of(address, bytes);
    guard_lock();
    for (size_t i = isolate(pages); i < run_count && runs[i].start < pages.end; i++) {
        if (blocks_driver(&runs[i], is_write))
            runs[i].suspended = protection_set(runs[i].start, runs[i].end, PROTECTION_OPEN);
    }
    guard_unlock();
}

void guard_resume(uintptr_t address, uintptr_t bytes)
{
    if (!guard_may_overlap(address, bytes))
        return;
    struct page_range pages = pages_of(address, bytes);
    guard_lock();
    for (size_t i = first_run_ending_after(pages.start); i < run_count && runs[i].start < pages.end; i++) {
        if (runs[i].suspended)
            strengthen(&runs[i], runs[i].watch);
    }
    guard_unlock();
}

struct page_range guard_first_readable(uintptr_t start, uintptr_t end)
{
    guard_lock();
    for (size_t i = first_run_ending_after(start); i < run_count && runs[i].start < end; i++) {
        if (protection_of(&runs[i]) != PROTECTION_CLOSED)
            continue;
        if (runs[i].start > start)
            end = runs[i].start;
        else
            start = runs[i].end;
    }
    guard_unlock();
    return (struct page_range){start, end};
}
