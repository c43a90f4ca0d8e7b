#include "advisor/plan/planner.h"

#include <string.h>

#include "advisor/edit/helper_header.h"
#include "advisor/plan/choices.h"
#include "analyzer/model/places.h"
#include "support/progress.h"

// A node as it was before an accepted edit marked it.
struct unmarked_node {
    struct node *node;
    struct node state;
};

struct planner {
    struct plan *plan;
    ARRAY(struct unmarked_node) unmarked;
    bool allows_likely;
    symbol_array registered;
    struct checker checker;
    struct accepted_edits accepted;
    struct rewrite_context context;
    change_list held_back_changes;
    const struct finding **fixer_of_path;
    bool *is_open; // for each finding: it is wanted, and nothing ruled an edit out before parsing
};

bool planner_has_rewrite(const struct finding *finding, const char *library)
{
    if (!library || finding->loop)
        return finding_has_rewrite(finding);
    if (same_string(finding->detector->kind, "sync.readback"))
        return starts_with(library, "cublas");
    if (!starts_with(library, "thrust::"))
        return same_string(finding->detector->kind, "setup.repeated");
    return same_string(finding->detector->kind, "alloc.repeated") ||
           (same_string(finding->detector->kind, "sync.unnecessary") &&
            thrust_can_skip_wait(library + strlen("thrust::")));
}

static struct node *to_mark(struct planner *planner, struct node *node)
{
    array_push(&planner->unmarked, (struct unmarked_node){node, *node});
    return node;
}

static void mark_nodes(struct planner *planner, const struct proposal *proposal)
{
    array_each (statement, &proposal->removed)
        to_mark(planner, *statement)->flags |= NODE_IS_REMOVED;
    array_each (call, &proposal->replaced)
        to_mark(planner, *call)->flags |= NODE_IS_REPLACED;
    if (proposal->now_waits)
        to_mark(planner, proposal->now_waits)->flags |= NODE_NOW_WAITS;
    if (proposal->moved_wait)
        to_mark(planner, proposal->loop)->wait_after = proposal->moved_wait;
    if (proposal->hoisted)
        to_mark(planner, proposal->hoisted)->moved_before = proposal->loop;
    if (proposal->registered) {
        proposal->registered->is_registered = true;
        array_push(&planner->registered, proposal->registered);
    }
    if (proposal->declaration)
        to_mark(planner, proposal->declaration)->moved_before = proposal->loop;
}

static void remove_marks(struct planner *planner)
{
    for (size_t i = planner->unmarked.count; i-- > 0;)
        *planner->unmarked.items[i].node = planner->unmarked.items[i].state;
    array_each (variable, &planner->registered)
        (*variable)->is_registered = false;
    array_free(&planner->unmarked);
    array_free(&planner->registered);
}

static void accept(struct planner *planner, const struct finding *finding, const struct choice *choice)
{
    const struct proposal *first = &choice->instances.items[0];
    struct accepted_edits *accepted = &planner->accepted;
    accept_text(accepted, first);
    array_each (place, &first->wait_places)
        array_push(&accepted->wait_places, *place);
    array_each (place, &first->graph_places)
        array_push(&accepted->graph_places, *place);
    array_each (call, &first->unheld_calls)
        array_push(&accepted->unheld_calls, *call);
    change_list_append(&accepted->changes, &first->changes);
    accepted->saving_ns += choice->saving_ns;
    array_each (change, &first->changes) {
        if (change_is_a_guess(change))
            continue;
        const struct finding **fixer =
            &planner->fixer_of_path[analysis_path_number(planner->plan->analysis, change->event)];
        *fixer = *fixer ? *fixer : finding;
    }
    array_each (proposal, &choice->instances)
        mark_nodes(planner, proposal);
}

