// Makes a wait cover only the work that is needed: that of one stream, or that up to an event. If the rest of
// the work may be needed later, the wide wait comes once, after the loop.
#include "advisor/rewrites/moved_wait.h"

#include "analyzer/model/calls.h"

struct narrowing {
    const struct rewrite_context *context;
    const struct site *site;
    struct node *loop;
    struct node *work;  // the statement above the wait that gives the GPU the needed work
    struct node *call;  // the last in it that does, or NULL if a helper does
    const char *stream; // as it is written there
    bool takes_event;
    bool waits_after_loop;
};

static struct node *find_work(const struct analysis *analysis, const struct site *site)
{
    array_each (event, &site->events) {
        const struct wait_verdict *verdict = analysis_wait(analysis, *event);
        if (verdict->state <= VERDICT_NEEDLESS || verdict->stream == SEVERAL_STREAMS)
            continue;
        for (struct node *above = node_previous(site->statement); above && above->kind != NODE_LABEL;
             above = node_previous(above)) {
            if (event_may_be_within(analysis, verdict->needed_work, above))
                return above;
        }
    }
    return NULL;
}

static const char *find_stream(struct narrowing *narrowing)
{
    const struct rewrite_context *context = narrowing->context;
    each_node (node, narrowing->work) {
        if (node->kind == NODE_CALL && call_gives_gpu_work(node) && runs_whenever(node, narrowing->work))
            narrowing->call = node;
    }
    const struct node *stream = narrowing->call ? node_stream(narrowing->call) : NULL;
    if (!stream)
        return narrowing->call || !gpu_usage_has_side_streams(context->usage) ? "0" : NULL;
    for (const struct node *node = narrowing->work; node != narrowing->site->statement; node = node->next) {
        if (node->kind == NODE_LABEL || node->kind == NODE_DIRECTIVE ||
            !is_constant_within(context->flow, stream, node) ||
            check_not_hidden(context->arena, stream, node))
            return NULL;
    }
    return simple_text(context->arena, stream);
}

static bool is_widened_only_after_loop(const struct narrowing *narrowing, uint32_t event)
{
    const struct analysis *analysis = narrowing->context->analysis;
    uint32_t widened_by = analysis_wait(analysis, event)->widened_by;
    return narrowing->waits_after_loop &&
           (wait_can_follow_loop(analysis, event, narrowing->loop) ||
            (widened_by != 0 && !event_may_be_within(analysis, widened_by, narrowing->loop)));
}

// False if a recorded wait needed more than the narrow one would give.
static bool predict(const struct narrowing *narrowing, change_list *changes)
{
    const struct analysis *analysis = narrowing->context->analysis;
    uint32_t previous = 0;
    array_each (event, &narrowing->site->events) {
        const struct wait_verdict *verdict = analysis_wait(analysis, *event);
        uint32_t work = last_event_within(analysis, narrowing->work, previous, *event);
        while (work != NO_EVENT && !event_is_stream_operation(analysis_event(analysis, work)))
            work = last_event_within(analysis, narrowing->work, previous, work);
        previous = *event;
        if (work == NO_EVENT)
            return false;
        uint32_t stream = analysis_event(analysis, work)->stream;
        if (verdict->state == VERDICT_NEEDLESS ||
            (verdict->stream == stream && (!narrowing->takes_event || verdict->needed_work <= work)))
            array_push(changes, (struct change){*event, narrowing->takes_event ? CHANGE_AWAIT : CHANGE_NARROW,
                                                work, stream});
        else if (!is_widened_only_after_loop(narrowing, *event))
            return false;
    }
    return true;
}

static const char *like_wait(const struct narrowing *narrowing, const char *call)
{
    return statement_lines_with(narrowing->context->arena, narrowing->site->statement,
                                narrowing->site->cuda_call, call);
}

// Returns the call that waits for it.
static const char *write_event(const struct narrowing *narrowing, text_edit_list *edits)
{
    struct arena *arena = narrowing->context->arena;
    const char *name =
        new_variable_name(narrowing->context, narrowing->work, name_stem(narrowing->work), "ready");
    const char *creation = like_wait(
        narrowing, arena_format(arena, "cudaEventCreateWithFlags(&%s, cudaEventDisableTiming)", name));
    edit_insert_before(arena, edits, narrowing->loop,
                       arena_format(arena, "cudaEvent_t %s;\n%s", name, creation));
    edit_insert_after(
        arena, edits, narrowing->work,
        like_wait(narrowing, arena_format(arena, "cudaEventRecord(%s, %s)", name, narrowing->stream)));
    edit_insert_after(arena, edits, narrowing->loop,
                      like_wait(narrowing, arena_format(arena, "cudaEventDestroy(%s)", name)));
    return arena_format(arena, "cudaEventSynchronize(%s)", name);
}

