#include "collector/evidence/reach.h"

#include <pthread.h>

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collector/evidence/allocations.h"
#include "collector/evidence/kernel_layout.h"
#include "collector/evidence/pointers.h"
#include "collector/guard/guard_policy.h"
#include "collector/guard/protection.h"
#include "collector/spool/thread_state.h"

// A large buffer that holds pointers has some near one of its ends, so a scan stops after a window without
// one.
enum {
    SCAN_WINDOW_BYTES = 8 << 10,
    WHOLLY_SCANNED_BYTES = 32 << 10,
    MOST_PARAMETER_BYTES = 1 << 10, // more than this is data, in which a stray address is only a number
    MAX_EXPOSED = 1024,             // a launch may have to visit each of them
};

// Recursive, as guarding one allocation can find the address of another in it.
static pthread_mutex_t exposed_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static uintptr_t exposed[MAX_EXPOSED];
static size_t exposed_count;

static atomic_uint_fast64_t exposure_count;
static atomic_uint_fast64_t changes_when_scanned;
static atomic_uint_fast64_t changes_when_guarded;

static void give_up_watching(struct call *call, const struct allocation *allocation)
{
    if (!collector.is_in_window)
        return;
    if (call->touch_count == SPOOL_MAX_TOUCHES)
        spool_count_losses(1);
    else if (address_map_mark(allocation->start, MARK_UNWATCHED))
        call_add_touch(call, (struct spool_touch){.address = allocation->start, .flags = TOUCH_UNCERTAIN});
}

// Those that do not fit are never searched for addresses either.
static void overflow(struct call *call, const struct allocation *allocation)
{
    static atomic_bool is_noted;
    if (!atomic_exchange(&is_noted, true))
        thread_write_note(PROCESS_PUBLISHES_ALL, "kernels were given more than 1,024 pinned or managed "
                                                 "buffers at once, and the others were not watched");
    give_up_watching(call, allocation);
}

static void expose(struct call *call, const struct allocation *allocation)
{
    if (!allocation_is_host_visible(allocation) || allocation->marks & (MARK_EXPOSED | MARK_UNWATCHED))
        return;
    pthread_mutex_lock(&exposed_lock);
    if (exposed_count == MAX_EXPOSED) {
        overflow(call, allocation);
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

// Among thousands of random words, some would pass for a tagged pointer to somewhere in a large allocation.
static bool is_likely_chance(uint64_t word, const struct pointer_targets *targets)
{
    const unsigned tag_bits = 64 - ADDRESS_BITS;
    bool is_tagged = word >> ADDRESS_BITS != 0 && !targets->is_certain;
    return is_tagged && word << tag_bits != targets->allocations[0].start << tag_bits;
}

// Returns whether it leads to any allocation.
static bool read_stored_word(struct call *call, uint64_t word, bool is_in_parameters)
{
    struct pointer_targets targets;
    pointer_find_targets(word, false, &targets);
    if (is_likely_chance(word, &targets))
        return false;
    for (size_t i = 0; i < targets.count; i++)
        publish(call, &targets.allocations[i]);
    if (targets.is_inner)
        call->event->flags |= EVENT_INNER_POINTER;
    if (targets.is_stray && is_in_parameters)
        call->event->flags |= EVENT_STRAY_POINTER;
    return targets.count > 0;
}

// Looks at words that start at any byte. Returns whether it got to the end.
RACES_BY_DESIGN static bool scan_while_fruitful(struct call *call, uintptr_t start, uintptr_t end,
                                                uintptr_t window)
{
    uintptr_t last = end - sizeof(uint64_t);
    uintptr_t limit = start + window <= last ? start + window : last + 1;
    for (uintptr_t address = start; (address = pointers_find_candidate(start, address, limit)) < limit;
         address++) {
        if (read_stored_word(call, word_at(address), end - start <= MOST_PARAMETER_BYTES))
            limit = address + window <= last ? address + window : last + 1;
    }
    return limit > last;
}

void reach_scan(struct call *call, uintptr_t address, uintptr_t bytes)
{
    uintptr_t end = address + bytes;
    uintptr_t window = bytes <= WHOLLY_SCANNED_BYTES ? bytes : SCAN_WINDOW_BYTES;
    if (bytes >= sizeof(uint64_t) && !scan_while_fruitful(call, address, end, window))
        scan_while_fruitful(call, end - window - bytes % sizeof(uint64_t), end, window + sizeof(uint64_t));
}

static bool is_ordinary_host_memory(uint64_t word)
{
    static THREAD_LOCAL uint64_t last_miss;
    const uint64_t least_mapped_address = 1ULL << 40; // below it, counts and sizes would pass for addresses
    const uint64_t address_limit = 1ULL << 56;
    char byte;
    struct iovec ours = {&byte, 1};
    struct iovec theirs = {(void *)word, 1};
    if (!collector.gpu_reaches_pageable_memory || word < least_mapped_address || word >= address_limit ||
        word == last_miss)
        return false;
    if (process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) == 1)
        return true;
    last_miss = word;
    return false;
}

static void add_reached(struct call *call, uintptr_t address, unsigned flags)
{
    for (size_t i = 0; i < call->touch_count; i++) {
        struct spool_touch *touch = &call->event->touches[i];
        if (touch->address != address)
            continue;
        if (!(flags & TOUCH_GUESSED))
            touch->flags &= ~(unsigned)TOUCH_GUESSED;
        return;
    }
    call_add_touch(call, (struct spool_touch){.address = address,
                                              .flags = TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE | flags});
}

static void reach_targets(struct call *call, const struct pointer_targets *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        add_reached(call, targets->allocations[i].start, i == 0 && targets->is_certain ? 0 : TOUCH_GUESSED);
        expose(call, &targets->allocations[i]);
    }
    if (targets->is_inner)
        call->event->flags |= EVENT_INNER_POINTER;
    if (targets->is_stray)
        call->event->flags |= EVENT_STRAY_POINTER;
}

