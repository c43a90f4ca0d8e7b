#include "analyzer/findings/saving_range.h"

// In simulated events.
#define RANGE_BUDGET 16000000ULL

// A finding takes a replay for each end, and its group as many.
static size_t findings_with_a_range(const struct analysis *analysis)
{
    return RANGE_BUDGET / (2ULL * RANGE_END_COUNT * (analysis->recording->events.count + 1));
}

static int64_t replay_with_half_the_guesses(const struct timing *timing, change_selection *changes)
{
    change_list corrections = {0};
    array_each (change, changes) {
        if (change_is_a_guess(*change))
            array_push(&corrections, (struct change){(*change)->event, (*change)->flags,
                                                     .extra_ns = -(*change)->extra_ns / 2});
    }
    if (corrections.count == 0)
        return replay_selection(timing->recording, timing, changes);
    change_selection corrected = {0};
    array_each (change, changes)
        array_push(&corrected, *change);
    change_selection_add(&corrected, &corrections);
    int64_t end_ns = replay_selection(timing->recording, timing, &corrected);
    array_free(&corrected);
    array_free(&corrections);
    return end_ns;
}

static int64_t replay_for(const struct analysis *analysis, enum range_end end, change_selection *changes)
{
    struct timing timing = analysis->timing;
    int64_t factor = end == RANGE_AS_RECORDED ? 0 : 2;
    for (size_t operation = 0; operation < OP_COUNT; operation++) {
        timing.tracing.in_call_ns[operation] *= factor;
        timing.tracing.in_untimed_call_ns[operation] *= factor;
        timing.tracing.before_call_ns[operation] *= factor;
    }
    timing.tracing.hashing_ns *= factor;
    timing.pace.stretches = end == RANGE_AS_RECORDED ? NULL : timing.pace.at_quickest;
    return end == RANGE_AS_RECORDED ? replay_selection(analysis->recording, &timing, changes)
                                    : replay_with_half_the_guesses(&timing, changes);
}

void saving_ranges_prepare(struct analysis *analysis)
{
    for (enum range_end end = 0; end < RANGE_END_COUNT && findings_with_a_range(analysis) > 0; end++)
        analysis->range_ends_ns[end] = replay_for(analysis, end, &(change_selection){0});
}

// The next run differs from this one in ways that no recording shows. That is so for every saving, and
// makes no range worth telling.
static struct saving_range known_range(const struct analysis *analysis, int64_t saving_ns, int64_t low_ns,
                                       int64_t high_ns)
{
    const int64_t notable_one_in = 5;
    const int64_t between_runs_one_in = 10;
    int64_t notable_ns = GREATER(llabs(saving_ns) / notable_one_in, analysis->least_saving_ns);
    return (struct saving_range){true, high_ns - low_ns > notable_ns,
                                 low_ns - llabs(low_ns) / between_runs_one_in,
                                 high_ns + llabs(high_ns) / between_runs_one_in};
}

struct saving_range range_of_changes(const struct analysis *analysis, change_selection *changes,
                                     int64_t saving_ns)
{
    if (findings_with_a_range(analysis) == 0)
        return (struct saving_range){0};
    int64_t low_ns = saving_ns;
    int64_t high_ns = saving_ns;
    for (enum range_end end = 0; end < RANGE_END_COUNT && changes->count > 0; end++) {
        int64_t other_ns = analysis->range_ends_ns[end] - replay_for(analysis, end, changes);
        low_ns = LESSER(low_ns, other_ns);
        high_ns = GREATER(high_ns, other_ns);
    }
    return known_range(analysis, saving_ns, low_ns, high_ns);
}

struct saving_range range_of_findings(const struct analysis *analysis, const struct finding *first,
                                      size_t count, int64_t saving_ns)
{
    bool is_whole_group = count == analysis->groups.items[first->group].count;
    size_t rank = is_whole_group ? first->group : (size_t)(first - analysis->findings.items);
    if (rank >= findings_with_a_range(analysis))
        return (struct saving_range){0};
    change_selection changes = {0};
    for (size_t i = 0; i < count; i++)
        change_selection_add(&changes, &first[i].changes);
    struct saving_range range = range_of_changes(analysis, &changes, saving_ns);
    array_free(&changes);
    range.low_ns = GREATER(range.low_ns, 0);
    range.is_wide &= range.high_ns > analysis->least_saving_ns;
    return range;
}