// Added functions are more to review, and memory that is held may be wanted elsewhere: they have to save 2%
// of the run, and 1% more for each 100 MB.
static int64_t least_saving_ns(const struct planner *planner, const struct proposal *proposal)
{
    const struct analysis *analysis = planner->plan->analysis;
    const uint64_t bytes_for_a_percent = 100 << 20;
    int64_t percent = (int64_t)(proposal->held_bytes / bytes_for_a_percent);
    bool adds_function = false;
    array_each (helper, &proposal->helpers)
        adds_function = adds_function || (strchr(helper->lines, '{') &&
                                          !helper_named(&planner->accepted.helpers, helper->name));
    percent += adds_function ? 2 : 0;
    return GREATER(GREATER(analysis->least_saving_ns / 2, 1), analysis->run_ns / 100 * percent);
}

// An edit that saves nothing yet is still made if its group's other fixes need it.
static bool pays(const struct planner *planner, const struct finding *finding, const struct choice *choice,
                 bool counts_group)
{
    const struct analysis *analysis = planner->plan->analysis;
    const struct finding_group *group = &analysis->groups.items[finding->group];
    if (choice->instances.count == 0)
        return false;
    int64_t best_ns = choice->saving_ns;
    change_list together = {0};
    for (size_t i = group->first; counts_group && i < group->first + group->count; i++) {
        if (&analysis->findings.items[i] > finding && planner->is_open[i])
            change_list_append(&together, &analysis->findings.items[i].changes);
    }
    if (together.count > 0) {
        int64_t without_ns = added_saving_ns(&planner->context, &together);
        change_list_append(&together, &choice->instances.items[0].changes);
        best_ns = GREATER(best_ns, added_saving_ns(&planner->context, &together) - without_ns);
    }
    array_free(&together);
    return best_ns >= least_saving_ns(planner, &choice->instances.items[0]);
}

static const char *joined(struct arena *arena, const char *first, const char *between, const char *second)
{
    if (!first || !second || strstr(first, second))
        return first ? first : second;
    return arena_format(arena, "%s%s%s", first, between, second);
}

// A second edit for one finding is told together with the first.
static void describe(struct arena *arena, struct fix *fix, const struct choice *choice)
{
    const struct proposal *proposal = &choice->instances.items[0];
    struct fix before = fix->state >= FIX_LIKELY ? *fix : (struct fix){FIX_SAFE};
    fix->state = proposal->doubt ? FIX_LIKELY : before.state;
    fix->action = joined(arena, before.action, "; and ", proposal->action);
    fix->reason = joined(arena, before.reason, "; and ", proposal->doubt);
    fix->assumption =
        joined(arena, before.assumption, "; and that ", proposal->doubt ? proposal->assumption : NULL);
    fix->saving_ns = before.saving_ns + GREATER(choice->saving_ns, 0);
}

static void hold_back(struct planner *planner, struct fix *fix, const struct choice *choice)
{
    const struct proposal *proposal = &choice->instances.items[0];
    if (fix->held_back_reason)
        return;
    fix->held_back_reason = proposal->doubt;
    change_list_append(&planner->held_back_changes, &proposal->changes);
    if (fix->state == FIX_ADVICE) {
        describe(&planner->plan->arena, fix, choice);
        fix->state = FIX_HELD_BACK;
    }
}

// That a statement has not the form for one rewrite says little, once another has named a real obstacle.
static const char *join_reasons(struct arena *arena, const char *first, const char *second)
{
    bool is_about_form =
        first && matches_any(first, "the?call?is?in?no?loop* *does?more?than?make* the?copy?is?not?all*");
    return joined(arena, is_about_form && second ? NULL : first, "; and ", second);
}