// An address may lie in the upper bytes of an argument's last word, above a tag.
static void read_shifted_addresses(struct call *call, uint64_t last_word)
{
    for (unsigned shift = 8; shift <= 64 - ADDRESS_BITS; shift += 8) {
        struct pointer_targets targets;
        if (!may_be_pointer(last_word >> shift, false))
            continue;
        pointer_find_tagged_targets(last_word >> shift, &targets);
        reach_targets(call, &targets);
    }
}

// A stray address that is a whole argument is meant as one, so the kernel may reach anything.
static void read_word_argument(struct call *call, uint64_t word)
{
    struct pointer_targets targets = {0};
    if (may_be_pointer(word, true))
        pointer_find_targets(word, false, &targets);
    reach_targets(call, &targets);
    if (targets.is_certain)
        return;
    read_shifted_addresses(call, word);
    if (is_ordinary_host_memory(word)) {
        add_reached(call, word, TOUCH_PAGEABLE);
        guard_policy_note_direct_access();
    } else if (targets.is_stray) {
        call->event->flags |= EVENT_REACHES_ALL;
    }
}

// A struct may be packed, and may hold the end of a buffer alone, as a reverse iterator does. Its padding and
// unused members hold what was on the stack, so here stray addresses are common, and prove less.
static void read_struct_argument(struct call *call, uintptr_t start, size_t bytes)
{
    uintptr_t limit = start + bytes - sizeof(uint64_t) + 1;
    for (uintptr_t address = start; (address = pointers_find_candidate(start, address, limit)) < limit;
         address++) {
        struct pointer_targets targets;
        pointer_find_targets(word_at(address), true, &targets);
        reach_targets(call, &targets);
    }
    read_shifted_addresses(call, word_at(limit - 1));
}

static void read_argument(struct call *call, const unsigned char *argument, size_t bytes)
{
    if (bytes == sizeof(uint64_t))
        read_word_argument(call, word_at((uintptr_t)argument));
    else if (bytes > sizeof(uint64_t))
        read_struct_argument(call, (uintptr_t)argument, bytes);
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

static void scan_through_guards(struct call *call, const struct allocation *allocation)
{
    uintptr_t bytes = allocation->end - allocation->start;
    guard_suspend(allocation->start, bytes, false);
    protection_let_pass(true);
    reach_scan(call, allocation->start, bytes);
    protection_let_pass(false);
    guard_resume(allocation->start, bytes);
}

// After the first scan, new pointers can only be in the pages that are open: the host has touched those.
static void scan_one(struct call *call, const struct allocation *allocation)
{
    if (allocation->kind == MEMORY_MANAGED && allocation->guardable.end == 0)
        return;
    if (!(allocation->marks & MARK_SCANNED) && address_map_mark(allocation->start, MARK_SCANNED)) {
        scan_through_guards(call, allocation);
        return;
    }
    for (struct page_range open = guard_first_readable(allocation->start, allocation->end);
         open.start < open.end; open = guard_first_readable(open.end, allocation->end))
        reach_scan(call, open.start, open.end - open.start);
}

static void guard_one(struct call *call, const struct allocation *allocation)
{
    uintptr_t bytes = allocation->end - allocation->start;
    if (allocation_guard(allocation, allocation->start, bytes, WATCH_ANY, NULL) != TOUCH_WATCHED)
        give_up_watching(call, allocation);
}

static void expose_all(struct call *call)
{
    struct allocation allocation = {0};
    while (address_map_next(allocation.end, &allocation))
        expose(call, &allocation);
}

// Does nothing unless a guard was lifted or an allocation exposed since the last such visit.
static void visit_exposed(struct call *call, void (*visit)(struct call *, const struct allocation *),
                          atomic_uint_fast64_t *changes_when_visited)
{
    uint64_t lifts = guard_lift_count();
    if (exposure_count == 0 || *changes_when_visited == lifts + exposure_count)
        return;
    pthread_mutex_lock(&exposed_lock);
    for (size_t i = 0; i < exposed_count;) {
        struct allocation allocation;
        if (address_map_find(exposed[i], &allocation) && allocation.marks & MARK_EXPOSED) {
            visit(call, &allocation);
            i++;
        } else {
            exposed[i] = exposed[--exposed_count];
        }
    }
    *changes_when_visited = lifts + exposure_count;
    pthread_mutex_unlock(&exposed_lock);
}

void reach_scan_exposed(struct call *call)
{
    visit_exposed(call, scan_one, &changes_when_scanned);
}

void reach_guard_exposed(struct call *call)
{
    if (call->event->flags & EVENT_REACHES_ALL)
        expose_all(call);
    reach_scan_exposed(call);
    if (collector.is_in_window)
        visit_exposed(call, guard_one, &changes_when_guarded);
}
