#include "analyzer/findings/ranking.h"

#include <string.h>

#include "analyzer/findings/kinds.h"
#include "analyzer/model/places.h"
#include "support/map.h"
#include "support/progress.h"
#include "support/side_task.h"

// Each prediction replays the whole run. Past this many simulated events, the smaller groups go without.
#define REPLAY_BUDGET 120000000ULL

enum {
    FEWEST_REPLAYS = 8, // for each of the three stages, however long the run is
    REPLAYS_AT_ONCE = 4,
};

struct candidate {
    id_array members;  // indexes of findings; empty once it is merged into another
    int64_t weight_ns; // the time of the calls that it changes
    struct saving saving;
};

struct ranking {
    struct analysis *analysis;
    ARRAY(struct candidate) candidates;
    size_t replays_left;
    size_t replays_done;
};

static struct finding *finding_at(const struct ranking *ranking, uint32_t index)
{
    return &ranking->analysis->findings.items[index];
}

static uint64_t group_key(const struct recording *recording, const struct finding *finding)
{
    const struct frame *site =
        stack_site(recording, finding->grouping_stack != 0 ? finding->grouping_stack : finding->path->stack);
    if (!site)
        return hash_string(finding->id);
    if (finding->grouping_stack != 0)
        return hash_pair(hash_string(finding->detector->kind), site->function);
    return frame_place_key(site);
}

static void group_by_line(struct ranking *ranking)
{
    struct analysis *analysis = ranking->analysis;
    struct map numbers = {0};
    for (uint32_t i = 0; i < analysis->findings.count; i++) {
        struct finding *finding = finding_at(ranking, i);
        uint64_t key = group_key(analysis->recording, finding);
        uint32_t number = map_get(&numbers, key);
        if (number == 0 || ranking->candidates.count == 0) {
            array_push(&ranking->candidates, (struct candidate){0});
            number = (uint32_t)ranking->candidates.count;
            map_put(&numbers, key, number);
        }
        struct candidate *candidate = &ranking->candidates.items[number - 1];
        array_push(&candidate->members, i);
        candidate->weight_ns += analysis_weight_ns(analysis, &finding->changes);
    }
    map_free(&numbers);
}

static int compare_weights(const void *left_pointer, const void *right_pointer)
{
    const struct candidate *left = left_pointer;
    const struct candidate *right = right_pointer;
    int order = COMPARE(right->weight_ns, left->weight_ns);
    return order != 0 ? order : COMPARE(left->members.items[0], right->members.items[0]);
}

struct prediction {
    const struct analysis *analysis;
    change_selection changes;
    struct saving *saving;
};

// Takes one of the replays that are left. `second` may be NULL.
static struct prediction prepare(struct ranking *ranking, const id_array *first, const id_array *second,
                                 struct saving *saving)
{
    struct prediction prediction = {ranking->analysis, .saving = saving};
    array_each (member, first)
        change_selection_add(&prediction.changes, &finding_at(ranking, *member)->changes);
    for (size_t i = 0; second && i < second->count; i++)
        change_selection_add(&prediction.changes, &finding_at(ranking, second->items[i])->changes);
    progress_report("replaying the fixes", ranking->replays_done,
                    ranking->replays_done + LESSER(ranking->replays_left, ranking->analysis->findings.count));
    ranking->replays_done++;
    ranking->replays_left -= ranking->replays_left > 0;
    return prediction;
}

static void run_prediction(void *argument)
{
    struct prediction *prediction = argument;
    *prediction->saving = analysis_predict(prediction->analysis, &prediction->changes);
    array_free(&prediction->changes);
}

static struct saving predict(struct ranking *ranking, const id_array *first, const id_array *second)
{
    struct saving saving;
    struct prediction prediction = prepare(ranking, first, second, &saving);
    run_prediction(&prediction);
    return saving;
}

static void leave_untried(struct ranking *ranking, const struct candidate *candidate)
{
    struct untried *untried = &ranking->analysis->untried;
    untried->count++;
    untried->weight_ns += candidate->weight_ns;
    array_each (member, &candidate->members)
        untried->kinds |= kind_of(finding_at(ranking, *member)->detector);
}

