// Moves a wait from inside a loop to just after it, and to before each jump out of it.
#include "advisor/rewrites/moved_wait.h"

static bool uses_outer_variable(const struct node *statement)
{
    each_node (node, statement) {
        if (node->kind == NODE_NAME && !(node->flags & NODE_IS_CONSTANT) && !node_handles_failure(node) &&
            !node_contains(statement, node->symbol->declaration))
            return true;
    }
    return false;
}

// After the loop, the wait has to be for the stream that each of the waits inside was for.
static const char *check_same_wait(const struct rewrite_context *context, const struct site *site,
                                   const struct node *loop)
{
    if (site->cuda_call && node_calls(site->cuda_call, CALL_DEVICE_WAIT) &&
        !uses_outer_variable(site->statement))
        return NULL;
    if (effect_flags(context->flow, loop) & EFFECT_DESTROY)
        return "the loop may destroy the stream or the event that is waited for";
    struct effects own = {0};
    effects_add(context->flow, site->statement, NULL, &own);
    const struct node *skipped[] = {site->statement, NULL};
    const char *problem =
        check_unchanged(context->arena, context->flow, loop, skipped, &own.sets[HOST_READS]);
    effects_free(&own);
    return problem;
}

// The source does not show which device is current.
static bool waits_for_the_same(const struct analysis *analysis, const struct site *site,
                               const struct node *loop)
{
    for (size_t i = 1; i < site->events.count; i++) {
        const struct event *before = analysis_event(analysis, site->events.items[i - 1]);
        const struct event *event = analysis_event(analysis, site->events.items[i]);
        bool differs = before->context != event->context || before->stream != event->stream ||
                       before->object != event->object;
        if (differs && before->thread == event->thread &&
            !left_between(analysis, loop, site->events.items[i - 1], site->events.items[i]))
            return false;
    }
    return true;
}

static const struct node *repeated_query(const struct rewrite_context *context, const struct site *site,
                                         const struct node *loop)
{
    const struct node *next = error_query_after(context, site->statement);
    return next && !check_names(context->arena, next, loop, NULL) ? next : NULL;
}

static const char *check_jumps(const struct rewrite_context *context, const struct site *site,
                               const struct node *loop)
{
    struct arena *arena = context->arena;
    if (uses_outer_variable(site->statement) && flow_is_doomed_at(context->flow, loop, DO_LEAVE) &&
        find_jump_out(loop))
        return "the loop ends only on the way to a failing exit";
    each_node (node, loop) {
        if (!jump_takes_wait(context->flow, node, loop))
            continue;
        if (node_without_conversions(statement_of(node)) != node || node->flags & NODE_IN_MACRO ||
            check_not_hidden(arena, site->statement, loop))
            return arena_format(arena, "the jump at %s leaves the loop", node_place(arena, node));
    }
    return NULL;
}

// Returns the lines that wait if the loop has come to the wait's old place.
static const char *write_flag(const struct rewrite_context *context, const struct site *site,
                              const struct node *loop, const char *wait, text_edit_list *edits)
{
    struct arena *arena = context->arena;
    const char *flag = new_variable_name(context, loop, "gpu", "busy");
    edit_insert_before(arena, edits, loop, flag_declaration(arena, loop->function, flag));
    edit_replace(arena, edits, site->statement, flag_assignment(arena, loop->function, flag, true));
    return lines_under(arena, site->statement, flag, wait, NULL);
}

static void write_waits(const struct rewrite_context *context, const struct site *site,
                        const struct node *loop, const char *wait, bool needs_flag, text_edit_list *edits)
{
    const char *lines = needs_flag ? write_flag(context, site, loop, wait, edits) : wait;
    if (!needs_flag)
        edit_remove(context->arena, edits, site->statement);
    each_node (node, loop) {
        if (jump_takes_wait(context->flow, node, loop))
            edit_surround(context->arena, edits, statement_of(node), lines, "");
    }
    edit_insert_after(context->arena, edits, loop, lines);
}

// The last wait before the loop is left stands for the one after it.
static void predict(const struct analysis *analysis, const struct site *site, const struct node *loop,
                    change_list *changes)
{
    for (size_t i = 0; i + 1 < site->events.count; i++) {
        uint32_t event = site->events.items[i];
        if (analysis_wait(analysis, event)->state == VERDICT_NEEDLESS &&
            !left_between(analysis, loop, event, site->events.items[i + 1]))
            array_push(changes, (struct change){.event = event, .flags = CHANGE_DROP});
    }
}

static const char *propose_for_loop(const struct rewrite_context *context, const struct site *site,
                                    struct node *loop, proposal_list *proposals)
{
    struct arena *arena = context->arena;
    array_each (event, &site->events) {
        if (!wait_can_follow_loop(context->analysis, *event, loop))
            return arena_format(arena, "some of the waits at %s may be needed inside the loop",
                                node_place(arena, site->statement));
    }
    if (program_captures(context) && !runs_in_every_round(site->statement, loop))
        return "the loop may leave the wait out because a graph is being captured";
    const struct node *query = repeated_query(context, site, loop);
    const char *wait = moved_wait_lines(context, &(struct moved_wait){site, query, .takes_comments = true});
    if (!wait)
        return "a helper makes the wait, and only the query after it reports a fault";
    if (!waits_for_the_same(context->analysis, site, loop))
        return "the loop waits for different things in turn";
    bool needs_flag = !can_run_outside(site->statement, site->call, loop) ||
                      !can_wait_in_any_case(context, site, site->statement, loop);
    const char *problem = check_room_around(arena, loop, site->statement, needs_flag);
    problem = problem ? problem : check_names(arena, site->statement, loop, NULL);
    problem = problem ? problem : check_jumps(context, site, loop);
    problem = problem ? problem : check_same_wait(context, site, loop);
    if (problem)
        return problem;
    struct wait_question question = {site->statement, .loop = loop, .waits_before_jumps = true,
                                     .repeats_query = query != NULL};
    struct proposal proposal = {
        .action = arena_format(arena, "wait once, after the loop at %s", node_place(arena, loop)),
        .doubt = check_wait(arena, context->flow, context->usage, &question),
        .assumption = "nothing in the loop needs the GPU's results",
        .loop = loop,
        .moved_wait = needs_flag ? NULL : site->cuda_call,
        .may_wait_for_more = true,
    };
    bool is_for_event = !site->cuda_call || node_calls(site->cuda_call, CALL_EVENT_WAIT);
    if (!proposal.doubt && is_for_event && gpu_usage_has_side_streams(context->usage))
        proposal.doubt = "the last wait may cover less than the earlier ones did";
    write_waits(context, site, loop, wait, needs_flag, &proposal.edits);
    if (query)
        array_push(&proposal.quoted, (struct node *)query);
    array_push(&proposal.removed, site->statement);
    predict(context->analysis, site, loop, &proposal.changes);
    array_push(proposals, proposal);
    return NULL;
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    return propose_for_each_loop(context, site, propose_for_loop, proposals);
}

const struct statement_rewrite sink_wait = {"sync.unnecessary", propose};
