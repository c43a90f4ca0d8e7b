#include "advisor/plan/choices.h"

#include "advisor/plan/twins.h"
#include "analyzer/model/places.h"

// The simpler ones come first.
static const struct statement_rewrite *const statement_rewrites[] = {
    &remove_wait,
    &wait_if_empty,
    &sink_wait,
    &push_wait,
    &defer_wait,
    &narrow_wait,
    &remove_second_copy,
    &hoist_copy,
    &skip_copy,
    &remove_copy,
    &remove_overwritten_fill,
    &defer_download,
    &keep_scalar,
    &merge_copies,
    &hoist_allocation,
};

static const struct buffer_rewrite *const buffer_rewrites[] = {
    &pool_allocation, &keep_allocation, &unmanage_buffer, &keep_handle,        &skip_reset,
    &keep_upload,     &mark_stale,      &remember_copy,   &gather_downloads,   &pin_allocation,
    &pin_vector,      &pin_member,      &register_buffer, &pin_during_loop,    &skip_thrust_wait,
    &postpone_wait,   &gather_launches, &part_streams,    &part_streams_early, &pin_blas_result,
};

static bool has_statement_rewrite(const struct finding *finding)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(statement_rewrites); i++)
        found = found || matches_any(finding->detector->kind, statement_rewrites[i]->kinds);
    return found;
}

bool finding_has_rewrite(const struct finding *finding)
{
    bool found = has_statement_rewrite(finding);
    for (size_t i = 0; i < COUNT_OF(buffer_rewrites); i++)
        found = found || matches_any(finding->detector->kind, buffer_rewrites[i]->kinds);
    return found;
}

static void free_proposals(proposal_list *proposals)
{
    array_each (proposal, proposals)
        proposal_free(proposal);
    array_free(proposals);
}

void choices_free(struct choices *choices)
{
    free_proposals(&choices->safe.instances);
    free_proposals(&choices->likely.instances);
}

int64_t added_saving_ns(const struct rewrite_context *context, const change_list *more)
{
    change_list all = {0};
    change_list_append(&all, &context->accepted->changes);
    change_list_append(&all, more);
    int64_t saving_ns = analysis_saving_ns(context->analysis, &all);
    array_free(&all);
    return saving_ns - context->accepted->saving_ns;
}

// Takes the matching proposal out of each instance's list.
static bool gather(proposal_list *instances, proposal_list *lists, size_t count, size_t position)
{
    const text_edit_list *edits = &lists[0].items[position].edits;
    for (size_t i = 0; i < count; i++) {
        struct proposal *match = i == 0 ? &lists[0].items[position] : NULL;
        array_each (proposal, &lists[i]) {
            if (!match && proposal->action && text_edits_equal(&proposal->edits, edits))
                match = proposal;
        }
        if (!match)
            return false;
        array_push(instances, *match);
        struct proposal *first = &instances->items[0];
        edits = &first->edits;
        first->doubt = first->doubt ? first->doubt : match->doubt;
        *match = (struct proposal){0};
    }
    return true;
}

// A later candidate has to be clearly better.
static void consider(const struct checker *checker, struct choices *choices, proposal_list *instances)
{
    const struct rewrite_context *context = checker->context;
    const struct proposal *proposal = &instances->items[0];
    struct choice *best = proposal->doubt ? &choices->likely : &choices->safe;
    int64_t saving_ns = added_saving_ns(context, &proposal->changes);
    int64_t margin_ns = GREATER(context->analysis->least_saving_ns / 2, best->saving_ns / 20);
    if (best->instances.count > 0 && saving_ns <= best->saving_ns + margin_ns)
        return;
    const char *problem = checker->parses_each ? checker_parse(checker, proposal) : NULL;
    if (problem) {
        choices->reason = problem;
        return;
    }
    proposal_list loser = best->instances;
    *best = (struct choice){*instances, saving_ns};
    *instances = loser;
}