static void mention_untried(struct analysis *analysis)
{
    const struct untried *untried = &analysis->untried;
    const char *text = arena_format(&analysis->arena,
                                    "%zu smaller candidates were not replayed, as the run is long: fix the "
                                    "larger findings, or record a part of it with --duration",
                                    untried->count);
    if (untried->count > 0)
        array_push(&analysis->omissions, (struct omission){"not_replayed", text, untried->kinds,
                                                           .at_stake_ns = untried->weight_ns});
}

static void predict_candidates(struct ranking *ranking)
{
    struct side_task tasks[REPLAYS_AT_ONCE] = {0};
    struct prediction predictions[REPLAYS_AT_ONCE];
    array_sort(&ranking->candidates, compare_weights);
    for (size_t i = 0; i < ranking->candidates.count; i++) {
        struct candidate *candidate = &ranking->candidates.items[i];
        size_t slot = i % REPLAYS_AT_ONCE;
        array_each (member, &candidate->members)
            finding_at(ranking, *member)->group = i;
        if (candidate->weight_ns < ranking->analysis->least_saving_ns)
            continue;
        if (ranking->replays_left == 0) {
            leave_untried(ranking, candidate);
            continue;
        }
        side_task_finish(&tasks[slot]);
        predictions[slot] = prepare(ranking, &candidate->members, NULL, &candidate->saving);
        side_task_start(&tasks[slot], run_prediction, &predictions[slot],
                        ranking->analysis->recording->events.count);
    }
    for (size_t slot = 0; slot < REPLAYS_AT_ONCE; slot++)
        side_task_finish(&tasks[slot]);
    mention_untried(ranking->analysis);
}

static void merge(struct ranking *ranking, size_t into, size_t from, struct saving saving)
{
    struct candidate *kept = &ranking->candidates.items[into];
    array_each (member, &ranking->candidates.items[from].members) {
        finding_at(ranking, *member)->group = into;
        array_push(&kept->members, *member);
    }
    kept->saving = saving;
    array_free(&ranking->candidates.items[from].members);
}

// For each path, the findings whose fix changes its calls.
static id_array *list_findings_by_changed_path(const struct analysis *analysis)
{
    const size_t looked_at = 8; // a fix changes calls of one path, or of two in turn
    id_array *lists = allocate(analysis->paths.list.count, sizeof *lists);
    for (uint32_t index = 0; index < analysis->findings.count; index++) {
        const change_list *changes = &analysis->findings.items[index].changes;
        for (size_t i = 0; i < LESSER(changes->count, looked_at); i++) {
            id_array *list = &lists[analysis_path_number(analysis, changes->items[i].event)];
            if (list->count == 0 || *array_last(list) != index)
                array_push(list, index);
        }
    }
    return lists;
}

// Fixes belong together if they save more together than apart.
static void join_partner(struct ranking *ranking, const struct finding *finding, const struct finding *other)
{
    const struct candidate *first = &ranking->candidates.items[finding->group];
    const struct candidate *second = &ranking->candidates.items[other->group];
    int64_t least_ns = ranking->analysis->least_saving_ns;
    if (first == second || first->weight_ns + second->weight_ns < least_ns || ranking->replays_left == 0)
        return;
    struct saving together = predict(ranking, &first->members, &second->members);
    int64_t apart_ns = first->saving.most_ns + second->saving.most_ns;
    if (finding->joins_partner || together.most_ns > apart_ns + GREATER(apart_ns / 4, least_ns))
        merge(ranking, finding->group, other->group, together);
}

static void join_partners(struct ranking *ranking)
{
    const struct analysis *analysis = ranking->analysis;
    id_array *changers = list_findings_by_changed_path(analysis);
    array_each (finding, &analysis->findings) {
        if (finding->partner == NO_EVENT || ranking->replays_left == 0)
            continue;
        array_each (other, &changers[analysis_path_number(analysis, finding->partner)])
            join_partner(ranking, finding, finding_at(ranking, *other));
    }
    for (size_t i = 0; i < analysis->paths.list.count; i++)
        array_free(&changers[i]);
    free(changers);
}

