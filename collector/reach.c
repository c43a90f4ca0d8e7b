#include "collector/reach.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collector/allocations.h"
#include "collector/kernel_layout.h"

// A buffer that holds pointers has some near its start, so a scan ends after this many bytes without one.
enum {
    SCAN_WINDOW_BYTES = 8192
};

// Recursive, as guarding one allocation can find the address of another in it.
static pthread_mutex_t exposed_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static uintptr_t *exposed;
static size_t exposed_count;
static size_t exposed_capacity;
static atomic_uint_fast64_t exposure_count;
static atomic_uint_fast64_t changes_when_guarded;

static bool could_be_address(uint64_t word)
{
    const uint64_t lowest = 1 << 16;
    const uint64_t highest = 1ULL << 56;
    return word >= lowest && word < highest;
}

static bool make_room_to_expose(void)
{
    if (exposed_count < exposed_capacity)
        return true;
    size_t capacity = 2 * exposed_capacity + 16;
    uintptr_t *larger = reallocarray(exposed, capacity, sizeof *exposed);
    if (larger) {
        exposed = larger;
        exposed_capacity = capacity;
    }
    return larger != NULL;
}

static void expose(struct call *call, const struct allocation *allocation)
{
    if (!allocation_is_host_visible(allocation) || allocation->marks & MARK_EXPOSED)
        return;
    pthread_mutex_lock(&exposed_lock);
    if (!make_room_to_expose()) {
        spool_count_loss(&call->thread->spool);
    } else if (address_map_mark(allocation->start, MARK_EXPOSED)) {
        exposed[exposed_count++] = allocation->start;
        exposure_count++;
    }
    pthread_mutex_unlock(&exposed_lock);
}

static void publish(struct call *call, const struct allocation *allocation)
{
    if (allocation->marks & MARK_PUBLISHED || !address_map_mark(allocation->start, MARK_PUBLISHED))
        return;
    if (call->touch_count == SPOOL_MAX_TOUCHES)
        thread_write_note(PROCESS_PUBLISHES_ALL, "");
    call_add_touch(call, (struct spool_touch){.address = allocation->start, .flags = TOUCH_PUBLISHED});
    expose(call, allocation);
}

void reach_publish(struct call *call)
{
    struct allocation allocation;
    bool found = call->touch_count > 0 && address_map_find(call->event->touches[0].address, &allocation);
    call->touch_count = 0;
    if (found)
        publish(call, &allocation);
}

void reach_scan(struct call *call, uintptr_t address, uintptr_t bytes)
{
    struct allocation lowest;
    if (!address_map_next(0, &lowest))
        return;
    uintptr_t limit = SCAN_WINDOW_BYTES;
    for (uintptr_t offset = 0; offset + sizeof(uint64_t) <= bytes && offset < limit;
         offset += sizeof(uint64_t)) {
        uint64_t word;
        struct allocation allocation;
        memcpy(&word, (const void *)(address + offset), sizeof word);
        if (word >= lowest.start && could_be_address(word) && address_map_find(word, &allocation)) {
            publish(call, &allocation);
            limit = offset + SCAN_WINDOW_BYTES;
        }
    }
}

static bool is_ordinary_host_memory(uint64_t word)
{
    static THREAD_LOCAL uint64_t last_miss;
    const uint64_t least_mapped_address = 1ULL << 40; // below it, counts and sizes would pass for addresses
    char byte;
    struct iovec ours = {&byte, 1};
    struct iovec theirs = {(void *)word, 1};
    if (!collector.gpu_reaches_pageable_memory || word < least_mapped_address || word == last_miss)
        return false;
    if (process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) == 1)
        return true;
    last_miss = word;
    return false;
}

static void add_reached(struct call *call, uintptr_t address, unsigned flags)
{
    for (size_t i = 0; i < call->touch_count; i++) {
        if (call->event->touches[i].address == address)
            return;
    }
    call_add_touch(call, (struct spool_touch){.address = address,
                                              .flags = TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE | flags});
}

// A pointer just past an allocation's end leads into it too.
static void read_argument(struct call *call, const unsigned char *argument, size_t bytes)
{
    for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes; offset += sizeof(uint64_t)) {
        uint64_t word;
        struct allocation allocation;
        memcpy(&word, argument + offset, sizeof word);
        if (!could_be_address(word))
            continue;
        if (address_map_find(word, &allocation) || address_map_find(word - 1, &allocation)) {
            add_reached(call, allocation.start, 0);
            expose(call, &allocation);
        } else if (bytes == sizeof word && is_ordinary_host_memory(word)) {
            add_reached(call, word, TOUCH_PAGEABLE);
        }
    }
}

static void read_packed_arguments(struct call *call)
{
    const unsigned char *buffer = NULL;
    size_t bytes = 0;
    for (void **option = call->extra; option[0] != CU_LAUNCH_PARAM_END; option += 2) {
        if (option[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = option[1];
        else if (option[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            bytes = *(const size_t *)option[1];
    }
    if (buffer)
        read_argument(call, buffer, bytes);
}

void reach_read_arguments(struct call *call)
{
    if (!call->arguments) {
        if (call->extra)
            read_packed_arguments(call);
        return;
    }
    const struct kernel_layout *layout = kernel_layout_of(call->kernel);
    if (!layout || !layout->is_known) {
        call->event->flags |= EVENT_REACHES_ALL;
        return;
    }
    for (size_t i = 0; i < layout->count; i++)
        read_argument(call, call->arguments[i], layout->bytes[i]);
}

// The host may have stored pointers in the pages that are open, which are the ones that it has touched.
static void guard_one(struct call *call, const struct allocation *allocation)
{
    uintptr_t bytes = allocation->end - allocation->start;
    if (allocation->kind != MEMORY_MANAGED || allocation->guardable.end != 0)
        reach_scan(call, allocation->start, guard_readable_bytes(allocation->start, bytes));
    if (allocation_guard(allocation, allocation->start, bytes, WATCH_ANY, NULL) == TOUCH_WATCHED)
        return;
    if (call->touch_count == SPOOL_MAX_TOUCHES)
        spool_count_loss(&call->thread->spool);
    else if (address_map_mark(allocation->start, MARK_UNWATCHED))
        call_add_touch(call, (struct spool_touch){.address = allocation->start, .flags = TOUCH_UNCERTAIN});
}

static void expose_all(struct call *call)
{
    struct allocation allocation = {0};
    while (address_map_next(allocation.end, &allocation))
        expose(call, &allocation);
}

void reach_guard_exposed(struct call *call)
{
    if (call->event->flags & EVENT_REACHES_ALL)
        expose_all(call);
    uint64_t lifts = guard_lift_count();
    if (exposure_count == 0 || changes_when_guarded == lifts + exposure_count)
        return;
    pthread_mutex_lock(&exposed_lock);
    for (size_t i = 0; i < exposed_count;) {
        struct allocation allocation;
        if (address_map_find(exposed[i], &allocation) && allocation.marks & MARK_EXPOSED) {
            guard_one(call, &allocation);
            i++;
        } else {
            exposed[i] = exposed[--exposed_count];
        }
    }
    changes_when_guarded = lifts + exposure_count;
    pthread_mutex_unlock(&exposed_lock);
}
