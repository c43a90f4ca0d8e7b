#include "advisor/rewrites/wait_places.h"

#include "analyzer/model/places.h"

node_array loops_of_path(const struct rewrite_context *context, const struct call_path *path)
{
    const struct recording *recording = context->analysis->recording;
    node_array loops = {0};
    for (size_t depth = 0; depth < stack_depth(recording, path->stack); depth++) {
        node_array calls =
            calls_at_frame(context->flow->program, stack_frame_at(recording, path->stack, depth));
        struct node *loop = calls.count > 0 ? enclosing_loop(*array_last(&calls)) : NULL;
        for (; loop && !node_array_has(&loops, loop); loop = enclosing_loop(loop))
            array_push(&loops, loop);
        array_free(&calls);
    }
    return loops;
}

static bool is_rare_branch(const struct analysis *analysis, const struct node *node)
{
    const struct node *choice = node->parent;
    if (!choice || (choice->kind != NODE_IF && choice->kind != NODE_SWITCH) || statement_of(node) != node)
        return false;
    array_each (path, &analysis->paths.list) {
        if (path->stack != 0 && event_may_be_within(analysis, path->events[0], node))
            return false;
    }
    return true;
}

static uint64_t key_of(const struct node *node)
{
    return hash_pair(node->number, 0);
}

// Marks the code around a node, and around the calls that lead to it. With `analysis`, that ends at a rare
// branch.
static void mark_around(const struct flow *flow, const struct analysis *analysis, const struct node *node,
                        struct map *marks)
{
    const struct function *function = node->function;
    for (; node; node = node->parent) {
        if (map_get(marks, key_of(node)) || (analysis && is_rare_branch(analysis, node)))
            return;
        map_put(marks, key_of(node), 1);
    }
    array_each (instance, flow_instances(flow, function)) {
        array_each (caller, &(*instance)->callers) {
            if (step_node(*caller) && !(analysis && instruction_at(*caller)->flags & IS_DOOMED))
                mark_around(flow, analysis, step_node(*caller), marks);
        }
    }
}

size_t loops_free_of(const struct rewrite_context *context, const node_array *loops, const struct node *place)
{
    struct map around = {0};
    size_t count = 0;
    mark_around(context->flow, context->analysis, place, &around);
    while (count < loops->count && !map_get(&around, key_of(loops->items[count]->body)))
        count++;
    map_free(&around);
    return count;
}

bool loop_pays_owed_wait(const struct rewrite_context *context, const struct node *loop)
{
    struct map around = {0};
    array_each (place, &context->accepted->wait_places)
        mark_around(context->flow, NULL, place->statement, &around);
    bool pays = map_get(&around, key_of(loop->body));
    map_free(&around);
    return pays;
}

struct place_search {
    const struct rewrite_context *context;
    struct map around_waits;
    wait_place_list candidates;
};

static bool may_wait(const struct place_search *search, const struct node *node)
{
    return map_get(&search->around_waits, key_of(node));
}

static void add_after_last_wait(struct place_search *search, const struct node *block, const struct node *end)
{
    struct node *last = NULL;
    for (struct node *statement = block->first_child; statement != end; statement = statement->next)
        last = may_wait(search, statement) ? statement : last;
    if (last)
        array_push(&search->candidates, (struct wait_place){last, .is_after = true});
}

// For what a function does as it ends.
static void add_ends(struct place_search *search, const struct node *scope)
{
    each_child (block, scope->function->body) {
        if (block->kind == NODE_BLOCK)
            add_after_last_wait(search, scope->kind == NODE_BLOCK && scope->parent ? scope : block, NULL);
    }
    each_node (node, scope->function->body) {
        if (node->kind == NODE_RETURN && statement_of(node) && !may_wait(search, statement_of(node)) &&
            !flow_is_doomed_at(search->context->flow, statement_of(node), DO_ENTER))
            array_push(&search->candidates, (struct wait_place){statement_of(node)});
    }
}

// The statements around a step that cannot reach a wait, the innermost first. Returns the first node around
// it that can, or NULL.
static const struct node *find_statements_around(const struct place_search *search, struct step step,
                                                 node_array *statements)
{
    for (;; step = step.instance->callers.items[0]) {
        for (const struct node *node = instruction_at(step)->node; node; node = node->parent) {
            if (may_wait(search, node))
                return node;
            if (statement_of(node) == node)
                array_push(statements, (struct node *)node);
        }
        if (step.instance->callers.count != 1 ||
            step.instance->callers.items[0].instance->number >= step.instance->number)
            return NULL;
    }
}