static bool matters(const struct ranking *ranking, const struct candidate *candidate)
{
    array_each (member, &candidate->members) {
        if (finding_at(ranking, *member)->matters_without_saving)
            return true;
    }
    return candidate->members.count > 0 && candidate->saving.most_ns >= ranking->analysis->least_saving_ns;
}

static int compare_savings(const void *left_pointer, const void *right_pointer)
{
    const struct candidate *left = left_pointer;
    const struct candidate *right = right_pointer;
    int order = COMPARE(right->saving.most_ns, left->saving.most_ns);
    return order != 0 ? order : COMPARE(right->weight_ns, left->weight_ns);
}

static int compare_findings(const void *left_pointer, const void *right_pointer)
{
    const struct finding *left = left_pointer;
    const struct finding *right = right_pointer;
    int order = COMPARE(right->most_saving_ns, left->most_saving_ns);
    return order != 0 ? order : strcmp(left->id, right->id);
}

// With no replay left, a member gets its share of what the group saves.
static struct saving estimate_member(const struct ranking *ranking, const struct candidate *candidate,
                                     int64_t group_weight_ns, struct finding *finding)
{
    double share = (double)analysis_weight_ns(ranking->analysis, &finding->changes) /
                   (double)GREATER(group_weight_ns, 1);
    finding->is_rough = true;
    return (struct saving){(int64_t)((double)candidate->saving.run_ns * share),
                           (int64_t)((double)candidate->saving.most_ns * share)};
}

static void predict_members(struct ranking *ranking, const struct candidate *candidate)
{
    int64_t group_weight_ns = 0;
    array_each (member, &candidate->members)
        group_weight_ns += analysis_weight_ns(ranking->analysis, &finding_at(ranking, *member)->changes);
    array_each (member, &candidate->members) {
        struct finding *finding = finding_at(ranking, *member);
        struct saving saving = candidate->saving;
        if (candidate->members.count > 1)
            saving = ranking->replays_left > 0
                         ? predict(ranking, &(id_array){member, 1, 1}, NULL)
                         : estimate_member(ranking, candidate, group_weight_ns, finding);
        finding->saving_ns = GREATER(saving.run_ns, 0);
        finding->most_saving_ns = GREATER(saving.most_ns, 0);
    }
}

static bool is_same_fix(const struct analysis *analysis, const struct finding *one,
                        const struct finding *other)
{
    bool are_grouped_alike = one->grouping_stack != 0 && one->grouping_stack == other->grouping_stack;
    return one->detector == other->detector &&
           (are_grouped_alike ||
            analysis_site_key(analysis, one->path->stack) == analysis_site_key(analysis, other->path->stack));
}

// Moves the members that one edit fixes together with the last from `members` to `fix`.
static void take_last_fix(const struct ranking *ranking, id_array *members, id_array *fix)
{
    const struct finding *last = finding_at(ranking, *array_last(members));
    size_t left = 0;
    array_each (member, members) {
        if (is_same_fix(ranking->analysis, finding_at(ranking, *member), last))
            array_push(fix, *member);
        else
            members->items[left++] = *member;
    }
    members->count = left;
}

static bool matters_alone(const struct ranking *ranking, const id_array *fix)
{
    array_each (member, fix) {
        const struct finding *finding = finding_at(ranking, *member);
        if (finding->most_saving_ns >= ranking->analysis->least_saving_ns ||
            finding->matters_without_saving || finding->joins_partner)
            return true;
    }
    return false;
}

// Whether the group would lose anything without this fix. Its other members are still in it, or already kept.
static bool contributes(struct ranking *ranking, const struct candidate *candidate, const id_array *fix,
                        const id_array *kept)
{
    size_t other_count = candidate->members.count + kept->count;
    if (other_count == 0 || matters_alone(ranking, fix) || ranking->replays_left == 0)
        return true;
    int64_t lost_ns = candidate->saving.most_ns - predict(ranking, &candidate->members, kept).most_ns;
    return lost_ns >= ranking->analysis->least_saving_ns / (int64_t)(other_count + fix->count);
}

