#include "collector/stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/loaded_modules.h"
#include "collector/python_stack.h"

enum {
    MAX_SCRIPT_FRAMES = 32
};

static int (*unwind)(void **frames, int capacity) = backtrace;
static atomic_uint_fast64_t address_epoch;

// libunwind stays out of the global scope: its _Unwind_RaiseException would take over C++ exceptions.
bool stack_init(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, "unw_backtrace") : NULL;
    if (function)
        unwind = (__typeof__(unwind))function;
    void *frame;
    unwind(&frame, 1); // either unwinder sets itself up on first use, which must not be in a fault handler
    python_stack_init();
    return function != NULL;
}

void stack_forget_addresses(void)
{
    atomic_fetch_add(&address_epoch, 1);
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

uint64_t stack_capture(struct thread_state *thread)
{
    uint64_t frames[SPOOL_MAX_FRAMES];
    return intern(thread, frames, unwind_into(frames), false);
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
