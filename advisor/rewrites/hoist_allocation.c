// Moves an allocation to before its loop and the free to after it. Where the free's waiting may be relied on,
// a plain wait stays in its place.
#include "advisor/rewrites/rewrites.h"

#include "advisor/prove/buffer_family.h"

#include <string.h>

struct pair {
    const struct site *site;
    const struct node *pointer; // the place that the allocation writes
    struct node *free_statement;
    struct node *free_call;
    struct node *declaration; // the statement that declares the pointer, if that has to move too
    bool is_always_made;      // or else it stays where it is, behind a flag
};

static struct node *free_in(const struct node *statement, const struct node *pointer)
{
    for (const struct node *node = statement; node; node = node_following(node, statement)) {
        if (node_calls(node, CALL_FREE) && !node->library->is_async &&
            node_is_same_place(node->first_child, pointer) && !node_handles_failure(node))
            return (struct node *)node;
    }
    return NULL;
}

// The free has to follow in the same block, with no way around it: a buffer that is kept is not to be reused.
static const char *find_pair(const struct rewrite_context *context, const struct site *site,
                             struct pair *pair)
{
    const struct node *address =
        site->cuda_call ? node_without_conversions(site->cuda_call->first_child) : NULL;
    if (!address || address->kind != NODE_ADDRESS || site->statement->parent->kind != NODE_BLOCK)
        return "the allocation and its free are not plain statements of one block";
    *pair = (struct pair){.site = site, .pointer = node_without_conversions(address->first_child)};
    for (struct node *statement = site->statement->next; statement; statement = statement->next) {
        pair->free_call = free_in(statement, pair->pointer);
        pair->free_statement = statement;
        if (pair->free_call && statement_only_makes_call(context->flow, statement, EFFECT_FREE) &&
            statement_of(pair->free_call) == statement)
            return NULL;
        if (pair->free_call || find_jump_out(statement))
            return arena_format(context->arena, "the statement at %s may free the buffer, or skip its free",
                                node_place(context->arena, statement));
    }
    return "the allocation and its free are not plain statements of one block";
}

// In its new scope a name must neither clash with another variable nor hide one.
static bool is_named_around(const struct node *declarations, const struct node *loop, const char *name)
{
    const struct node *scope = loop->parent;
    array_each (parameter, &loop->function->parameters) {
        if (same_string((*parameter)->name, name))
            return true;
    }
    for (const struct node *node = scope; node; node = node_following(node, scope)) {
        const struct node *origin = node->symbol ? node->symbol->declaration : NULL;
        if (!node->symbol || !same_string(node->symbol->name, name) ||
            (origin && origin->parent == declarations))
            continue;
        if (!origin || !node_contains(scope, origin) || origin->parent->parent == scope ||
            origin->parent->moved_before)
            return true;
    }
    return false;
}

// Whether a variable's first value is null and is never read: the first thing done with it is to allocate it.
// A failed allocation may leave that value.
static bool is_allocated_first(const struct flow *flow, const struct pair *pair, const struct node *variable)
{
    const struct node *block = variable->parent->parent;
    const struct node *use = variable;
    while (use && !(use->kind == NODE_NAME && use->symbol == variable->symbol))
        use = node_following(use, block);
    const struct node *call = use && use->parent->kind == NODE_ADDRESS ? use->parent->parent : NULL;
    while (call && call->kind == NODE_CONVERT)
        call = call->parent;
    return node_is_null(variable->first_child) && !variable->symbol->is_captured && call &&
           node_calls(call, CALL_ALLOCATE) && statement_of(call)->parent == block &&
           runs_whenever(call, statement_of(call)) &&
           (call == pair->site->cuda_call || handling_of_call(flow, call) == FAILURE_ENDS_PROGRAM);
}

