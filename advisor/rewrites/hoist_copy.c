// Makes a copy that a loop repeats only once: before the loop where that is certain to be the same, and
// otherwise in place, behind a flag.
#include "advisor/rewrites/repeated_copy.h"

#include "advisor/rewrites/wait_places.h"
#include "analyzer/model/calls.h"

// Drops all but the first copy of each run of the loop. False if one of those may be needed.
static bool predict(const struct analysis *analysis, const struct site *site, const struct node *loop,
                    change_list *changes, bool *is_waited_on)
{
    uint32_t *previous = allocate(analysis->recording->threads.count, sizeof *previous);
    bool is_possible = true;
    array_each (event, &site->events) {
        uint32_t *last = &previous[analysis_event(analysis, *event)->thread];
        bool is_first = *last == 0 || left_between(analysis, loop, *last - 1, *event);
        *last = *event + 1;
        *is_waited_on |= analysis_wait(analysis, *event)->state > VERDICT_NEEDLESS;
        is_possible =
            is_possible && (is_first || analysis_copy(analysis, *event)->reason == REASON_DUPLICATE);
        if (!is_first)
            array_push(changes, (struct change){.event = *event, .flags = CHANGE_DROP});
    }
    free(previous);
    return is_possible;
}

// Before the loop, the copy overtakes the header and the statements above it. They must have nothing to do
// with it, nor with what it waits for, as output and a signal to a kernel or a thread may.
static bool can_go_first(const struct rewrite_context *context, const struct site *site,
                         const struct node *loop, const id_set *used)
{
    if (!runs_in_every_round(site->statement, loop) ||
        !first_round_reaches(context->flow, loop, site->statement) ||
        check_names(context->arena, site->statement, loop, NULL))
        return false;
    struct effects earlier = {0};
    for (const struct node *node = site->statement; node != loop; node = node->parent) {
        for (const struct node *before = node->parent->first_child; before != node; before = before->next)
            effects_add(context->flow, before, NULL, &earlier);
    }
    const char *name;
    struct effects copy = {0};
    effects_add(context->flow, site->statement, NULL, &copy);
    bool is_apart = (earlier.flags & ~(unsigned)(EFFECT_ALLOCATE | EFFECT_LIBRARY_STATE)) == 0 &&
                    !effects_change(context->flow, &earlier, used, &name) &&
                    !effects_change(context->flow, &copy, &earlier.sets[HOST_READS], &name) &&
                    !(earlier.flags & EFFECT_ALLOCATE &&
                      find_use_after_leaving(context->arena, context->flow, loop, &copy.sets[DEVICE_WRITES]));
    effects_free(&copy);
    effects_free(&earlier);
    return is_apart;
}

// `wait` is what the other rounds do in its place, or NULL.
static void write_once(const struct rewrite_context *context, const struct site *site,
                       const struct node *loop, const char *wait, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    edit_copy_behind_flag(context, site, loop, wait, &proposal->edits);
    proposal->action = arena_format(arena, "copy only in the first round of the loop at %s%s",
                                    node_place(arena, loop), wait ? ", and keep its wait" : "");
}

static void write_hoisted(const struct rewrite_context *context, const struct site *site,
                          const struct node *loop, struct proposal *proposal)
{
    edit_insert_before(context->arena, &proposal->edits, loop,
                       statement_lines(context->arena, site->statement));
    edit_remove(context->arena, &proposal->edits, site->statement);
    proposal->hoisted = site->statement;
    proposal->loop = (struct node *)loop;
    proposal->action =
        arena_format(context->arena, "copy once, before the loop at %s", node_place(context->arena, loop));
}

static struct proposal start_proposal(const struct site *site, const change_list *changes, const char *doubt,
                                      unsigned more_flags)
{
    struct proposal proposal = {
        .doubt = doubt, .assumption = "neither the copy's source nor its destination changes in the loop"};
    array_each (change, changes)
        array_push(&proposal.changes,
                   (struct change){.event = change->event, .flags = change->flags | more_flags});
    array_push(&proposal.removed, site->statement);
    return proposal;
}

static void add_proposals(const struct rewrite_context *context, const struct site *site,
                          const struct node *loop, const change_list *changes, bool is_waited_on,
                          proposal_list *proposals)
{
    id_set used = objects_of_copy(context, site->statement);
    const char *data_doubt = check_unchanged(context->arena, context->flow, loop,
                                             (const struct node *[]){site->statement, NULL}, &used);
    data_doubt = data_doubt
                     ? data_doubt
                     : check_copy_repeats(context->arena, context->flow, context->usage, site->statement);
    const char *wait_doubt = doubt_about_copys_wait(context, site);
    if (!is_waited_on && !objection_is_final(wait_doubt)) {
        struct proposal proposal = start_proposal(site, changes, data_doubt ? data_doubt : wait_doubt, 0);
        if (!data_doubt)
            proposal.assumption = "nothing relies on the copy's waiting for earlier work";
        if (can_go_first(context, site, loop, &used) && !loop_pays_owed_wait(context, loop))
            write_hoisted(context, site, loop, &proposal);
        else
            write_once(context, site, loop, NULL, &proposal);
        array_push(proposals, proposal);
    }
    const char *wait = site_as_wait(context, site);
    if (wait && (is_waited_on || wait_doubt)) {
        struct proposal proposal = start_proposal(site, changes, data_doubt, CHANGE_KEEP_WAIT);
        write_once(context, site, loop, wait, &proposal);
        array_push(proposals, proposal);
    }
    array_free(&used);
}

static const char *propose_for_loop(const struct rewrite_context *context, const struct site *site,
                                    struct node *loop, proposal_list *proposals)
{
    change_list changes = {0};
    bool is_waited_on = false;
    size_t before = proposals->count;
    const char *problem = check_room_around(context->arena, loop, site->statement, true);
    if (!predict(context->analysis, site, loop, &changes, &is_waited_on))
        problem = arena_format(context->arena, "some copies after the first in the loop at %s may be needed",
                               node_place(context->arena, loop));
    bool is_upload =
        copy_direction(context->analysis->recording,
                       analysis_event(context->analysis, site->events.items[0])) == DIRECTION_UPLOAD;
    if (!problem && !is_upload && gpu_may_write_source(context, site->call, loop))
        problem = "the loop's work may write what is copied, though it gave the same bytes in this run";
    problem = problem ? problem : find_certain_change(context->arena, context->flow, site->statement);
    if (!problem)
        add_proposals(context, site, loop, &changes, is_waited_on, proposals);
    array_free(&changes);
    return problem || proposals->count > before ? problem
                                                : "the program relies on the copy's waiting for earlier work";
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    return propose_for_each_loop(context, site, propose_for_loop, proposals);
}

const struct statement_rewrite hoist_copy = {"copy.duplicate", propose, .allows_condition = true};
