// Unwinding takes some 20 µs. So each thread remembers where the return addresses of a stack lay, and knows
// that stack again by comparing those words.
#include "fixer/base/sites.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <unwind.h>

#include "fixer/base/system_symbols.h"
#include "inject/macros.h"

enum {
    MOST_FRAMES = 48,
    LARGEST_FRAME_BYTES = 64 << 20,
    PAGE_MASK = 0xfff,
    BUCKET_COUNT = 31,
    BUCKET_STACKS = 16,
    FREE_UNWINDINGS = 2048,
    CALLS_FOR_AN_UNWINDING = 1024, // after those
};

struct known_stack {
    const uintptr_t *top; // or NULL
    enum run_fix fix;
    struct site *site;
    size_t frame_count;
    struct {
        const uintptr_t *place;
        uintptr_t address;
    } frames[MOST_FRAMES];
};

struct known_stacks {
    uint64_t call_count;
    uint64_t unwinding_count;
    struct bucket {
        size_t added_count;
        struct known_stack stacks[BUCKET_STACKS];
    } buckets[BUCKET_COUNT];
};

static THREAD_LOCAL struct known_stacks *threads_stacks;
static pthread_key_t cleanup_key;
static char executable[NAME_MAX + 1];

static void forget_stacks(void *stacks)
{
    threads_stacks = NULL;
    free(stacks);
}

static void start(void)
{
    pthread_key_create(&cleanup_key, forget_stacks);
    char *path = realpath("/proc/self/exe", NULL);
    strncpy(executable, path ? basename(path) : "", NAME_MAX);
    free(path);
}

static struct known_stacks *stacks_of_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!threads_stacks) {
        pthread_once(&once, start);
        threads_stacks = calloc(1, sizeof *threads_stacks);
        pthread_setspecific(cleanup_key, threads_stacks);
    }
    return threads_stacks;
}

static struct site *site_at(uintptr_t address, enum run_fix fix)
{
    for (struct site *site = plan.sites; site < plan.sites + plan.site_count; site++) {
        struct module_place place;
        if (site->fixes & fix && ((site->offset ^ address) & PAGE_MASK) == 0 &&
            module_place_find(address, &place) && place.offset == site->offset &&
            strcmp(place.name[0] ? place.name : executable, site->module) == 0)
            return site;
    }
    return NULL;
}

struct unwinding {
    struct known_stack *stack;
    const uintptr_t *searched; // the stack below this
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *frame, void *context)
{
    struct unwinding *unwinding = context;
    struct known_stack *stack = unwinding->stack;
    uintptr_t address = _Unwind_GetIP(frame);
    const uintptr_t *end = (const uintptr_t *)_Unwind_GetCFA(frame);
    if (end <= stack->top)
        return _URC_NO_REASON;
    if ((uintptr_t)end - (uintptr_t)unwinding->searched > LARGEST_FRAME_BYTES)
        return _URC_END_OF_STACK;
    const uintptr_t *place = end - 1;
    while (place >= unwinding->searched && *place != address)
        place--;
    if (place >= unwinding->searched) {
        stack->frames[stack->frame_count].place = place;
        stack->frames[stack->frame_count++].address = address;
    }
    unwinding->searched = end;
    stack->site = site_at(address - 1, stack->fix);
    return stack->site || stack->frame_count == MOST_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool is_current(const struct known_stack *stack, const uintptr_t *top, enum run_fix fix)
{
    if (stack->top != top || stack->fix != fix)
        return false;
    for (size_t i = 0; i < stack->frame_count; i++) {
        if (*stack->frames[i].place != stack->frames[i].address)
            return false;
    }
    return true;
}

static struct site *look_up(struct known_stacks *stacks, const uintptr_t *top, enum run_fix fix)
{
    struct bucket *bucket = &stacks->buckets[(uintptr_t)top % BUCKET_COUNT];
    stacks->call_count++;
    for (size_t i = 0; i < bucket->added_count && i < BUCKET_STACKS; i++) {
        if (is_current(&bucket->stacks[i], top, fix))
            return bucket->stacks[i].site;
    }
    if (stacks->unwinding_count > FREE_UNWINDINGS + stacks->call_count / CALLS_FOR_AN_UNWINDING)
        return NULL;
    stacks->unwinding_count++;
    struct known_stack *stack = &bucket->stacks[bucket->added_count++ % BUCKET_STACKS];
    *stack = (struct known_stack){top, fix};
    _Unwind_Backtrace(take_frame, &(struct unwinding){stack, top});
    return stack->site;
}

struct site *site_for(enum run_fix fix)
{
    if (!fix_is_on(fix))
        return NULL;
    struct known_stacks *stacks = plan.fixes_at_sites & fix ? stacks_of_thread() : NULL;
    struct site *site = stacks ? look_up(stacks, __builtin_frame_address(0), fix) : NULL;
    return !site && plan.elsewhere.fixes & fix ? &plan.elsewhere : site;
}
