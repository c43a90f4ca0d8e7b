#include "analyzer/findings/detectors/detectors.h"

#include "support/map.h"

enum {
    LEAST_TRIPS = 3
};

struct trips {
    struct map touched_by_host; // allocations, since a kernel last had them
    struct map seen_by_device;
    size_t count;
    uint32_t host_access;
    uint32_t kernel;
    uint64_t bytes;
};

// How many pages moved is not recorded. The estimate takes all to have, as far as the kernel's time allows.
static struct change prefetched(const struct analysis *analysis, uint32_t index, uint64_t bytes)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, index);
    int64_t took_ns = work_span_ns(recording, event);
    int64_t faults_ns = calibrated_ns(recording, COST_MANAGED_BYTE, bytes, 0);
    double copy_share =
        (double)pinned_transfer_ns(recording, DIRECTION_UPLOAD, bytes) / (double)GREATER(faults_ns, 1);
    int64_t saved_ns = (int64_t)((double)LESSER(took_ns, faults_ns) * GREATER(1 - copy_share, 0));
    return (struct change){.event = index, .flags = CHANGE_WORK, .work_ns = took_ns - saved_ns};
}

static void follow_touch(const struct analysis *analysis, struct finding *finding, struct trips *trips,
                         const struct touch *touch)
{
    const struct event *event = analysis_event(analysis, touch->event);
    uint32_t host_access = map_get(&trips->touched_by_host, touch->allocation);
    if (event->operation == OP_HOST_ACCESS && !(touch->flags & (TOUCH_UNCERTAIN | TOUCH_RELEASED))) {
        map_put(&trips->touched_by_host, touch->allocation, touch->event + 1);
    } else if (event->operation == OP_STREAM_WORK) {
        map_put(&trips->touched_by_host, touch->allocation, 0);
    } else if (event->operation == OP_LAUNCH && touch->flags & TOUCH_WHOLE && host_access != 0) {
        trips->count++;
        trips->host_access = host_access - 1;
        trips->kernel = touch->event;
        trips->bytes = analysis->recording->allocations.items[touch->allocation].bytes;
        array_push(&finding->changes, prefetched(analysis, touch->event, trips->bytes));
        map_put(&trips->touched_by_host, touch->allocation, 0);
        finding->affected_calls += map_get(&trips->seen_by_device, touch->allocation) == 0;
        map_put(&trips->seen_by_device, touch->allocation, 1);
    }
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    uint32_t first = analysis_event(analysis, path->events[0])->object;
    if (path->operation != OP_ALLOCATE || recording->allocations.items[first].kind != MEMORY_MANAGED)
        return false;
    struct trips trips = {0};
    array_each (touch, &analysis->event_lists.managed_touches[path - analysis->paths.list.items])
        follow_touch(analysis, finding, &trips, &recording->touches.items[*touch]);
    map_free(&trips.touched_by_host);
    map_free(&trips.seen_by_device);
    if (trips.count < LEAST_TRIPS)
        return false;
    finding_set_evidence(
        analysis, finding,
        "%s (%s) then went back and forth %zu times, between the host at %s and the kernel at %s",
        name_allocation(analysis, first), SIZE(trips.bytes), trips.count,
        place_of(analysis, trips.host_access), place_of(analysis, trips.kernel));
    finding->related = (struct related_place){"takes it back to the host", trips.host_access};
    finding->advice = "do the host's part on the device, or move the pages in bulk with cudaMemPrefetchAsync";
    finding->is_rough = true;
    return true;
}

const struct detector managed_migrating = {"managed.migrating", "managed memory that moves back and forth",
                                           detect};
