#include "analyzer/ci/run_difference.h"

#include "analyzer/ci/blind_places.h"
#include "analyzer/questions/overview.h"
#include "analyzer/questions/profile.h"

struct time_table {
    time_pairs *pairs;
    struct map rows; // by name, counted from 1
};

const char *fate_name(enum finding_fate fate)
{
    static const char *const names[FATE_COUNT] = {"fixed", "new", "remains", "intended", "minor", "unknown"};
    return names[fate];
}

static enum finding_fate unless_hidden(const struct blind_places *places, const struct known_finding *finding,
                                       enum finding_fate fate)
{
    return blind_places_hide(places, finding) ? FATE_UNKNOWN : fate;
}

static int compare_fates(const void *left, const void *right)
{
    return COMPARE(((const struct finding_pair *)left)->fate, ((const struct finding_pair *)right)->fate);
}

// The later run's listed findings come first, then its intended ones, and then its minor ones.
static known_finding_list known_and_unlisted(struct analysis *analysis)
{
    known_finding_list known = known_findings_of(analysis);
    array_each (finding, &analysis->intended_findings)
        array_push(&known, known_finding_of(analysis, finding));
    array_each (finding, &analysis->minor_findings)
        array_push(&known, known_finding_of(analysis, finding));
    return known;
}

static double share_of_calls(const struct analysis *analysis, const struct finding *finding)
{
    return (double)finding->path->count / (double)analysis->recording->events.count;
}

// When a line is deleted, another with the same text in its function inherits the ID. One that is reached far
// more rarely is not the call that was found.
static void part_namesakes(const struct run_difference *difference, size_t *matches)
{
    const double most_decline = 100;
    const struct analysis *after = difference->after;
    size_t *match = matches + after->findings.count + after->intended_findings.count;
    for (size_t i = 0; i < after->minor_findings.count; i++) {
        if (match[i] != NO_MATCH &&
            share_of_calls(difference->before, &difference->before->findings.items[match[i]]) >
                most_decline * share_of_calls(after, &after->minor_findings.items[i]))
            match[i] = NO_MATCH;
    }
}

static void pair_later_findings(struct run_difference *difference, const known_finding_list *later,
                                const size_t *matches, bool *is_paired)
{
    const struct analysis *after = difference->after;
    struct blind_places places;
    blind_places_find(&places, difference->before, difference->after);
    for (size_t i = 0; i < later->count; i++) {
        struct finding_pair pair = {.after = i < after->findings.count ? &after->findings.items[i] : NULL};
        if (matches[i] != NO_MATCH) {
            bool is_intended = i < after->findings.count + after->intended_findings.count;
            enum finding_fate if_unlisted = is_intended ? FATE_INTENDED : FATE_MINOR;
            pair.fate = pair.after ? FATE_REMAINS : if_unlisted;
            pair.before = &difference->before->findings.items[matches[i]];
            is_paired[matches[i]] = true;
        } else if (pair.after) {
            pair.fate = unless_hidden(&places, &later->items[i], FATE_NEW);
        }
        if (pair.before || pair.after)
            array_push(&difference->findings, pair);
    }
    blind_places_free(&places);
}

static void compare_findings(struct run_difference *difference)
{
    known_finding_list before = known_findings_of(difference->before);
    known_finding_list after = known_and_unlisted(difference->after);
    size_t *matches = known_findings_match(&before, &after);
    bool *is_paired = allocate(before.count, sizeof *is_paired);
    struct blind_places places;
    part_namesakes(difference, matches);
    pair_later_findings(difference, &after, matches, is_paired);
    blind_places_find(&places, difference->after, difference->before);
    for (size_t i = 0; i < before.count; i++) {
        if (!is_paired[i])
            array_push(&difference->findings,
                       (struct finding_pair){unless_hidden(&places, &before.items[i], FATE_FIXED),
                                             &difference->before->findings.items[i]});
    }
    array_sort(&difference->findings, compare_fates);
    blind_places_free(&places);
    free(is_paired);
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
