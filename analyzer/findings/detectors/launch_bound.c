#include "analyzer/findings/detectors/detectors.h"

enum {
    LEAST_LAUNCHES = 100,
    LEAST_LAUNCHES_IN_A_ROW = 8,
    MOST_CALLS_OF_HOST_WORK = 4, // more host work than this many launches cost is no part of launching
    LONGEST_LAUNCH = 10, // times as long as a typical one. Past that it loads code, which a graph needs too
};

static size_t count_launches_in_row(const struct analysis *analysis, uint32_t index,
                                    uint32_t (*neighbour)(const struct analysis *, uint32_t))
{
    size_t launches = 0;
    for (; index != NO_EVENT && launches < LEAST_LAUNCHES_IN_A_ROW &&
           event_is_part_of_a_row(analysis_event(analysis, index));
         index = neighbour(analysis, index))
        launches += analysis_event(analysis, index)->operation == OP_LAUNCH;
    return launches;
}

// A graph pays only for a row of launches that nothing else interrupts. This one is counted twice.
static bool is_in_a_long_row(const struct analysis *analysis, uint32_t index)
{
    size_t before = count_launches_in_row(analysis, index, previous_on_thread);
    return before == LEAST_LAUNCHES_IN_A_ROW ||
           before + count_launches_in_row(analysis, index, next_on_thread) > LEAST_LAUNCHES_IN_A_ROW;
}

// A launch that the GPU finished before the host had made the next, with no wait in between.
static bool keeps_gpu_waiting(const struct analysis *analysis, uint32_t index)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, index);
    uint32_t next = next_on_thread(analysis, index);
    while (next != NO_EVENT && (analysis_event(analysis, next)->operation == OP_ERROR_QUERY ||
                                analysis_event(analysis, next)->operation == OP_EVENT_RECORD))
        next = next_on_thread(analysis, next);
    if (next == NO_EVENT || event->work_count == 0 || analysis_event(analysis, next)->operation != OP_LAUNCH)
        return false;
    struct call_timing following = analysis_timing(analysis, next);
    int64_t took_ns = work_span_ns(recording, event);
    return took_ns < following.gap_ns + following.own_ns &&
           following.gap_ns < MOST_CALLS_OF_HOST_WORK * following.own_ns;
}

// The host then pays for one launch in each row, and the kernels' own times set the pace.
static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const struct recording *recording = analysis->recording;
    int64_t kernels_ns = 0;
    int64_t calls_ns = 0;
    if (path->operation != OP_LAUNCH || path->count < LEAST_LAUNCHES)
        return false;
    for (size_t i = 0; i < path->count; i++) {
        const struct event *event = analysis_event(analysis, path->events[i]);
        if (!keeps_gpu_waiting(analysis, path->events[i]) || !is_in_a_long_row(analysis, path->events[i]))
            continue;
        int64_t own_ns = analysis_timing(analysis, path->events[i]).own_ns;
        if (own_ns > LONGEST_LAUNCH * analysis->timing.launch_ns)
            continue;
        finding_add(finding, (struct change){.event = path->events[i],
                                             .flags = CHANGE_OWN | CHANGE_IN_GRAPH,
                                             .own_ns = own_ns / LEAST_LAUNCHES_IN_A_ROW});
        kernels_ns += work_span_ns(recording, event);
        calls_ns += own_ns;
    }
    if (!finding_is_typical(finding))
        return false;
    finding_set_evidence(analysis, finding,
                         "the kernel ran for about %s and its launch took %s, so the GPU waited for the next",
                         DURATION(kernels_ns / (int64_t)finding->affected_calls),
                         DURATION(calls_ns / (int64_t)finding->affected_calls));
    finding->advice =
        "capture the loop's launches in a CUDA graph and launch that, or give each kernel more work";
    finding->grouping_stack =
        analysis->event_lists.row_stacks[analysis_path_number(analysis, path->events[0])];
    finding->is_rough = true;
    return true;
}

const struct detector launch_bound = {"launch.bound", "launches that cost more than their kernels", detect};
