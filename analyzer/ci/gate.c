#include "analyzer/ci/gate.h"

#include "analyzer/findings/doubts.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/findings/omissions.h"
#include "analyzer/findings/selection.h"
#include "analyzer/model/places.h"

bool gate_is_set(const struct gate *gate)
{
    return gate->kinds.count > 0 || gate->has_limit;
}

bool gate_passed(const struct gate *gate)
{
    return gate->reasons.count == 0;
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

static void exceed_limit(struct gate *gate, struct analysis *analysis, const char *how, int64_t saving_ns)
{
    int64_t limit_ns = amount_ns(gate->limit, analysis->run_ns);
    if (saving_ns > limit_ns)
        array_push(&gate->reasons,
                   arena_format(&analysis->arena,
                                "fixing the findings %s %s (%s of the run), and the limit is %s (%s)", how,
                                DURATION(saving_ns), PERCENTAGE(saving_ns, analysis->run_ns),
                                DURATION(limit_ns), PERCENTAGE(limit_ns, analysis->run_ns)));
}

static bool has_listed_doubt(const struct analysis *analysis, kind_set kinds)
{
    array_each (doubt, &analysis->doubts) {
        if (doubt->is_listed && doubt->kinds & kinds)
            return true;
    }
    return false;
}

// The listed findings, and all that the omissions with a known stake could add.
static int64_t most_saving_ns(const struct analysis *analysis, kind_set kinds, int64_t found_ns)
{
    int64_t saving_ns = has_listed_doubt(analysis, kinds) ? doubts_most_saving_ns(analysis, kinds) : found_ns;
    array_each (omission, &analysis->omissions)
        saving_ns += !omission->path && omission->kinds & kinds ? omission->at_stake_ns : 0;
    return saving_ns;
}

// An omission with a known stake stands in the way only if that could change the outcome.
static void check_omissions(struct gate *gate, struct analysis *analysis, int64_t found_ns)
{
    kind_set asked = kinds_among(&gate->kinds);
    int64_t least_ns = GREATER(analysis->least_saving_ns, analysis->least_wanted_ns);
    bool may_hide_kind = most_saving_ns(analysis, asked, found_ns) - found_ns >= least_ns;
    bool may_exceed = gate->has_limit && most_saving_ns(analysis, EVERY_KIND, found_ns) >
                                             amount_ns(gate->limit, analysis->run_ns);
    array_each (omission, &analysis->omissions) {
        bool is_open_ended = omission->at_stake_ns == 0;
        bool hides_kind = omission->kinds & asked && (is_open_ended || may_hide_kind);
        bool hides_saving =
            omission_hides_something(omission) && gate->has_limit && (is_open_ended || may_exceed);
        if (omission->is_window || !(hides_kind || hides_saving))
            continue;
        array_push(&gate->reasons, omission->text);
        gate->has_doubts |= omission->path != NULL;
    }
}

void gate_check(struct gate *gate, struct analysis *analysis)
{
    check_kinds(gate, analysis);
    if (!gate_is_set(gate))
        return;
    struct saving saving = total_saving(analysis);
    if (gate->has_limit)
        exceed_limit(gate, analysis, "would save", saving.run_ns);
    if (!gate_passed(gate))
        return;
    if (gate->has_limit)
        exceed_limit(gate, analysis, "saves one of the processes", saving.most_ns);
    check_omissions(gate, analysis, saving.most_ns);
    gate->is_blind = !gate_passed(gate);
}

void gate_free(struct gate *gate)
{
    array_free(&gate->kinds);
    array_free(&gate->reasons);
}
