#include "collector/session/work_shapes.h"

#include <stdatomic.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SHAPE_SLOTS = 1 << 14,
    PROBES = 8,
    EXPECTED_SLOTS = 1 << 14,
    MOST_UNANSWERED_CALLS = 1 << 13, // CUPTI's buffer holds about 2,400 records
    LONGEST_STEADY_NS = 200000,      // beside more work than this, tracing costs nothing
    TOLERANCE_NS = 2000,
    TOLERANCE_ONE_IN = 8,
    FEWEST_TIMES = 8,
    MOST_STRAYS = 24,
};

static struct shape {
    atomic_uint_fast64_t key;
    _Atomic uint64_t usual_ns;
    atomic_uint alike_count; // of the latest times
    atomic_uint stray_count;
} shapes[SHAPE_SLOTS];

static struct expected_work {
    atomic_uint correlation;
    atomic_ushort shape;
    atomic_bool has_arrived;
} expected[EXPECTED_SLOTS];

static atomic_uint_fast64_t epoch;
static atomic_uint unanswered_calls;

#define LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

static uint64_t key_of(const struct call *call)
{
    const struct spool_event *event = call->event;
    uint64_t key = event->stack_key + LOAD(epoch) + ((uint64_t)event->context << 32);
    if (event->operation == OP_LAUNCH)
        return XXH3_64bits_withSeed(&call->grid, sizeof call->grid, key ^ (uintptr_t)call->kernel);
    for (size_t i = 0; i < call->touch_count; i++) {
        const struct spool_touch *side = &event->touches[i];
        enum memory_kind kind = MEMORY_KIND_COUNT;
        call->find_memory(side->address, &kind);
        const uint64_t facts[] = {side->bytes, (uint64_t)side->row_bytes << 32 | kind};
        key = XXH3_64bits_withSeed(facts, sizeof facts, key);
    }
    return key;
}

uint16_t work_shape_of(const struct call *call)
{
    uint64_t key = key_of(call) | 1ULL << 63;
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t slot = (key + probe) % SHAPE_SLOTS;
        uint_fast64_t held = LOAD(shapes[slot].key);
        if (slot != 0 &&
            (held == key || (held == 0 && atomic_compare_exchange_strong(&shapes[slot].key, &held, key))))
            return (uint16_t)slot;
    }
    return 0;
}

void work_shapes_forget(void)
{
    epoch++;
}

bool work_shape_is_steady(uint16_t shape)
{
    const struct shape *known = &shapes[shape];
    unsigned strays = LOAD(known->stray_count);
    return strays < MOST_STRAYS && LOAD(known->alike_count) >= (unsigned)FEWEST_TIMES << strays &&
           LOAD(known->usual_ns) <= LONGEST_STEADY_NS;
}

void work_shapes_expect(uint16_t shape, uint32_t correlation)
{
    struct expected_work *work = &expected[correlation % EXPECTED_SLOTS];
    STORE(work->shape, shape);
    STORE(work->has_arrived, false);
    atomic_store_explicit(&work->correlation, correlation, memory_order_release);
    STORE(unanswered_calls, LOAD(unanswered_calls) + 1);
}

static void add_time(struct shape *shape, uint64_t took_ns)
{
    uint64_t usual_ns = LOAD(shape->usual_ns);
    uint64_t difference_ns = took_ns > usual_ns ? took_ns - usual_ns : usual_ns - took_ns;
    unsigned alike_count = LOAD(shape->alike_count);
    if (alike_count > 0 && difference_ns <= TOLERANCE_NS + usual_ns / TOLERANCE_ONE_IN) {
        STORE(shape->alike_count, alike_count + 1);
        return;
    }
    STORE(shape->alike_count, 1);
    STORE(shape->usual_ns, took_ns);
    if (alike_count > 0 && LOAD(shape->stray_count) < MOST_STRAYS)
        shape->stray_count++;
}

// Only a call that makes one piece of work can be estimated.
void work_shapes_learn(const struct spool_work *work)
{
    struct expected_work *call = &expected[work->correlation % EXPECTED_SLOTS];
    if (work->end_ns == 0 || call->correlation != work->correlation || LOAD(call->shape) == 0)
        return;
    struct shape *shape = &shapes[LOAD(call->shape)];
    STORE(unanswered_calls, 0);
    if (atomic_exchange(&call->has_arrived, true))
        STORE(shape->stray_count, MOST_STRAYS);
    else
        add_time(shape, work->end_ns - work->start_ns);
}

bool work_shapes_are_current(void)
{
    return LOAD(unanswered_calls) < MOST_UNANSWERED_CALLS;
}
