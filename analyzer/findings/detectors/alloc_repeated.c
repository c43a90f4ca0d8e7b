#include "analyzer/findings/detectors/detectors.h"

#include "support/text.h"

enum {
    LEAST_REUSES = 2,
    FEW_MANAGED_BYTES = 4 << 10,
};

// Where several streams use the memory, the free's wait is what would keep one use from the next.
static struct change drop_free(const struct analysis *analysis, uint32_t old, uint32_t new)
{
    const struct lifetime *before = &analysis->lifetimes[old];
    const struct lifetime *after = &analysis->lifetimes[new];
    struct change change = drop_call(analysis, before->freed);
    if (before->stream == SEVERAL_STREAMS || before->stream != after->stream)
        change.flags |= CHANGE_KEEP_WAIT;
    return change;
}

// Takes out of `waiting` one that was freed before this event, and returns it, or 0.
static uint32_t take_freed(const struct analysis *analysis, id_array *waiting, uint32_t event)
{
    const size_t most_tried = 64;
    for (size_t tried = 0; tried < LESSER(waiting->count, most_tried); tried++) {
        uint32_t *slot = &waiting->items[waiting->count - 1 - tried];
        uint32_t allocation = *slot;
        if (analysis->lifetimes[allocation].freed < event) {
            *slot = waiting->items[--waiting->count];
            return allocation;
        }
    }
    return 0;
}

static const char *advise_on_thrust(const struct analysis *analysis, const char *library, uint32_t allocating,
                                    uint32_t freeing)
{
    if (!matches_any(library, "*vector* *malloc* *device_new*"))
        return "pass thrust::cuda::par(allocator) as the algorithm's first argument, with an allocator that "
               "caches its temporary storage";
    if (analysis_site_key(analysis, analysis_event(analysis, allocating)->stack) ==
        analysis_site_key(analysis, analysis_event(analysis, freeing)->stack))
        return "the vector is made and freed on this line, as a parameter's copy is: pass a reference, or "
               "keep "
               "one vector and assign to it";
    return "keep the vector across iterations, and resize it when it has to grow";
}

static const char *advise(struct analysis *analysis, uint32_t allocating, uint32_t freeing, uint64_t smallest,
                          uint64_t largest)
{
    const struct event *event = analysis_event(analysis, allocating);
    const char *library = library_call_of(analysis, allocating);
    enum memory_kind kind = analysis->recording->allocations.items[event->object].kind;
    if (library && starts_with(library, "thrust::"))
        return advise_on_thrust(analysis, library, allocating, freeing);
    if (library)
        return advise_on_librarys_object(analysis, allocating, freeing, "memory");
    if (event->flags & EVENT_STREAM_ORDERED)
        return "raise the pool's cudaMemPoolAttrReleaseThreshold, so that it keeps memory across waits";
    if (kind == MEMORY_MANAGED && largest <= FEW_MANAGED_BYTES)
        return "allocate once, and reuse the buffer. For so few bytes, device memory and a cudaMemcpy also "
               "spare the page faults of managed memory";
    if (smallest == largest)
        return "allocate once, and reuse the buffer";
    return kind == MEMORY_DEVICE
               ? "keep the buffer and grow it on demand, or take it from a pool with cudaMallocAsync"
               : "keep the buffer and grow it on demand";
}

static void describe(struct analysis *analysis, struct finding *finding, uint64_t smallest, uint64_t largest)
{
    uint32_t free_call = finding->changes.items[1].event;
    const char *sizes = smallest == largest
                            ? SIZE(largest)
                            : arena_format(&analysis->arena, "%s to %s", SIZE(smallest), SIZE(largest));
    finding_set_evidence(analysis, finding, "it allocated %s, after the like had been freed at %s", sizes,
                         place_of(analysis, free_call));
    finding->related = (struct related_place){"the free", free_call};
    finding->advice = advise(analysis, finding->changes.items[0].event, free_call, smallest, largest);
    advise_on_dropped_waits(analysis, finding);
}

// An allocation larger than all before it is one that a kept buffer would have to make too.
static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    id_array waiting = {0};
    uint64_t smallest = UINT64_MAX;
    uint64_t largest = 0;
    uint64_t held = 0; // the largest in this process
    for (size_t i = 0; path->operation == OP_ALLOCATE && i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        const struct lifetime *lifetime = &analysis->lifetimes[event->object];
        if (is_first_in_process(analysis, path, i)) {
            waiting.count = 0;
            held = 0;
        }
        if (event->object == 0 || !event_took_effect(event) ||
            allocation_is_unused(analysis, path->events[i]))
            continue;
        uint64_t bytes = analysis->recording->allocations.items[event->object].bytes;
        uint32_t freed = take_freed(analysis, &waiting, path->events[i]);
        if (freed != 0 && bytes <= held) {
            finding_add(finding, (struct change){.event = path->events[i], .flags = CHANGE_DROP});
            array_push(&finding->changes, drop_free(analysis, freed, event->object));
        }
        if (lifetime->freed != NO_EVENT)
            array_push(&waiting, event->object);
        smallest = LESSER(smallest, bytes);
        largest = GREATER(largest, bytes);
        held = GREATER(held, bytes);
    }
    array_free(&waiting);
    if (finding->affected_calls < LEAST_REUSES || !finding_is_typical(finding))
        return false;
    describe(analysis, finding, smallest, largest);
    finding->partner = next_waiting_call(analysis, finding->related.event);
    return true;
}

const struct detector alloc_repeated = {"alloc.repeated", "repeated allocation", detect};