static void decide(struct planner *planner, size_t index, struct choices choices, bool counts_group)
{
    struct plan *plan = planner->plan;
    const struct finding *finding = &plan->analysis->findings.items[index];
    struct fix *fix = &plan->fixes[index];
    int64_t margin_ns = GREATER(plan->analysis->least_saving_ns, choices.safe.saving_ns / 20);
    bool has_safe = pays(planner, finding, &choices.safe, counts_group);
    bool likely_is_better = pays(planner, finding, &choices.likely, counts_group) &&
                            (!has_safe || choices.likely.saving_ns > choices.safe.saving_ns + margin_ns);
    const struct choice *taken = has_safe ? &choices.safe : NULL;
    if (likely_is_better && planner->allows_likely)
        taken = &choices.likely;
    else if (likely_is_better)
        hold_back(planner, fix, &choices.likely);
    if (taken) {
        describe(&plan->arena, fix, taken);
        accept(planner, finding, taken);
    } else if (fix->state == FIX_ADVICE) {
        bool has_edit = choices.safe.instances.count + choices.likely.instances.count > 0;
        fix->reason = join_reasons(&plan->arena, fix->reason, choices.reason);
        fix->reason = join_reasons(
            &plan->arena, fix->reason,
            has_edit ? "the edit that is possible would save too little for what it adds" : NULL);
    }
    choices_free(&choices);
}

static const struct finding *fixer_of(const struct planner *planner, size_t index)
{
    const struct analysis *analysis = planner->plan->analysis;
    return planner->fixer_of_path[analysis->findings.items[index].path - analysis->paths.list.items];
}

static void finish_fix(const struct planner *planner, size_t index)
{
    struct plan *plan = planner->plan;
    struct fix *fix = &plan->fixes[index];
    const struct finding *fixer = fixer_of(planner, index);
    const struct finding *findings = plan->analysis->findings.items;
    const struct fix *first = &plan->fixes[first_on_its_line(&planner->context, &findings[index]) - findings];
    if (fixer && fix->state < FIX_LIKELY) {
        const char *held_back_reason = fix->held_back_reason;
        *fix = plan->fixes[fixer - plan->analysis->findings.items];
        fix->made_by = fixer;
        fix->saving_ns = 0;
        fix->held_back_reason = held_back_reason;
    } else if (fix->state == FIX_ADVICE && first != fix && first->state == FIX_ADVICE) {
        fix->reason = first->reason;
    } else if (fix->state == FIX_ADVICE && !fix->reason) {
        fix->reason = "no edit fits the code around the call, or another edit changes the same lines";
    }
}

static bool wants_statement_edit(const struct planner *planner, size_t index)
{
    const struct analysis *analysis = planner->plan->analysis;
    uint32_t stack = analysis->findings.items[index].path->stack;
    return planner->is_open[index] && !fixer_of(planner, index) &&
           planner->plan->fixes[index].state == FIX_ADVICE &&
           !stack_library_call(&planner->plan->arena, analysis->recording, stack);
}

// A wait that cannot be proven needless is left for now, as a checked edit may yet make that safe.
static void plan_statements(struct planner *planner)
{
    const struct analysis *analysis = planner->plan->analysis;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct finding *finding = &analysis->findings.items[i];
        progress_report("proving edits", i, analysis->findings.count);
        if (!wants_statement_edit(planner, i))
            continue;
        struct choices choices = choices_for_statement(&planner->checker, finding);
        bool is_wait = same_string(finding->detector->kind, "sync.unnecessary");
        if (is_wait &&
            (choices.safe.instances.count == 0 || choices.likely.saving_ns > choices.safe.saving_ns))
            choices_free(&choices);
        else
            decide(planner, i, choices, true);
    }
}

static void plan_calls(struct planner *planner, enum rewrite_turn turn)
{
    const struct analysis *analysis = planner->plan->analysis;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        struct choices choices = {0};
        if (!planner->is_open[i] || (turn >= TURN_FALLBACK && fixer_of(planner, i)))
            continue;
        choices_add_for_calls(&planner->checker, &analysis->findings.items[i], turn, &choices);
        decide(planner, i, choices, false);
    }
}