// A declaration of several variables moves as a whole. One without a value has none at the start of any
// round.
static const char *check_declaration(const struct rewrite_context *context, struct pair *pair,
                                     const struct node *loop)
{
    const struct symbol *symbol = pair->pointer->symbol;
    pair->declaration = NULL;
    if (pair->pointer->kind != NODE_NAME || !symbol->declaration || !node_contains(loop, symbol->declaration))
        return NULL;
    struct node *statement = symbol->declaration->parent;
    bool can_move = statement->kind == NODE_DECLARATIONS && statement->parent->kind == NODE_BLOCK &&
                    !(statement->flags & NODE_IN_MACRO);
    each_child (variable, statement) {
        can_move = can_move && (!variable->first_child || is_allocated_first(context->flow, pair, variable));
        if (can_move && is_named_around(statement, loop, variable->symbol->name))
            return arena_format(context->arena, "outside the loop, `%s` is another variable",
                                variable->symbol->name);
    }
    if (!can_move || (statement->moved_before && statement->moved_before != loop))
        return arena_format(context->arena, "the declaration of `%s` cannot be moved", symbol->name);
    pair->declaration = statement;
    return check_names(context->arena, statement, loop, symbol);
}

// Above the allocation, the pointer holds what it did before the loop.
static const char *check_earlier_use(struct arena *arena, const struct pair *pair, const struct node *loop)
{
    for (const struct node *node = loop; node != pair->site->statement; node = node_following(node, loop)) {
        if (node->kind == pair->pointer->kind && node_is_same_place(node, pair->pointer) &&
            !node_handles_failure(node))
            return arena_format(arena, "`%s` is used outside the life of the buffer, at %s",
                                node->symbol->name, node_place(arena, node));
    }
    return NULL;
}

// Above a wait, the GPU may not have written the size yet.
static bool reads_gpus_result(const struct rewrite_context *context, const struct node *statement)
{
    struct effects own = {0};
    const char *name;
    effects_add(context->flow, statement, NULL, &own);
    bool reads = cells_overlap(context->flow->cells, &own.sets[HOST_READS], &context->usage->writes, &name);
    effects_free(&own);
    return reads;
}

// By a read of what the allocation writes, or by a free that makes room for it.
static bool may_be_seen_earlier(const struct flow *flow, const struct node *statement,
                                const struct node *loop)
{
    struct effects own = {0};
    struct effects earlier = {0};
    const char *name;
    effects_add(flow, statement, NULL, &own);
    for (const struct node *node = loop; node != statement; node = node_following(node, loop))
        effects_add_own(flow, node, &earlier);
    id_set written = {0};
    array_each (cell, &own.sets[HOST_WRITES]) {
        const struct symbol *variable = cell_variable(flow->cells, *cell);
        if (!variable || !variable->declaration || !node_contains(statement, variable->declaration))
            id_set_add(&written, *cell);
    }
    bool is_seen = earlier.flags & EFFECT_FREE || effects_read(flow, &earlier, &written, &name) ||
                   effects_expose(flow, &earlier, &written, true);
    array_free(&written);
    effects_free(&own);
    effects_free(&earlier);
    return is_seen;
}

static const char *check_shape(const struct rewrite_context *context, struct pair *pair,
                               const struct node *loop)
{
    struct arena *arena = context->arena;
    const struct node *statement = pair->site->statement;
    pair->is_always_made =
        runs_in_every_round(statement, loop) && first_round_reaches(context->flow, loop, statement) &&
        !may_be_seen_earlier(context->flow, statement, loop) && !reads_gpus_result(context, statement);
    const char *problem = check_declaration(context, pair, loop);
    problem = problem ? problem
                      : check_room_around(arena, loop, statement, pair->declaration || !pair->is_always_made);
    problem = problem ? problem : check_room_around(arena, loop, pair->free_statement, false);
    problem = problem ? problem : check_names(arena, statement, loop, pair->pointer->symbol);
    problem = problem ? problem : check_names(arena, pair->free_statement, loop, pair->pointer->symbol);
    problem = problem ? problem : check_earlier_use(arena, pair, loop);
    if (!problem && round_may_skip(context->flow, loop, statement, pair->free_statement))
        return "an exception or a failed call may skip the free, and the loop goes on";
    return problem ? problem : check_single_exit(arena, loop);
}

