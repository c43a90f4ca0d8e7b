// Takes the wait off the end of a function, and gives it to those callers that need it: after the loop around
// the call, further down the call's block, or right after the call.
#include "advisor/rewrites/moved_wait.h"
#include "advisor/rewrites/wait_motion.h"

#include "advisor/tree/skipped_code.h"

struct push {
    const struct rewrite_context *context;
    const struct site *site;
    const struct node *query;    // below the wait, or NULL
    const struct symbol *stream; // the parameter that the wait names, or NULL
    bool allows_doubt;
    struct proposal proposal;
};

// A function that does nothing else is edited where it is called.
static bool ends_its_function(const struct push *push)
{
    const struct node *statement = push->site->statement;
    const struct function *function = statement->function;
    const struct node *next = push->query ? push->query->next : statement->next;
    bool returns_at_once = !next || (next->kind == NODE_RETURN &&
                                     (!next->first_child || next->first_child->flags & NODE_IS_CONSTANT));
    return node_previous(statement) && statement->parent->parent == function->body && returns_at_once &&
           function->callers.count > 0 && !function->has_hidden_callers && !function->is_constructor &&
           !(function->owner && function->owner->is_closure);
}

// The stream need not be valid then, nor the GPU usable.
static bool may_return_before(const struct node *statement)
{
    for (const struct node *above = statement->parent->first_child; above != statement; above = above->next) {
        each_node (node, above) {
            if (node->kind == NODE_RETURN || node->kind == NODE_GOTO)
                return true;
        }
    }
    return false;
}

// Whether it means the same in another function, but for the stream that the wait names.
static bool can_stand_elsewhere(const struct push *push, const struct node *statement)
{
    each_node (node, statement) {
        bool is_own = node->kind == NODE_NAME && node_contains(statement, node->symbol->declaration);
        bool is_stream =
            push->stream && node->symbol == push->stream && node_contains(push->site->cuda_call, node);
        bool is_nested = node->callee
                             ? !node->callee->is_global
                             : node->kind == NODE_NAME && !is_own && !is_stream && !node->symbol->is_global &&
                                   !matches_any(node->symbol->name, "stderr stdout cerr cout");
        if (is_nested || (node->kind >= NODE_GOTO && node->kind <= NODE_RETURN))
            return false;
    }
    return true;
}

// NULL if the wait cannot be written there. Further down in its own file, its checking macro is known.
static const char *lines_at_caller(const struct push *push, const struct node *call)
{
    struct arena *arena = push->context->arena;
    const struct site *site = push->site;
    const struct source *source = call->function->source;
    bool knows_names =
        source == site->statement->function->source
            ? call->start > site->statement->start &&
                  !find_word(source_slice(arena, source, site->statement->start, call->start), "undef")
            : ends_with(source->path, ".cu") && !site_is_checked(site) && !push->query;
    const char *stream = push->stream ? simple_text(arena, node_argument_for(call, push->stream)) : NULL;
    if (!knows_names || !function_is_readable(call->function) ||
        (push->stream &&
         (!stream || !is_constant_within(push->context->flow, node_argument_for(call, push->stream), call))))
        return NULL;
    const char *wait = stream ? stream_wait_like(arena, site->cuda_call, stream) : NULL;
    return moved_wait_lines(push->context, &(struct moved_wait){site, push->query, wait});
}

static id_array events_through(const struct push *push, const struct node *statement)
{
    id_array events = {0};
    array_each (event, &push->site->events) {
        if (event_may_be_within(push->context->analysis, *event, statement))
            array_push(&events, *event);
    }
    return events;
}

static bool has_room_after(const struct push *push, const struct node *call, const struct node *loop)
{
    struct arena *arena = push->context->arena;
    return !check_room_around(arena, loop, statement_of(call), false) && !check_single_exit(arena, loop) &&
           !program_changes_device(push->context) &&
           can_wait_in_any_case(push->context, push->site, statement_of(call), loop) &&
           (!push->stream ||
            (is_constant_within(push->context->flow, node_argument_for(call, push->stream), loop) &&
             can_run_outside(statement_of(call), call, loop)));
}

// It follows the path from the wait itself, so that what the function destroys as it returns is seen too.
static const char *doubt_at_caller(const struct push *push, struct wait_question question)
{
    question.caller = question.statement;
    question.statement = push->site->statement;
    question.repeats_query = push->query != NULL;
    return check_wait(push->context->arena, push->context->flow, push->context->usage, &question);
}

// Whether this caller can do without the wait: until the loop has ended, or altogether if that is NULL.
static bool try_without(struct push *push, const struct node *call, const struct node *loop,
                        const id_array *events)
{
    const struct rewrite_context *context = push->context;
    array_each (event, events) {
        if (loop ? !wait_can_follow_loop(context->analysis, *event, loop)
                 : analysis_wait(context->analysis, *event)->state != VERDICT_NEEDLESS)
            return false;
    }
    const char *doubt = doubt_at_caller(push, (struct wait_question){statement_of(call), .loop = loop});
    if (events->count == 0 || objection_is_final(doubt) || (doubt && !push->allows_doubt))
        return false;
    push->proposal.doubt = either(push->proposal.doubt, doubt);
    for (size_t i = 0; i < events->count; i++) {
        bool stays = loop && (i + 1 == events->count ||
                              left_between(context->analysis, loop, events->items[i], events->items[i + 1]));
        if (!stays)
            array_push(&push->proposal.changes, (struct change){events->items[i], CHANGE_DROP});
    }
    return true;
}