static bool is_allowed(const struct checker *checker, struct choices *choices, proposal_list *instances)
{
    if (text_edits_overlap(&instances->items[0].edits, &checker->context->accepted->edits))
        return false;
    const char *uncovered = check_covers_twins(checker->context, instances);
    choices->reason = either(uncovered, choices->reason);
    if (uncovered)
        return false;
    array_each (proposal, instances) {
        const char *problem = checker_judge(checker, proposal);
        instances->items[0].doubt = either(instances->items[0].doubt, proposal->doubt);
        instances->items[0].assumption = either(instances->items[0].assumption, proposal->assumption);
        choices->reason = either(problem, choices->reason);
        if (problem)
            return false;
    }
    return true;
}

// Frees the lists, of which there is one for each instance.
static void consider_all(const struct checker *checker, struct choices *choices, proposal_list *lists,
                         size_t count)
{
    for (size_t i = 0; i < lists[0].count; i++) {
        proposal_list instances = {0};
        if (gather(&instances, lists, count, i) && is_allowed(checker, choices, &instances))
            consider(checker, choices, &instances);
        free_proposals(&instances);
    }
    for (size_t i = 0; i < count; i++)
        free_proposals(&lists[i]);
}

// That a helper has no loop says little, if its caller has one and something else is in the way there.
static const char *better_reason(const char *first, const char *second)
{
    return first && second && starts_with(first, NOT_IN_A_LOOP) && !starts_with(second, NOT_IN_A_LOOP)
               ? second
               : either(first, second);
}

static void try_at_sites(const struct checker *checker, const struct statement_rewrite *rewrite,
                         const site_array *sites, struct choices *choices)
{
    proposal_list *lists = allocate(sites->count, sizeof *lists);
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        const char *problem = site->is_conditional && !rewrite->allows_condition
                                  ? arena_format(checker->context->arena,
                                                 "the statement at %s makes the call only under a condition",
                                                 node_place(checker->context->arena, site->statement))
                                  : rewrite->propose(checker->context, site, &lists[i]);
        choices->reason = better_reason(choices->reason, lists[i].count == 0 ? problem : NULL);
    }
    consider_all(checker, choices, lists, sites->count);
    free(lists);
}

static void try_at_depth(const struct checker *checker, const struct finding *finding,
                         const site_array *sites, struct choices *choices)
{
    for (size_t i = 0; i < COUNT_OF(statement_rewrites); i++) {
        if (matches_any(finding->detector->kind, statement_rewrites[i]->kinds) &&
            !(sites->items[0].statement->flags & (NODE_IS_REPLACED | NODE_IS_REMOVED)))
            try_at_sites(checker, statement_rewrites[i], sites, choices);
    }
}

// Goes outwards from the user's nearest line, for as long as each caller's statement does nothing but this
// call.
struct choices choices_for_statement(const struct checker *checker, const struct finding *finding)
{
    const struct rewrite_context *context = checker->context;
    const struct recording *recording = context->analysis->recording;
    uint32_t stack = finding->path->stack;
    struct choices choices = {0};
    const char *no_site = NULL;
    if (!has_statement_rewrite(finding))
        return choices;
    for (size_t depth = stack_site_depth(recording, stack);
         !no_site && depth < stack_depth(recording, stack) && stack_frame_is_users(recording, stack, depth);
         depth++) {
        site_array sites = {0};
        no_site = sites_find(context->arena, context->flow, context->analysis, finding->path, depth, &sites);
        if (!no_site)
            try_at_depth(checker, finding, &sites, &choices);
        else if (!choices.reason && depth == stack_site_depth(recording, stack))
            choices.reason = no_site;
        sites_free(&sites);
    }
    return choices;
}

void choices_add_for_calls(const struct checker *checker, const struct finding *finding,
                           enum rewrite_turn turn, struct choices *choices)
{
    for (size_t i = 0; i < COUNT_OF(buffer_rewrites); i++) {
        if (buffer_rewrites[i]->turn != turn ||
            !matches_any(finding->detector->kind, buffer_rewrites[i]->kinds))
            continue;
        proposal_list proposals = {0};
        const char *problem = buffer_rewrites[i]->propose(checker->context, finding, &proposals);
        choices->reason = either(turn == TURN_LAST ? NULL : choices->reason,
                                 either(proposals.count == 0 ? problem : NULL, choices->reason));
        consider_all(checker, choices, &proposals, 1);
    }
}