// A loop that visibly changes the size or the pointer is refused in either tier: a buffer too small is no
// risk worth taking. Returns that reason, and sets `doubt` to what could not be ruled out.
static const char *check_data(const struct rewrite_context *context, const struct pair *pair,
                              const struct node *loop, const char **doubt)
{
    const struct node *own_declaration = pair->declaration ? pair->pointer->symbol->declaration : NULL;
    const struct node *skipped[] = {pair->site->statement, pair->free_statement, own_declaration, NULL};
    struct effects own = {0};
    struct effects rest = {0};
    const char *name = NULL;
    effects_add(context->flow, pair->site->statement, NULL, &own);
    effects_add(context->flow, pair->free_statement, NULL, &own);
    effects_add(context->flow, loop, skipped, &rest);
    const char *problem = NULL;
    array_each (object, &own.sets[HOST_READS]) {
        if (id_set_has(&rest.sets[HOST_WRITES], *object) && context->flow->cells->items[*object].symbol)
            problem = arena_format(context->arena, "the loop changes `%s`",
                                   context->flow->cells->items[*object].symbol->name);
    }
    *doubt = check_unchanged(context->arena, context->flow, loop, skipped, &own.sets[HOST_READS]);
    if (!*doubt && cells_overlap(context->flow->cells, &own.sets[FREED], &rest.sets[FREED], &name))
        *doubt = "another call in the loop may free the buffer";
    *doubt = *doubt ? *doubt : explain_escape(context->arena, context->flow, &own.sets[FREED]);
    effects_free(&own);
    effects_free(&rest);
    return problem;
}

static bool needs_wait_before_reuse(const struct analysis *analysis, uint32_t old, uint32_t new,
                                    const struct node *loop)
{
    const struct lifetime *before = &analysis->lifetimes[old];
    bool has_one_stream =
        before->stream != SEVERAL_STREAMS && before->stream == analysis->lifetimes[new].stream;
    return !has_one_stream || !wait_can_follow_loop(analysis, before->freed, loop);
}

// Drops each allocation that follows another in one run of the loop, and that one's free.
static const char *predict(const struct rewrite_context *context, const struct pair *pair,
                           const struct node *loop, change_list *changes, bool *needs_wait)
{
    const struct analysis *analysis = context->analysis;
    uint32_t *previous = allocate(analysis->recording->threads.count, sizeof *previous);
    const char *problem = NULL;
    array_each (index, &pair->site->events) {
        const struct event *event = analysis_event(analysis, *index);
        uint32_t old = previous[event->thread];
        uint32_t freed = analysis->lifetimes[event->object].freed;
        previous[event->thread] = event->object;
        if (event->object == 0 || freed == NO_EVENT ||
            !event_may_be_within(analysis, freed, pair->free_statement))
            problem = arena_format(context->arena, "not every buffer was freed at %s",
                                   node_place(context->arena, pair->free_statement));
        if (problem)
            break;
        *needs_wait |= !wait_can_follow_loop(analysis, freed, loop);
        if (old == 0 || analysis->lifetimes[old].freed > *index ||
            left_between(analysis, loop, analysis->lifetimes[old].freed, *index))
            continue;
        const struct allocation *allocations = analysis->recording->allocations.items;
        if (allocations[old].bytes != allocations[event->object].bytes ||
            analysis_event(analysis, analysis->lifetimes[old].freed)->context != event->context)
            problem = arena_format(context->arena, "the size or the device varies within the loop at %s",
                                   node_place(context->arena, loop));
        *needs_wait |= needs_wait_before_reuse(analysis, old, event->object, loop);
        array_push(changes, (struct change){.event = *index, .flags = CHANGE_DROP});
        array_push(changes, (struct change){.event = analysis->lifetimes[old].freed, .flags = CHANGE_DROP});
    }
    free(previous);
    return problem;
}

static void write_before_loop(struct arena *arena, const struct pair *pair, struct proposal *proposal)
{
    edit_insert_before(arena, &proposal->edits, proposal->loop,
                       statement_lines(arena, pair->site->statement));
    edit_remove(arena, &proposal->edits, pair->site->statement);
    edit_insert_after(arena, &proposal->edits, proposal->loop, statement_lines(arena, pair->free_statement));
    proposal->hoisted = pair->site->statement;
}

