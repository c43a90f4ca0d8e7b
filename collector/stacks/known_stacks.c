#include "collector/stacks/known_stacks.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/spool/collector.h"
#include "inject/next_symbol.h"
#include "spool_format.h"

enum {
    UNWINDINGS_BEFORE_MEMORY = 64, // a thread that makes few calls gets none
    SIGHTINGS_BEFORE_LEARNING = 8,
    STACK_SLOTS = 4096,
    PROBES = 4,
    FOLLOWER_SETS = 2048,
    FOLLOWERS_IN_A_SET = 4,
    POOLED_FRAMES = 1 << 16,
    POOLED_LANDMARKS = 1 << 17,
    MOST_LANDMARKS = 4 * SPOOL_MAX_FRAMES,
    MOST_STACK_WORDS = 32 << 10,
    FILTER_SLOTS = 1021,
};

// A word of the stack that holds one of its return addresses, or points to where a frame begins.
struct landmark {
    const uint64_t *place;
    uint64_t value;
};

struct known_stack {
    uint64_t key; // of its start and its frames
    const uint64_t *start;
    struct recalled_stack recalled;
    struct landmark *landmarks;
    uint16_t landmark_count; // 0 while it cannot be recognized
    uint16_t sightings;
};

struct stack_memory {
    struct {
        uint64_t epoch;
        size_t frame_count;
        size_t landmark_count;
        uint16_t last_stack;
        // The stacks that came after a given one and had a given start, the latest first.
        uint16_t followers[FOLLOWER_SETS][FOLLOWERS_IN_A_SET];
        struct known_stack stacks[STACK_SLOTS];
    } index;
    uint64_t frames[POOLED_FRAMES];
    struct landmark landmarks[POOLED_LANDMARKS];
    uint64_t copy[MOST_STACK_WORDS];
};

static THREAD_LOCAL struct stack_memory *memory;
static THREAD_LOCAL unsigned unwindings;
static pthread_key_t exit_key;

static void end_thread(void *mapping)
{
    memory = NULL;
    NEXT(munmap)(mapping, sizeof *memory);
}

__attribute__((constructor)) static void create_exit_key(void)
{
    pthread_key_create(&exit_key, end_thread);
}

static bool has_memory(void)
{
    if (memory || ++unwindings != UNWINDINGS_BEFORE_MEMORY)
        return memory != NULL;
    void *mapping = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    memory = mapping;
    pthread_setspecific(exit_key, mapping);
    return true;
}

static uint16_t *followers_at(const uint64_t *start)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uintptr_t)start * STACK_SLOTS + memory->index.last_stack) * golden_ratio;
    return memory->index.followers[(hash >> 40) % FOLLOWER_SETS];
}

// A leftover that passed for a landmark may lie in a buffer that another thread fills.
RACES_BY_DESIGN static bool is_in_place(const struct landmark *landmark)
{
    return *(const volatile uint64_t *)landmark->place == landmark->value;
}

static bool is_current(const struct known_stack *stack, const uint64_t *start)
{
    if (stack->start != start || stack->landmark_count == 0)
        return false;
    for (size_t i = 0; i < stack->landmark_count; i++) {
        if (!is_in_place(&stack->landmarks[i]))
            return false;
    }
    return true;
}

struct recalled_stack *known_stacks_recall(struct stack_start start)
{
    if (!memory || memory->index.epoch != start.epoch)
        return NULL;
    const uint16_t *followers = followers_at(start.frame);
    for (size_t i = 0; i < FOLLOWERS_IN_A_SET; i++) {
        struct known_stack *stack = &memory->index.stacks[followers[i]];
        if (is_current(stack, start.frame)) {
            memory->index.last_stack = followers[i];
            return &stack->recalled;
        }
    }
    return NULL;
}

// Copies the stack up to its outer end, and returns the number of words. glibc keeps a thread's descriptor
// there, and Linux the first thread's random bytes. A stack that has neither near, such as a coroutine's,
// gives 0. The system call reads past watchpoints, and fails where a read would crash.
static size_t copy_stack(const uint64_t *start)
{
    uintptr_t bytes = (uintptr_t)pthread_self() - (uintptr_t)start;
    if (bytes > sizeof memory->copy)
        bytes = getauxval(AT_RANDOM) - (uintptr_t)start;
    struct iovec ours = {memory->copy, bytes};
    struct iovec theirs = {(void *)start, bytes};
    if (bytes > sizeof memory->copy || process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) != (ssize_t)bytes)
        return 0;
    return bytes / sizeof *start;
}

