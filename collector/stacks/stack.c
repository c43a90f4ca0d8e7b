#include "collector/stacks/stack.h"

#include <execinfo.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/stacks/known_stacks.h"
#include "collector/stacks/loaded_modules.h"
#include "collector/stacks/python_stack.h"
#include "inject/own_folder.h"
#include "unwinder_library.h"

enum {
    MAX_SCRIPT_FRAMES = 32,
    PLACE_SLOTS = 2048,
    PLACE_BYTES = 16 << 10,
};

typedef int (*unwinder)(void **frames, int capacity);

static _Atomic(unwinder) unwind = backtrace;
static atomic_uint_fast64_t address_epoch;
static atomic_uintptr_t
    unwound_places[PLACE_SLOTS]; // an address for each stretch of code that was on a stack
static atomic_size_t place_count;

struct anchor {
    uint64_t frames[SPOOL_MAX_FRAMES];
    size_t count;
};

static THREAD_LOCAL const struct anchor *anchor;

bool stack_init(void)
{
    char folder[PATH_MAX];
    own_folder_find(folder);
    void *function = unwinder_load(folder);
    if (function)
        unwind = (unwinder)function;
    void *frame;
    unwind(&frame, 1); // either unwinder sets itself up on first use, which must not be in a fault handler
    python_stack_init();
    return function != NULL;
}

static void remember_place(uintptr_t address)
{
    for (size_t probe = 0; probe < PLACE_SLOTS && place_count < PLACE_SLOTS; probe++) {
        uintptr_t held = 0;
        atomic_uintptr_t *slot = &unwound_places[(address / PLACE_BYTES + probe) % PLACE_SLOTS];
        bool is_taken = atomic_compare_exchange_strong(slot, &held, address);
        place_count += is_taken;
        if (is_taken || held / PLACE_BYTES == address / PLACE_BYTES)
            return;
    }
}

// libunwind remembers the shape of each frame by its address, and cannot be made to forget. With other code
// there it would follow wrong pointers, so the C library's slower unwinder takes over.
void stack_forget_addresses(void)
{
    atomic_fetch_add(&address_epoch, 1);
    size_t places = place_count;
    if (unwind == backtrace ||
        (places < PLACE_SLOTS && loaded_modules_count_inside(unwound_places, PLACE_SLOTS) >= places))
        return;
    void *frame;
    backtrace(&frame, 1);
    unwind = backtrace;
}

static void define(struct thread_state *thread, const struct spool_stack *stack, const uint64_t *frames,
                   size_t count)
{
    size_t bytes = sizeof *stack + count * sizeof *frames;
    struct spool_stack *record = spool_reserve(&thread->spool, bytes);
    if (!record)
        return;
    *record = *stack;
    memcpy(record->frames, frames, count * sizeof *frames);
    spool_commit(&thread->spool, record, SPOOL_STACK, bytes);
}

// `frames` has room for the script frames after the native ones.
static uint64_t intern(struct thread_state *thread, uint64_t *frames, size_t native_count, bool at_fault)
{
    size_t count = native_count + python_stack_capture(thread, frames + native_count, MAX_SCRIPT_FRAMES);
    uint64_t key =
        XXH3_64bits_withSeed(frames, count * sizeof *frames, atomic_load(&address_epoch)) | 1ULL << 63;
    if (thread_key_is_new(thread, key)) {
        loaded_modules_update(thread);
        for (size_t i = 0; i < native_count; i++)
            remember_place(frames[i]);
        struct spool_stack stack = {
            .key = key,
            .time_ns = clock_now_ns(),
            .native_count = (uint32_t)native_count,
            .starts_at_fault = at_fault,
        };
        define(thread, &stack, frames, count);
    }
    return key;
}

static size_t unwind_into(uint64_t *frames)
{
    void *addresses[SPOOL_MAX_FRAMES - MAX_SCRIPT_FRAMES];
    int count = unwind(addresses, COUNT_OF(addresses));
    for (int i = 0; i < count; i++)
        frames[i] = (uintptr_t)addresses[i];
    return count > 0 ? (size_t)count : 0;
}

static size_t complete_from_anchor(uint64_t *frames, size_t count)
{
    if (!anchor || anchor->count == 0 ||
        (count > 0 && frames[count - 1] == anchor->frames[anchor->count - 1]))
        return count;
    for (size_t i = 0; i < anchor->count && count < SPOOL_MAX_FRAMES - MAX_SCRIPT_FRAMES; i++)
        frames[count++] = anchor->frames[i];
    return count;
}

__attribute__((noinline)) static uint64_t capture(struct thread_state *thread, struct stack_start start)
{
    uint64_t frames[SPOOL_MAX_FRAMES];
    struct recalled_stack *known = known_stacks_recall(start);
    bool is_whole = known && !anchor && !python_stack_is_possible();
    if (is_whole && known->spool_key != 0)
        return known->spool_key;
    size_t count = known ? known->frame_count : unwind_into(frames);
    if (known)
        memcpy(frames, known->frames, count * sizeof *frames);
    else
        known_stacks_note(start, frames, count);
    uint64_t key = intern(thread, frames, complete_from_anchor(frames, count), false);
    if (is_whole)
        known->spool_key = key;
    return key;
}

// The list of frames has to lie beneath the start, where it cannot pass for a part of the stack.
__attribute__((noinline)) uint64_t stack_capture(struct thread_state *thread)
{
    struct stack_start start = {__builtin_frame_address(0), (uintptr_t)__builtin_return_address(0),
                                address_epoch};
    uint64_t key = capture(thread, start);
    __asm__ volatile(""); // keeps the call from becoming a jump
    return key;
}

int stack_call_anchored(int (*function)(void *), void *argument)
{
    struct anchor here;
    const struct anchor *outer = anchor;
    struct interruption interruption = collector_enter();
    here.count = complete_from_anchor(here.frames, unwind_into(here.frames));
    collector_leave(interruption);
    anchor = &here;
    int result = function(argument);
    anchor = outer;
    return result;
}

uint64_t stack_capture_at_fault(struct thread_state *thread, uintptr_t instruction, bool may_unwind)
{
    uint64_t frames[SPOOL_MAX_FRAMES];
    size_t count = may_unwind ? unwind_into(frames) : 0;
    for (size_t i = 0; i < count; i++) {
        if (frames[i] == instruction)
            return intern(thread, frames + i, count - i, true);
    }
    frames[0] = instruction;
    return intern(thread, frames, 1, true);
}