// Returns the statement after which this caller waits.
static const struct node *place_in_block(struct push *push, const struct node *call, const id_array *events)
{
    const struct rewrite_context *context = push->context;
    const struct node *statement = statement_of(call);
    struct wait_motion motion = {statement, push->stream ? node_argument_for(call, push->stream) : NULL,
                                 events};
    const struct node *last_passed = events->count > 0 ? wait_motion_end(context, &motion) : NULL;
    const char *doubt =
        last_passed ? doubt_at_caller(push, (struct wait_question){statement, .last_passed = last_passed})
                    : NULL;
    if (!last_passed || objection_is_final(doubt) || (doubt && !push->allows_doubt)) {
        doubt = doubt_at_caller(push, (struct wait_question){statement, .last_passed = statement});
        push->proposal.doubt = either(push->proposal.doubt, doubt);
        return statement;
    }
    push->proposal.doubt = either(push->proposal.doubt, doubt);
    wait_motion_predict(context->analysis, &motion, last_passed, &push->proposal.changes);
    return last_passed;
}

// For a likely edit, a wait after the loop costs nothing and covers more than the recording showed.
static bool serve_caller(struct push *push, const struct node *call)
{
    struct arena *arena = push->context->arena;
    const struct node *statement = statement_of(call);
    const char *lines = lines_at_caller(push, call);
    if (!statement || node_without_conversions(statement) != call || node_is_removed(statement) ||
        statement_gives_value(statement) || call->flags & NODE_IN_MACRO || !lines ||
        follows_pragma(arena, statement))
        return false;
    const struct node *loop = enclosing_loop(statement);
    id_array events = events_through(push, statement);
    array_push(&push->proposal.quoted, (struct node *)call);
    bool needs_none = !push->allows_doubt && try_without(push, call, NULL, &events);
    if (!needs_none && loop && has_room_after(push, call, loop) && try_without(push, call, loop, &events))
        edit_insert_after(arena, &push->proposal.edits, loop, lines);
    else if (!needs_none && !try_without(push, call, NULL, &events))
        edit_surround(arena, &push->proposal.edits, place_in_block(push, call, &events), "", lines);
    array_free(&events);
    return true;
}

// Callers in two instances of a template have one text, and might need different edits.
static const char *add_proposal(struct push push, proposal_list *proposals)
{
    struct arena *arena = push.context->arena;
    struct node *statement = push.site->statement;
    const node_array *callers = &statement->function->callers;
    const char *problem =
        find_skipped_use(arena, push.context->flow->program, statement->function->name, "*");
    array_each (call, callers) {
        bool has_twin = false;
        array_each (other, callers)
            has_twin = has_twin || (other != call && node_is_twin(*other, *call));
        if (!problem && (has_twin || !serve_caller(&push, *call)))
            problem =
                arena_format(arena, "the caller at %s cannot take the wait over", node_place(arena, *call));
    }
    push.proposal.action = arena_format(arena, "move the wait out of `%s`, to where its callers need it",
                                        statement->function->name);
    push.proposal.may_wait_for_more = true;
    push.proposal.assumption = "its callers need nothing from the GPU before their next wait";
    edit_remove(arena, &push.proposal.edits, statement);
    array_push(&push.proposal.removed, statement);
    if (push.query)
        array_push(&push.proposal.quoted, (struct node *)push.query);
    if (problem)
        proposal_free(&push.proposal);
    else
        array_push(proposals, push.proposal);
    return problem;
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    struct push push = {context, site, error_query_after(context, site->statement)};
    if (!site->cuda_call || site->statement->parent->kind != NODE_BLOCK || !ends_its_function(&push) ||
        node_calls(site->cuda_call, CALL_EVENT_WAIT) || program_captures(context))
        return NULL;
    if (node_stream(site->cuda_call)) {
        const struct node *stream = node_stream(site->cuda_call);
        push.stream = stream->kind == NODE_NAME ? stream->symbol : NULL;
        if (!push.stream || !push.stream->is_parameter ||
            !is_constant_within(context->flow, stream, site->statement->parent))
            return NULL;
    }
    bool may_do_harm = push.stream || site_is_checked(site) || push.query;
    if (may_do_harm && may_return_before(site->statement))
        return NULL;
    if (!can_stand_elsewhere(&push, site->statement) ||
        (push.query && !can_stand_elsewhere(&push, push.query)))
        return NULL;
    const char *problem = add_proposal(push, proposals);
    push.allows_doubt = true;
    return problem ? problem : add_proposal(push, proposals);
}

const struct statement_rewrite push_wait = {"sync.unnecessary sync.early", propose};