// All paths to one fix stay or go together: which of them save a few microseconds is chance.
static void drop_idle_members(struct ranking *ranking, struct candidate *candidate)
{
    id_array kept = {0};
    while (candidate->members.count > 0) {
        id_array fix = {0};
        take_last_fix(ranking, &candidate->members, &fix);
        if (contributes(ranking, candidate, &fix, &kept)) {
            array_each (member, &fix)
                array_push(&kept, *member);
        }
        array_free(&fix);
    }
    array_free(&candidate->members);
    candidate->members = kept;
}

// With no replay left, the savings of its paths are added up.
static struct saving saving_of_fix(struct ranking *ranking, const struct candidate *candidate,
                                   const id_array *fix)
{
    if (fix->count == candidate->members.count)
        return candidate->saving;
    if (fix->count > 1 && ranking->replays_left > 0)
        return predict(ranking, fix, NULL);
    struct saving sum = {0};
    array_each (member, fix) {
        sum.run_ns += finding_at(ranking, *member)->saving_ns;
        sum.most_ns += finding_at(ranking, *member)->most_saving_ns;
    }
    return sum;
}

static void predict_fixes(struct ranking *ranking, const struct candidate *candidate)
{
    id_array left = {0};
    array_each (member, &candidate->members)
        array_push(&left, *member);
    while (left.count > 0) {
        id_array fix = {0};
        take_last_fix(ranking, &left, &fix);
        struct saving saving = saving_of_fix(ranking, candidate, &fix);
        array_each (member, &fix) {
            struct finding *finding = finding_at(ranking, *member);
            finding->fix_path_count = fix.count;
            finding->fix_saving = (struct saving){GREATER(saving.run_ns, 0), GREATER(saving.most_ns, 0)};
        }
        array_free(&fix);
    }
    array_free(&left);
}

// Leaves it the members that are worth listing, and the saving of just those.
static void settle(struct ranking *ranking, struct candidate *candidate)
{
    size_t count_before = candidate->members.count;
    if (!matters(ranking, candidate)) {
        array_free(&candidate->members);
        return;
    }
    predict_members(ranking, candidate);
    drop_idle_members(ranking, candidate);
    if (candidate->members.count < count_before && ranking->replays_left > 0)
        candidate->saving = predict(ranking, &candidate->members, NULL);
    predict_fixes(ranking, candidate);
}

static void keep_groups(struct ranking *ranking)
{
    struct analysis *analysis = ranking->analysis;
    __typeof__(analysis->findings) kept = {0};
    array_sort(&ranking->candidates, compare_savings);
    array_each (candidate, &ranking->candidates)
        settle(ranking, candidate);
    array_sort(&ranking->candidates, compare_savings);
    array_each (candidate, &ranking->candidates) {
        if (candidate->members.count == 0)
            continue;
        struct finding_group group = {.first = kept.count,
                                      .saving_ns = GREATER(candidate->saving.run_ns, 0),
                                      .most_saving_ns = GREATER(candidate->saving.most_ns, 0)};
        array_each (member, &candidate->members) {
            struct finding *finding = finding_at(ranking, *member);
            finding->group = analysis->groups.count;
            array_push(&kept, *finding);
            *finding = (struct finding){0};
            group.count++;
        }
        if (group.count > 1)
            qsort(kept.items + group.first, group.count, sizeof *kept.items, compare_findings);
        array_push(&analysis->groups, group);
    }
    array_each (finding, &analysis->findings) {
        array_free(&finding->changes);
        if (finding->detector)
            array_push(&analysis->minor_findings, *finding);
    }
    array_free(&analysis->findings);
    analysis->findings = kept;
}

void rank_findings(struct analysis *analysis)
{
    struct ranking ranking = {
        .analysis = analysis,
        .replays_left = GREATER(REPLAY_BUDGET / (analysis->recording->events.count + 1), FEWEST_REPLAYS),
    };
    group_by_line(&ranking);
    predict_candidates(&ranking);
    ranking.replays_left += FEWEST_REPLAYS;
    join_partners(&ranking);
    ranking.replays_left += FEWEST_REPLAYS;
    keep_groups(&ranking);
    array_each (candidate, &ranking.candidates)
        array_free(&candidate->members);
    array_free(&ranking.candidates);
}
