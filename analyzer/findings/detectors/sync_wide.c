#include "analyzer/findings/detectors/detectors.h"

static change_list narrowed(const struct analysis *analysis, const struct call_path *path,
                            enum change_flag how)
{
    change_list changes = {0};
    for (size_t i = 0; i < path->count; i++) {
        const struct wait_verdict *verdict = analysis_wait(analysis, path->events[i]);
        if (verdict->state > VERDICT_NEEDLESS && verdict->stream != SEVERAL_STREAMS)
            array_push(&changes,
                       (struct change){path->events[i], how, verdict->needed_work, verdict->stream});
    }
    return changes;
}

// Saves the replay where the waits relied on the last work that they covered.
static bool has_later_work(const struct analysis *analysis, const change_list *changes)
{
    const uint32_t most_tried = 64;
    size_t count = 0;
    array_each (change, changes) {
        bool is_found = false;
        for (uint32_t index = change->target + 1; index < LESSER(change->event, change->target + most_tried);
             index++) {
            const struct event *event = analysis_event(analysis, index);
            is_found = is_found || (event->stream == change->stream && event->work_count > 0);
        }
        count += is_found;
    }
    return 2 * count > changes->count;
}

// An event takes more code than a wait for a stream, so it has to save clearly more.
static bool choose_changes(struct analysis *analysis, struct finding *finding)
{
    const size_t blank_and_one_stream = 2;
    change_list to_stream = narrowed(analysis, finding->path, CHANGE_NARROW);
    change_list to_event = narrowed(analysis, finding->path, CHANGE_AWAIT);
    finding->affected_calls = to_stream.count;
    bool has_streams = finding->path->operation == OP_DEVICE_WAIT &&
                       analysis->recording->streams.count > blank_and_one_stream;
    bool is_typical = finding_is_typical(finding);
    int64_t stream_ns = is_typical && has_streams ? analysis_try_changes(analysis, &to_stream) : 0;
    int64_t event_ns =
        is_typical && has_later_work(analysis, &to_event) ? analysis_try_changes(analysis, &to_event) : 0;
    bool takes_event = event_ns >= stream_ns + stream_ns / 10 + analysis->least_saving_ns;
    finding->changes = takes_event ? to_event : to_stream;
    free(takes_event ? to_stream.items : to_event.items);
    return takes_event || (stream_ns > 0 && stream_ns >= analysis->least_saving_ns);
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    if ((path->operation != OP_DEVICE_WAIT && path->operation != OP_STREAM_WAIT) ||
        !choose_changes(analysis, finding) || finding->changes.count == 0)
        return false;
    const struct change *example = &finding->changes.items[0];
    bool takes_event = example->flags & CHANGE_AWAIT;
    finding_set_evidence(analysis, finding, "only the %s at %s was needed: %s",
                         takes_event ? "work up to that" : "stream of the work",
                         place_of(analysis, example->target), explain_wait(analysis, example->event));
    finding->related = (struct related_place){"the work that is needed", example->target};
    finding->advice = takes_event
                          ? "record an event after that work, and wait for it with cudaEventSynchronize"
                          : "wait for that stream alone, with cudaStreamSynchronize";
    return true;
}

const struct detector sync_wide = {"sync.wide", "wait for more work than is needed", detect};
