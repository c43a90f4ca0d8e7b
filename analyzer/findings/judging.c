#include "analyzer/findings/judging.h"

#include <string.h>

#include "analyzer/findings/kinds.h"
#include "analyzer/order/dataflow.h"
#include "analyzer/order/ordering.h"
#include "analyzer/order/samples.h"

enum {
    PATIENT_ROUNDS = 2, // after these, a race rules out its whole path
    MOST_ROUNDS = 16,
};

// An edit that removes a path's needless or repeated copies may move its other ones too.
static bool *find_copies_that_may_go(const struct analysis *analysis)
{
    bool *may_go = allocate(analysis->recording->events.count, sizeof *may_go);
    array_each (path, &analysis->paths.list) {
        bool has_needless = false;
        for (size_t i = 0; i < path->count; i++)
            has_needless = has_needless ||
                           analysis_copy(analysis, path->events[i])->state == VERDICT_NEEDLESS ||
                           analysis_first_copy(analysis, path->events[i]) != NO_EVENT;
        for (size_t i = 0; has_needless && i < path->count; i++)
            may_go[path->events[i]] = true;
    }
    return may_go;
}

// Returns whether there was one. With `takes_whole_path`, its path's other copies are ruled out too.
static bool rule_out_racing_copies(const struct analysis *analysis, bool takes_whole_path, bool *is_racing)
{
    bool found = false;
    array_each (path, &analysis->paths.list) {
        bool has_race = false;
        for (size_t i = 0; i < path->count; i++) {
            bool races = analysis_wait(analysis, path->events[i])->is_racing_copy;
            has_race |= races;
            is_racing[path->events[i]] |= races;
        }
        for (size_t i = 0; has_race && takes_whole_path && i < path->count; i++)
            is_racing[path->events[i]] = true;
        found |= has_race;
    }
    return found;
}

// Which copies may go bears on the waits, and the order of streams in turn shows that some cannot. False if
// that does not come to an end.
static bool judge_in_rounds(struct analysis *analysis, struct effort allowance, bool *is_racing)
{
    for (int round = 1; round <= MOST_ROUNDS; round++) {
        dataflow_judge_copies(analysis->recording, analysis->lifetimes, is_racing, &analysis->verdicts);
        bool *copy_may_go = find_copies_that_may_go(analysis);
        bool is_ordered = ordering_judge_waits(analysis->recording, analysis->lifetimes, copy_may_go,
                                               allowance, &analysis->verdicts);
        free(copy_may_go);
        if (!is_ordered)
            return false;
        if (!rule_out_racing_copies(analysis, round > PATIENT_ROUNDS, is_racing))
            return true;
    }
    return false;
}

// Without the order, any copy may race, and anything may rely on any wait.
static void judge_without_order(struct analysis *analysis, bool *is_racing)
{
    const struct recording *recording = analysis->recording;
    memset(is_racing, true, recording->events.count);
    dataflow_judge_copies(recording, analysis->lifetimes, is_racing, &analysis->verdicts);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        if (event_subset_slot(&analysis->verdicts.may_wait, i) != 0)
            *wait_verdict_of(&analysis->verdicts, i) = (struct wait_verdict){.witness = i,
                                                                             .stream = SEVERAL_STREAMS,
                                                                             .needed_work = i,
                                                                             .state = VERDICT_UNKNOWN,
                                                                             .reason = REASON_TOO_TANGLED};
    }
    const char *text =
        "the order among so many streams and threads would take too long to follow, so no wait "
        "or copy is called needless: record a shorter run, or one with fewer streams";
    array_push(&analysis->omissions,
               (struct omission){"gave_up", text, kinds_matching(KINDS_THAT_NEED_EVIDENCE)});
}

void judge_calls(struct analysis *analysis, struct effort allowance)
{
    bool *is_racing = allocate(analysis->recording->events.count, sizeof *is_racing);
    if (!judge_in_rounds(analysis, allowance, is_racing))
        judge_without_order(analysis, is_racing);
    samples_judge_skipped(analysis->recording, &analysis->paths, &analysis->verdicts);
    free(is_racing);
}
