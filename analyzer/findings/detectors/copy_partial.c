#include "analyzer/findings/detectors/detectors.h"

// The part of all its downloads that the host read, in shares of WHOLE_SHARE.
struct read_part {
    uint16_t from;
    uint16_t to;
    uint16_t largest_share;
    uint32_t reader;
    bool has_unwatched_ends;
};

static struct change shrink(const struct analysis *analysis, uint32_t index)
{
    const struct recording *recording = analysis->recording;
    const struct event *event = analysis_event(analysis, index);
    double share = (double)analysis_copy(analysis, index)->read_share / WHOLE_SHARE;
    return (struct change){
        .event = index,
        .flags = CHANGE_OWN | CHANGE_WORK,
        .own_ns = smaller_copy_ns(analysis, index, share),
        .work_ns = (int64_t)((double)work_span_ns(recording, event) * share),
    };
}

static void widen(const struct analysis *analysis, struct read_part *part, uint32_t index)
{
    const struct copy_verdict *verdict = analysis_copy(analysis, index);
    part->has_unwatched_ends |= (event_touch(analysis->recording, analysis_event(analysis, index), 0)->flags &
                                 TOUCH_WATCHED_INSIDE) != 0;
    if (verdict->read_share == 0)
        return;
    part->largest_share = GREATER(part->largest_share, verdict->read_share);
    part->from = LESSER(part->from, verdict->read_from);
    part->to = GREATER(part->to, verdict->read_to);
    part->reader = part->reader == NO_EVENT ? verdict->witness : part->reader;
}

static void describe(struct analysis *analysis, struct finding *finding, const struct read_part *part)
{
    uint64_t bytes =
        event_bytes(analysis->recording, analysis_event(analysis, finding->changes.items[0].event));
    if (part->reader == NO_EVENT) {
        finding_set_evidence(analysis, finding,
                             "the host read none of the %s, unless at the very ends, which share pages with "
                             "other data and cannot be watched",
                             SIZE(bytes));
        finding->advice = "copy only when the result is going to be read, and only the part that is";
        return;
    }
    bool is_one_part = part->to - part->from <= WHOLE_SHARE / 3;
    const char *extent = is_one_part ? "the part"
                                     : arena_format(&analysis->arena, "%s each time, in places",
                                                    SIZE(bytes * part->largest_share / WHOLE_SHARE));
    finding_set_evidence(
        analysis, finding, "the host read, of %s, no more than %s from %s to %s%s, first at %s", SIZE(bytes),
        extent, SIZE(bytes * part->from / WHOLE_SHARE), SIZE(bytes * part->to / WHOLE_SHARE),
        part->has_unwatched_ends ? " and perhaps the very ends" : "", place_of(analysis, part->reader));
    finding->related = (struct related_place){"reads the part", part->reader};
    finding->advice = is_one_part ? "copy only the part that the host reads"
                                  : "copy only the parts that the host reads each time";
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    struct read_part part = {.from = WHOLE_SHARE, .reader = NO_EVENT};
    if (path->operation != OP_COPY)
        return false;
    for (size_t i = 0; i < path->count; i++) {
        if (is_partly_read(analysis, path->events[i])) {
            finding_add(finding, shrink(analysis, path->events[i]));
            widen(analysis, &part, path->events[i]);
        }
        finding->unknown_calls += analysis_copy(analysis, path->events[i])->reason == REASON_UNWATCHED;
    }
    if (!finding_is_typical(finding))
        return false;
    describe(analysis, finding, &part);
    return true;
}

const struct detector copy_partial = {"copy.partial", "download that is mostly unread", detect};
