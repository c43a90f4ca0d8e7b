#include "analyzer/ci/gate.h"

#include "analyzer/findings/kinds.h"
#include "analyzer/findings/selection.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

bool gate_is_set(const struct gate *gate)
{
    return gate->kinds.count > 0 || gate->has_limit;
}

bool gate_passed(const struct gate *gate)
{
    return gate->reasons.count == 0;
}

static bool needs_evidence(const struct gate *gate)
{
    for (size_t i = 0; i < detector_count; i++) {
        if (kind_rests_on_evidence(detectors[i]->kind) && kind_is_among(detectors[i]->kind, &gate->kinds))
            return true;
    }
    return gate->has_limit;
}

static void check_kinds(struct gate *gate, struct analysis *analysis)
{
    array_each (finding, &analysis->findings) {
        if (!kind_is_among(finding->detector->kind, &gate->kinds))
            continue;
        const char *place = event_place(&analysis->arena, analysis->recording, finding->path->events[0]);
        array_push(&gate->reasons,
                   arena_format(&analysis->arena, "%s at %s [%s %s]", finding->detector->title, place,
                                finding->detector->kind, finding->id));
    }
}

static void check_limit(struct gate *gate, struct analysis *analysis)
{
    int64_t saving_ns = total_saving_ns(analysis);
    int64_t limit_ns = amount_ns(gate->limit, analysis->run_ns);
    if (saving_ns > limit_ns)
        array_push(&gate->reasons,
                   arena_format(&analysis->arena,
                                "fixing the findings would save %s (%s of the run), and the limit is %s (%s)",
                                DURATION(saving_ns), PERCENTAGE(saving_ns, analysis->run_ns),
                                DURATION(limit_ns), PERCENTAGE(limit_ns, analysis->run_ns)));
}

void gate_check(struct gate *gate, struct analysis *analysis)
{
    check_kinds(gate, analysis);
    if (gate->has_limit)
        check_limit(gate, analysis);
    gate->is_blind =
        gate->reasons.count == 0 && needs_evidence(gate) && !recording_has_evidence(analysis->recording);
    if (gate->is_blind)
        array_push(&gate->reasons, "the recording is light or has gaps, so it cannot show a needless wait or "
                                   "copy: see the warnings above, and record again");
}

void gate_free(struct gate *gate)
{
    array_free(&gate->kinds);
    array_free(&gate->reasons);
}
