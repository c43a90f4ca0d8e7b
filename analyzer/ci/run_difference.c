#include "analyzer/ci/run_difference.h"

#include "analyzer/ci/known_findings.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/model/calls.h"
#include "analyzer/questions/overview.h"
#include "analyzer/questions/profile.h"

struct time_table {
    time_pairs *pairs;
    struct map rows; // by name, counted from 1
};

const char *fate_name(enum finding_fate fate)
{
    static const char *const names[FATE_COUNT] = {"fixed", "new", "remains", "intended", "unknown"};
    return names[fate];
}

static bool could_show(const struct analysis *analysis, const struct finding *finding)
{
    return !kind_rests_on_evidence(finding->detector->kind) || recording_has_evidence(analysis->recording);
}

static int compare_fates(const void *left, const void *right)
{
    return COMPARE(((const struct finding_pair *)left)->fate, ((const struct finding_pair *)right)->fate);
}

// The matches of the later run's intended findings follow those of its others.
static void pair_findings(struct run_difference *difference, const size_t *matches)
{
    const struct analysis *before = difference->before;
    const struct analysis *after = difference->after;
    bool *remains = allocate(before->findings.count, sizeof *remains);
    for (size_t i = 0; i < after->findings.count; i++) {
        struct finding_pair pair = {.after = &after->findings.items[i]};
        pair.fate = could_show(before, pair.after) ? FATE_NEW : FATE_UNKNOWN;
        if (matches[i] != NO_MATCH) {
            pair = (struct finding_pair){FATE_REMAINS, &before->findings.items[matches[i]], pair.after};
            remains[matches[i]] = true;
        }
        array_push(&difference->findings, pair);
    }
    for (size_t i = 0; i < after->intended_findings.count; i++) {
        size_t match = matches[after->findings.count + i];
        if (match == NO_MATCH)
            continue;
        array_push(&difference->findings,
                   (struct finding_pair){FATE_INTENDED, &before->findings.items[match]});
        remains[match] = true;
    }
    for (size_t i = 0; i < before->findings.count; i++) {
        const struct finding *finding = &before->findings.items[i];
        if (!remains[i])
            array_push(
                &difference->findings,
                (struct finding_pair){could_show(after, finding) ? FATE_FIXED : FATE_UNKNOWN, finding});
    }
    array_sort(&difference->findings, compare_fates);
    free(remains);
}

static void compare_findings(struct run_difference *difference)
{
    known_finding_list before = known_findings_of(difference->before);
    known_finding_list after = known_findings_of(difference->after);
    array_each (finding, &difference->after->intended_findings)
        array_push(&after, known_finding_of(difference->after, finding));
    size_t *matches = known_findings_match(&before, &after);
    pair_findings(difference, matches);
    free(matches);
    array_free(&before);
    array_free(&after);
}

static void add_time(struct time_table *table, bool is_after, const char *name, int64_t time_ns,
                     uint64_t count)
{
    if (table->pairs->count == 0 || map_get(&table->rows, hash_string(name)) == 0) {
        array_push(table->pairs, (struct time_pair){name});
        map_put(&table->rows, hash_string(name), (uint32_t)table->pairs->count);
    }
    struct time_pair *pair = &table->pairs->items[map_get(&table->rows, hash_string(name)) - 1];
    *(is_after ? &pair->after_ns : &pair->before_ns) += time_ns;
    *(is_after ? &pair->count_after : &pair->count_before) += count;
}

static void add_profile(struct time_table *calls, struct time_table *works, const struct analysis *analysis,
                        bool is_after)
{
    struct profile profile;
    profile_make(&profile, analysis, &(struct profile_options){0});
    array_each (call, &profile.overall)
        add_time(calls, is_after, call->name, call->total_ns, call->calls);
    array_each (work, &profile.works)
        add_time(works, is_after, work->name, work->total_ns, work->count);
    profile_free(&profile);
}

static int compare_changes(const void *left_pointer, const void *right_pointer)
{
    const struct time_pair *left = left_pointer;
    const struct time_pair *right = right_pointer;
    return COMPARE(llabs(right->after_ns - right->before_ns), llabs(left->after_ns - left->before_ns));
}

static void compare_profiles(struct run_difference *difference)
{
    struct time_table calls = {&difference->calls};
    struct time_table works = {&difference->works};
    add_profile(&calls, &works, difference->before, false);
    add_profile(&calls, &works, difference->after, true);
    array_sort(&difference->calls, compare_changes);
    array_sort(&difference->works, compare_changes);
    map_free(&calls.rows);
    map_free(&works.rows);
}

static void compare_limits(struct run_difference *difference)
{
    struct overview before = overview_make(difference->before);
    struct overview after = overview_make(difference->after);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        array_push(&difference->limits, (struct time_pair){run_limit_title(limit)});
    for (int i = 0; i < LIMIT_COUNT; i++) {
        difference->limits.items[before.shares[i].limit].before_ns = before.shares[i].time_ns;
        difference->limits.items[after.shares[i].limit].after_ns = after.shares[i].time_ns;
    }
}

void run_difference_find(struct run_difference *difference, struct analysis *before, struct analysis *after)
{
    *difference = (struct run_difference){before, after};
    compare_findings(difference);
    compare_limits(difference);
    compare_profiles(difference);
}

void run_difference_free(struct run_difference *difference)
{
    array_free(&difference->findings);
    array_free(&difference->limits);
    array_free(&difference->calls);
    array_free(&difference->works);
}