static void write_behind_flag(const struct rewrite_context *context, const struct pair *pair,
                              struct proposal *proposal)
{
    struct arena *arena = context->arena;
    const struct node *loop = proposal->loop;
    const struct node *statement = pair->site->statement;
    const char *flag = new_variable_name(context, loop, name_stem(pair->pointer), "allocated");
    const char *first_time = arena_format(arena, "%s%s", statement_lines(arena, statement),
                                          flag_assignment(arena, loop->function, flag, true));
    edit_insert_before(arena, &proposal->edits, loop, flag_declaration(arena, loop->function, flag));
    edit_replace(arena, &proposal->edits, statement,
                 lines_under(arena, statement, arena_format(arena, "!%s", flag), first_time, NULL));
    edit_insert_after(
        arena, &proposal->edits, loop,
        lines_under(arena, statement, flag, statement_lines(arena, pair->free_statement), NULL));
}

static struct proposal write_proposal(const struct rewrite_context *context, const struct pair *pair,
                                      struct node *loop, const char *wait)
{
    struct arena *arena = context->arena;
    struct proposal proposal = {
        .action = arena_format(arena, "allocate once, %s the loop at %s%s",
                               pair->is_always_made ? "before" : "in the first round of",
                               node_place(arena, loop), wait ? ", and keep the free's wait" : ""),
        .now_waits = wait ? pair->free_statement : NULL,
        .loop = loop,
        .assumption = "the size stays the same in the loop, and nothing else frees the buffer",
        .held_from = pair->site->statement,
        .held_to = pair->free_statement,
        .may_wait_for_more = true,
    };
    if (pair->declaration && !(pair->declaration->flags & NODE_IS_REMOVED)) {
        edit_insert_before(arena, &proposal.edits, loop, statement_lines(arena, pair->declaration));
        edit_remove(arena, &proposal.edits, pair->declaration);
        array_push(&proposal.removed, pair->declaration);
        proposal.declaration = pair->declaration;
    }
    if (pair->is_always_made)
        write_before_loop(arena, pair, &proposal);
    else
        write_behind_flag(context, pair, &proposal);
    edit_remove_or_replace(arena, &proposal.edits, pair->free_statement, wait);
    array_push(&proposal.removed, pair->site->statement);
    array_push(&proposal.removed, pair->free_statement);
    return proposal;
}

static void add_proposals(const struct rewrite_context *context, const struct pair *pair, struct node *loop,
                          const change_list *changes, const char *doubt, bool needs_wait,
                          proposal_list *proposals)
{
    struct wait_question question = {pair->free_statement, .loop = loop};
    const char *wait_doubt = check_wait(context->arena, context->flow, context->usage, &question);
    const char *wait = statement_lines_with(context->arena, pair->free_statement, pair->free_call,
                                            device_wait_like(pair->free_call));
    if (!needs_wait && !objection_is_final(wait_doubt)) {
        struct proposal proposal = write_proposal(context, pair, loop, NULL);
        proposal.doubt = doubt ? doubt : wait_doubt;
        proposal.assumption =
            doubt ? proposal.assumption : "nothing in the loop relies on the free's waiting for the GPU";
        change_list_append(&proposal.changes, changes);
        array_push(proposals, proposal);
    }
    if (wait && (needs_wait || wait_doubt)) {
        struct proposal proposal = write_proposal(context, pair, loop, wait);
        proposal.doubt =
            either(doubt, check_new_place(context->arena, context->flow, context->usage, &question));
        array_each (change, changes)
            array_push(&proposal.changes,
                       (struct change){.event = change->event, .flags = CHANGE_DROP | CHANGE_KEEP_WAIT});
        array_push(proposals, proposal);
    }
}

static const char *propose_for_loop(const struct rewrite_context *context, const struct site *site,
                                    struct node *loop, proposal_list *proposals)
{
    struct pair pair;
    change_list changes = {0};
    const char *doubt = NULL;
    bool needs_wait = false;
    size_t before = proposals->count;
    const char *problem = find_pair(context, site, &pair);
    problem = problem ? problem : predict(context, &pair, loop, &changes, &needs_wait);
    problem = problem ? problem : check_shape(context, &pair, loop);
    problem = problem ? problem : check_data(context, &pair, loop, &doubt);
    if (!problem)
        add_proposals(context, &pair, loop, &changes, doubt, needs_wait, proposals);
    array_free(&changes);
    return problem || proposals->count > before
               ? problem
               : "the program relies on the free's waiting, and a macro hides the call";
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    return propose_for_each_loop(context, site, propose_for_loop, proposals);
}

const struct statement_rewrite hoist_allocation = {"alloc.repeated", propose};