static const char *find_doubt(const struct narrowing *narrowing)
{
    const struct rewrite_context *context = narrowing->context;
    const struct site *site = narrowing->site;
    struct wait_question question = {
        site->statement,
        .loop = narrowing->waits_after_loop ? narrowing->loop : NULL,
        .kept_statement = narrowing->work,
        .kept_call = narrowing->call,
        .takes_event = narrowing->takes_event,
    };
    return check_wait(context->arena, context->flow, context->usage, &question);
}

// If there is one already, no later edit may take it away.
static void wait_after_loop(const struct narrowing *narrowing, struct proposal *proposal)
{
    struct arena *arena = narrowing->context->arena;
    struct node *next = narrowing->loop->next;
    const struct node *wait = next && !node_is_removed(next) ? statement_call(next, CALL_DEVICE_WAIT) : NULL;
    if (wait && runs_whenever(wait, next) &&
        statement_only_makes_call(narrowing->context->flow, next, EFFECT_WAIT) &&
        node_value_is_used(wait) >= site_is_checked(narrowing->site))
        array_push(&proposal->replaced, next);
    else
        edit_insert_after(arena, &proposal->edits, narrowing->loop,
                          statement_lines_without_comments(arena, narrowing->site->statement));
}

// Returns whether it is safe.
static bool add_proposal(const struct narrowing *narrowing, proposal_list *proposals)
{
    struct arena *arena = narrowing->context->arena;
    const struct site *site = narrowing->site;
    struct proposal proposal = {
        .action = arena_format(arena, "wait only for the %s at %s%s",
                               narrowing->takes_event ? "work up to that" : "stream of the work",
                               node_place(arena, narrowing->work),
                               narrowing->waits_after_loop ? ", and for the rest after the loop" : ""),
        .doubt = find_doubt(narrowing),
        .assumption = "nothing needs the rest of the GPU's work before the next wait",
        .may_wait_for_more = narrowing->waits_after_loop || !node_calls(site->cuda_call, CALL_DEVICE_WAIT),
    };
    if (!predict(narrowing, &proposal.changes) || objection_is_final(proposal.doubt)) {
        proposal_free(&proposal);
        return false;
    }
    const char *wait = narrowing->takes_event ? write_event(narrowing, &proposal.edits)
                                              : stream_wait_like(arena, site->cuda_call, narrowing->stream);
    edit_bytes(&proposal.edits, site->cuda_call, expression_start(site->cuda_call),
               expression_end(site->cuda_call), wait);
    if (narrowing->waits_after_loop)
        wait_after_loop(narrowing, &proposal);
    array_push(&proposal.removed, site->statement);
    array_push(&proposal.quoted, narrowing->work);
    array_push(&proposal.quoted, site->statement);
    array_push(proposals, proposal);
    return !proposal.doubt;
}

static bool has_room_around_loop(const struct narrowing *narrowing)
{
    struct arena *arena = narrowing->context->arena;
    const struct node *statement = narrowing->site->statement;
    const struct node *loop = narrowing->loop;
    const struct node *stream = node_stream(narrowing->site->cuda_call);
    return loop && !check_room_around(arena, loop, statement, true) &&
           !check_names(arena, statement, loop, NULL) && !check_single_exit(arena, loop) &&
           !program_changes_device(narrowing->context) &&
           can_wait_in_any_case(narrowing->context, narrowing->site, statement, loop) &&
           !(effect_flags(narrowing->context->flow, loop) & EFFECT_DEVICE_CHANGE) &&
           (!stream || (is_constant_within(narrowing->context->flow, stream, loop) &&
                        can_run_outside(statement, narrowing->site->call, loop)));
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    struct narrowing narrowing = {context, site, enclosing_loop(site->statement)};
    if (!site->cuda_call || check_call_text(context->arena, site->cuda_call) ||
        site->statement->parent->kind != NODE_BLOCK)
        return "the wait is not written out in a block";
    narrowing.work = find_work(context->analysis, site);
    narrowing.stream = narrowing.work && !node_is_removed(narrowing.work) ? find_stream(&narrowing) : NULL;
    if (!narrowing.stream)
        return "the needed work and its stream are not named above the wait, in its block";
    bool has_room = has_room_around_loop(&narrowing);
    bool can_take_event = has_room && starts_with(site->cuda_call->name, "cuda");
    for (int takes_event = !node_calls(site->cuda_call, CALL_DEVICE_WAIT); takes_event <= can_take_event;
         takes_event++) {
        narrowing.takes_event = takes_event;
        narrowing.waits_after_loop = false;
        if (add_proposal(&narrowing, proposals) || !has_room)
            continue;
        narrowing.waits_after_loop = true;
        add_proposal(&narrowing, proposals);
    }
    return "some of the waits needed more than that work";
}

const struct statement_rewrite narrow_wait = {"sync.wide", propose};
