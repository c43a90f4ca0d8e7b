#include "analyzer/detectors/detectors.h"

static uint32_t last_operation_in(const struct analysis *analysis, uint32_t stream, uint32_t before)
{
    while (before-- > 0) {
        const struct event *event = analysis_event(analysis, before);
        if (event->stream == stream && event_is_stream_operation(event))
            return before;
    }
    return NO_EVENT;
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    const size_t blank_and_one_stream = 2;
    if (path->operation != OP_DEVICE_WAIT || analysis->recording->streams.count <= blank_and_one_stream)
        return false;
    for (size_t i = 0; i < path->count; i++) {
        const struct wait_verdict *verdict = &analysis->waits[path->events[i]];
        if (verdict->state > VERDICT_NEEDLESS && verdict->stream != SEVERAL_STREAMS)
            finding_add(
                finding,
                (struct change){.event = path->events[i], .flags = CHANGE_NARROW, .stream = verdict->stream});
    }
    if (!finding_is_typical(finding) ||
        analysis_saving_ns(analysis, &finding->changes) < analysis->least_saving_ns)
        return false;
    const struct change *example = &finding->changes.items[0];
    uint32_t needed_work = last_operation_in(analysis, example->stream, example->event);
    finding_set_evidence(analysis, finding, "only the stream of the work at %s was needed: %s",
                         place_of(analysis, needed_work), explain_wait(analysis, example->event));
    finding->related = (struct related_place){"the work that is needed", needed_work};
    finding->advice = "wait for that stream alone, with cudaStreamSynchronize";
    return true;
}

const struct detector sync_wide = {"sync.wide", "wait for the whole device", detect};