static void add_ends_of_main(struct place_search *search)
{
    array_each (function, &search->context->flow->program->functions) {
        if ((*function)->is_main && (*function)->body)
            add_ends(search, (*function)->body);
    }
}

// One place early on serves many hazards, so the outer ones come first.
static void find_candidates(struct place_search *search, struct step hazard)
{
    node_array statements = {0};
    const struct node *common = find_statements_around(search, hazard, &statements);
    const struct node *outermost = statements.count > 0 ? *array_last(&statements) : NULL;
    if (!common || !common->function->source)
        add_ends_of_main(search);
    else if (!outermost || outermost->function != common->function)
        add_ends(search, common);
    else if (common->kind == NODE_BLOCK && outermost->parent == common)
        add_after_last_wait(search, common, outermost);
    for (size_t i = statements.count; i-- > 0;)
        array_push(&search->candidates, (struct wait_place){statements.items[i]});
    array_free(&statements);
}

bool place_can_take_call(const struct rewrite_context *context, struct wait_place place)
{
    const struct node *statement = place.statement;
    const struct function *function = statement->function;
    bool is_jump = statement->kind >= NODE_GOTO && statement->kind <= NODE_THROW;
    bool is_plain = statement->kind != NODE_LABEL && statement->kind != NODE_DIRECTIVE &&
                    (statement->kind != NODE_BLOCK || statement->parent->kind == NODE_BLOCK) &&
                    statement->parent->kind != NODE_TRY && statement->parent->kind != NODE_CATCH &&
                    statement->parent != function->body && statement->end > statement->start &&
                    statement_can_be_surrounded(statement);
    return is_plain && !(is_jump && place.is_after) && function->source && function->is_users &&
           function_is_readable(function) && !follows_pragma(context->arena, statement) &&
           !check_plain_helper_room(context->arena, context->flow->program, statement);
}

struct wait_place find_wait_place(const struct rewrite_context *context, const node_array *waits,
                                  const node_array *loops, struct step hazard, const wait_place_list *known)
{
    struct place_search search = {context};
    struct wait_place best = {0};
    size_t best_count = 0;
    array_each (wait, waits)
        mark_around(context->flow, NULL, *wait, &search.around_waits);
    find_candidates(&search, hazard);
    array_each (place, &search.candidates) {
        if (wait_places_have(known, *place) || flow_may_run_in_parallel(context->flow, place->statement) ||
            node_is_removed(place->statement) || !place_can_take_call(context, *place))
            continue;
        size_t count = 1 + loops_free_of(context, loops, place->statement);
        best = count > best_count ? *place : best;
        best_count = GREATER(best_count, count);
    }
    array_free(&search.candidates);
    map_free(&search.around_waits);
    return best;
}

// The outermost that starts on the frame's line, or else the innermost that spans it. NULL if there is none.
static struct node *statement_at(const struct program *program, const struct frame *frame)
{
    struct node *found = NULL;
    array_each (function, &program->functions) {
        if (frame->file == 0 || !(*function)->is_live || !(*function)->body || !(*function)->source ||
            (*function)->source->recorded_file != frame->file)
            continue;
        each_node (node, (*function)->body) {
            if (node->kind != NODE_BLOCK && node->end > 0 && node_first_line(node) <= frame->line &&
                frame->line <= node_last_line(node) && statement_of(node) == node &&
                (!found || node_first_line(found) < node_first_line(node)))
                found = node;
        }
    }
    return found;
}

struct wait_place find_wait_place_on_stack(const struct rewrite_context *context, const node_array *waits,
                                           uint32_t stack)
{
    const struct recording *recording = context->analysis->recording;
    struct place_search search = {context};
    struct wait_place place = {0};
    array_each (wait, waits)
        mark_around(context->flow, NULL, *wait, &search.around_waits);
    for (size_t depth = 0; !place.statement && depth < stack_depth(recording, stack); depth++) {
        struct wait_place own = {
            statement_at(context->flow->program, stack_frame_at(recording, stack, depth))};
        if (own.statement && may_wait(&search, own.statement))
            break;
        place = own.statement && !node_is_removed(own.statement) && place_can_take_call(context, own) ? own
                                                                                                      : place;
    }
    map_free(&search.around_waits);
    return place;
}