// A wait may only cost time once a free no longer waits beside it.
static void plan_waits(struct planner *planner)
{
    const struct analysis *analysis = planner->plan->analysis;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const struct finding *finding = &analysis->findings.items[i];
        if (!wants_statement_edit(planner, i) || !matches_any(finding->detector->kind, "sync.*"))
            continue;
        struct choices choices = choices_for_statement(&planner->checker, finding);
        choices_add_for_calls(&planner->checker, finding, TURN_LAST, &choices);
        decide(planner, i, choices, true);
    }
}

// Moving or removing a statement makes the smaller patch, so that is tried for all findings first.
static void plan_findings(struct planner *planner)
{
    const struct analysis *analysis = planner->plan->analysis;
    plan_calls(planner, TURN_BEFORE_ALL);
    plan_statements(planner);
    plan_calls(planner, TURN_FIRST);
    plan_calls(planner, TURN_USUAL);
    plan_calls(planner, TURN_FALLBACK);
    plan_waits(planner);
    plan_calls(planner, TURN_AFTER_ALL);
    plan_calls(planner, TURN_LEFT_OVER);
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (planner->is_open[i])
            finish_fix(planner, i);
    }
}

static bool *find_unwanted_paths(struct plan *plan)
{
    const struct analysis *analysis = plan->analysis;
    bool *is_unwanted = arena_allocate(&plan->arena, analysis->paths.list.count, sizeof *is_unwanted);
    array_each (path, &analysis->paths_left_out)
        is_unwanted[*path] = true;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (plan->fixes[i].state == FIX_NOT_WANTED)
            is_unwanted[analysis->findings.items[i].path - analysis->paths.list.items] = true;
    }
    return is_unwanted;
}

// Returns whether the patch passed the checker.
static bool run(struct plan *plan, bool allows_likely, bool parses_each)
{
    const struct analysis *analysis = plan->analysis;
    struct planner planner = {.plan = plan, .allows_likely = allows_likely};
    planner.context = (struct rewrite_context){&plan->arena, analysis,          &plan->flow,
                                               &plan->usage, &planner.accepted, find_unwanted_paths(plan)};
    planner.checker = (struct checker){plan, &planner.context, parses_each};
    planner.fixer_of_path =
        arena_allocate(&plan->arena, analysis->paths.list.count, sizeof(const struct finding *));
    planner.is_open = arena_allocate(&plan->arena, analysis->findings.count, sizeof *planner.is_open);
    for (size_t i = 0; i < analysis->findings.count; i++)
        planner.is_open[i] = plan->fixes[i].state == FIX_ADVICE && !plan->fixes[i].reason;
    plan_findings(&planner);
    if (planner.held_back_changes.count > 0)
        plan->held_back_saving_ns = GREATER(added_saving_ns(&planner.context, &planner.held_back_changes), 0);
    bool is_right = !checker_parse(&planner.checker, &(struct proposal){0});
    helper_header_write(&plan->arena, &planner.accepted.helpers, &planner.accepted.edits);
    plan->edits = planner.accepted.edits;
    plan->saving_ns = planner.accepted.saving_ns;
    array_free(&plan->changes);
    plan->changes = planner.accepted.changes;
    remove_marks(&planner);
    array_free(&planner.accepted.quoted);
    array_free(&planner.accepted.quoted_by);
    array_free(&planner.accepted.wait_places);
    array_free(&planner.accepted.graph_places);
    array_free(&planner.accepted.unheld_calls);
    array_free(&planner.accepted.helpers);
    array_free(&planner.held_back_changes);
    return is_right;
}

// A parse takes a second or more, so each edit gets its own only if the whole patch has failed.
void planner_run(struct plan *plan, bool allows_likely)
{
    size_t bytes = plan->analysis->findings.count * sizeof *plan->fixes;
    struct fix *unplanned = memcpy(arena_allocate(&plan->arena, 1, bytes), plan->fixes, bytes);
    if (run(plan, allows_likely, false))
        return;
    array_free(&plan->edits);
    memcpy(plan->fixes, unplanned, bytes);
    plan->held_back_saving_ns = 0;
    run(plan, allows_likely, true);
}
