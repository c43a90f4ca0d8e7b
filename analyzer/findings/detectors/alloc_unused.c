#include "analyzer/findings/detectors/detectors.h"

// From this size on, the memory matters even if the time does not.
enum {
    NOTABLE_BYTES = 1 << 20
};

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    uint64_t largest = 0;
    for (size_t i = 0; path->operation == OP_ALLOCATE && i < path->count; i++) {
        uint32_t allocation = analysis_event(analysis, path->events[i])->object;
        if (!allocation_is_unused(analysis, path->events[i]))
            continue;
        finding_add(finding, (struct change){.event = path->events[i], .flags = CHANGE_DROP});
        if (analysis->lifetimes[allocation].freed != NO_EVENT)
            array_push(&finding->changes, drop_call(analysis, analysis->lifetimes[allocation].freed));
        largest = GREATER(largest, analysis->recording->allocations.items[allocation].bytes);
    }
    if (!finding_is_typical(finding))
        return false;
    uint32_t example = analysis_event(analysis, finding->changes.items[0].event)->object;
    finding_set_evidence(analysis, finding, "no kernel, copy or memset was given %s (%s)",
                         name_allocation(analysis, example), SIZE(largest));
    finding->advice = "remove the allocation, or make it only when it is going to be used";
    finding->matters_without_saving = largest >= NOTABLE_BYTES;
    return true;
}

const struct detector alloc_unused = {"alloc.unused", "unused allocation", detect};