static bool is_return_address(const struct known_stack *stack, const bool *filter, uint64_t word)
{
    for (size_t i = 0; filter[word % FILTER_SLOTS] && i < stack->recalled.frame_count; i++) {
        if (stack->recalled.frames[i] == word)
            return true;
    }
    return false;
}

// Which copy of a return address the unwinder read is not known, so all are taken. A frame pointer leads to
// the word before a return address, and tells apart frames whose size varies.
static void find_landmarks(struct known_stack *stack)
{
    bool filter[FILTER_SLOTS] = {0};
    for (size_t i = 0; i < stack->recalled.frame_count; i++)
        filter[stack->recalled.frames[i] % FILTER_SLOTS] = true;
    size_t words = copy_stack(stack->start);
    for (size_t i = 0; i < words; i++) {
        uint64_t word = memory->copy[i];
        size_t after_target = (word - (uintptr_t)stack->start) / sizeof word + 1;
        if (!is_return_address(stack, filter, after_target < words ? memory->copy[after_target] : word))
            continue;
        if (stack->landmark_count == MOST_LANDMARKS) {
            stack->landmark_count = 0;
            return;
        }
        stack->landmarks[stack->landmark_count++] = (struct landmark){stack->start + i, word};
    }
}

// Each frame from the caller's on needs its landmark. A signed return address, for one, has none.
static void require_all_frames(struct known_stack *stack, uint64_t caller)
{
    size_t frame = 0;
    while (frame < stack->recalled.frame_count && stack->recalled.frames[frame] != caller)
        frame++;
    bool has_caller = frame < stack->recalled.frame_count;
    for (size_t i = 0; i < stack->landmark_count && frame < stack->recalled.frame_count; i++)
        frame += stack->landmarks[i].value == stack->recalled.frames[frame];
    if (!has_caller || frame < stack->recalled.frame_count)
        stack->landmark_count = 0;
}

static void learn(struct known_stack *stack, const uint64_t *frames, size_t count)
{
    uint64_t *kept_frames = &memory->frames[memory->index.frame_count];
    memcpy(kept_frames, frames, count * sizeof *frames);
    stack->recalled = (struct recalled_stack){kept_frames, count};
    stack->landmarks = &memory->landmarks[memory->index.landmark_count];
    find_landmarks(stack);
    memory->index.frame_count += count;
    memory->index.landmark_count += stack->landmark_count;
}

// A word that has changed while the stack has not was a leftover of an earlier call.
static void drop_leftovers(struct known_stack *stack)
{
    uint16_t kept = 0;
    for (size_t i = 0; i < stack->landmark_count; i++) {
        if (is_in_place(&stack->landmarks[i]))
            stack->landmarks[kept++] = stack->landmarks[i];
    }
    stack->landmark_count = kept;
}

// A new stack takes the slot that was seen least.
static struct known_stack *slot_for(uint64_t key, const uint64_t *start)
{
    struct known_stack *rarest = &memory->index.stacks[key % STACK_SLOTS];
    for (size_t probe = 0; probe < PROBES; probe++) {
        struct known_stack *stack = &memory->index.stacks[(key + probe) % STACK_SLOTS];
        if (stack->key == key)
            return stack;
        if (stack->sightings < rarest->sightings)
            rarest = stack;
    }
    *rarest = (struct known_stack){.key = key, .start = start};
    return rarest;
}

static void add_follower(const struct known_stack *stack)
{
    uint16_t slot = (uint16_t)(stack - memory->index.stacks);
    uint16_t *followers = followers_at(stack->start);
    if (stack->landmark_count > 0 && followers[0] != slot) {
        memmove(followers + 1, followers, (FOLLOWERS_IN_A_SET - 1) * sizeof *followers);
        followers[0] = slot;
    }
    memory->index.last_stack = slot;
}

void known_stacks_note(struct stack_start start, const uint64_t *frames, size_t count)
{
    if (!has_memory())
        return;
    if (memory->index.epoch != start.epoch || memory->index.frame_count + count > POOLED_FRAMES ||
        memory->index.landmark_count + MOST_LANDMARKS > POOLED_LANDMARKS) {
        memset(&memory->index, 0, sizeof memory->index);
        memory->index.epoch = start.epoch;
    }
    uint64_t key = XXH3_64bits_withSeed(frames, count * sizeof *frames, (uintptr_t)start.frame);
    struct known_stack *stack = slot_for(key, start.frame);
    if (stack->sightings == SIGHTINGS_BEFORE_LEARNING)
        drop_leftovers(stack);
    else if (++stack->sightings == SIGHTINGS_BEFORE_LEARNING)
        learn(stack, frames, count);
    require_all_frames(stack, start.caller);
    add_follower(stack);
}
