#include "advisor/flow/path_walk.h"

#include "advisor/flow/effects.h"

// The ways in which control can leave a node on a path that has not ended.
enum way_out {
    FALLS = 1 << 0,
    BREAKS = 1 << 1,
    CONTINUES = 1 << 2,
    RETURNS = 1 << 3,
    VISITED = 1 << 4, // marks an entry of `function_ways`
};

struct walker {
    struct path_walk *walk;
    unsigned char *function_ways;
    bool *returned_from;
    node_array labels; // that a goto led to
};

bool path_walk_object(struct path_walk *walk, const char *objection)
{
    walk->objection = walk->objection ? walk->objection : objection;
    return true;
}

bool path_walk_object_at(struct path_walk *walk, const char *what, const struct node *node)
{
    return path_walk_object(walk, arena_format(walk->arena, "%s at %s", what, node_place(walk->arena, node)));
}

static unsigned walk_node(struct walker *walker, const struct node *node, bool is_certain);

static unsigned walk_function(struct walker *walker, const struct function *function)
{
    unsigned char *ways = &walker->function_ways[function->number];
    if (!(*ways & VISITED)) {
        *ways = VISITED | FALLS; // for a call of itself
        bool was_in_first_call = walker->walk->is_in_first_call;
        walker->walk->is_in_first_call = false;
        *ways = VISITED | (walk_node(walker, function->body, true) ? FALLS : 0);
        walker->walk->is_in_first_call = was_in_first_call;
    }
    return *ways & FALLS;
}

// Which objects are static is not known, so any destructor may run.
static void walk_exit_handlers(struct walker *walker)
{
    const struct program *program = walker->walk->program;
    if (!walker->walk->includes_exit_handlers)
        return;
    bool has_handlers = program_find_call(program, "atexit at_quick_exit on_exit") != NULL;
    array_each (entry, &program->functions) {
        const struct function *function = *entry;
        if (function->is_live && (function->is_destructor || (has_handlers && function->has_hidden_callers)))
            walk_function(walker, function);
    }
}

static bool is_failure_exit(const struct node *call)
{
    const struct node *status = call->first_child;
    return !matches_any(call->name, "*exit _Exit") ||
           (status && status->flags & NODE_IS_CONSTANT && status->value != 0);
}

// What a node itself does, once its children are through.
static unsigned walk_own(struct walker *walker, const struct node *node)
{
    struct path_walk *walk = walker->walk;
    if (node->kind == NODE_CALL && node->callee && !(node->flags & NODE_IS_LAUNCH)) {
        unsigned ways = walk_function(walker, node->callee);
        if (!ways || !(node->flags & (NODE_IS_SCOPE_EXIT | NODE_RETURNS_REFERENCE)))
            return ways;
    }
    if (!node_calls(node, CALL_EXIT))
        return walk->visit(walk, node) ? 0 : FALLS;
    walk_exit_handlers(walker);
    if (!is_failure_exit(node) && walk->objection_to_end)
        path_walk_object_at(walk, arena_format(walk->arena, "%s before the exit", walk->objection_to_end),
                            node);
    return 0;
}

static unsigned after_loop(struct walker *walker, const struct node *loop, unsigned ways)
{
    bool ends = walker->walk->ends_after_loop && walker->walk->ends_after_loop(walker->walk, loop);
    return (ways & RETURNS) | (ways & ~(unsigned)RETURNS && !ends ? FALLS : 0);
}

// The header's parts are not told apart, so none of them is certain to run.
static unsigned walk_loop(struct walker *walker, const struct node *loop, bool is_entered_anew)
{
    each_child (part, loop) {
        if (part != loop->body)
            walk_node(walker, part, false);
    }
    bool may_skip_body = !is_entered_anew || !(loop->flags & NODE_ALWAYS_RUNS);
    return walk_node(walker, loop->body, true) | (may_skip_body ? FALLS : 0);
}

static unsigned walk_branches(struct walker *walker, const struct node *branch)
{
    unsigned ways = walk_node(walker, branch->body, true);
    return ways | (branch->body->next ? walk_node(walker, branch->body->next, true) : FALLS);
}

// Any case of a switch, and any handler of a try, can be the first to run.
static unsigned walk_any_child(struct walker *walker, const struct node *parent)
{
    unsigned ways = FALLS;
    each_child (child, parent)
        ways |= walk_node(walker, child, false);
    return ways;
}

static unsigned leave_switch(unsigned ways)
{
    return (ways & (CONTINUES | RETURNS)) | (ways & (FALLS | BREAKS) ? FALLS : 0);
}

// The walk goes on from the label later, as if it had begun there.
static void note_goto(struct walker *walker, const struct node *jump)
{
    bool is_found = false;
    each_node (node, jump->function->body) {
        bool is_target =
            node->kind == NODE_LABEL && node->name && jump->name && same_string(node->name, jump->name);
        if (is_target && !node_array_has(&walker->labels, node))
            array_push(&walker->labels, node);
        is_found = is_found || is_target;
    }
    for (const struct node *scope = jump; scope; scope = scope->parent)
        is_found = is_found && !(scope->flags & NODE_IS_SCOPE_EXIT);
    if (!is_found)
        path_walk_object_at(walker->walk, "the path cannot be followed past the jump", jump);
}

static unsigned walk_end(struct walker *walker, const struct node *node)
{
    switch (node->kind) {
    case NODE_IF:
        return walk_branches(walker, node);
    case NODE_SWITCH:
        return leave_switch(walk_any_child(walker, node->body));
    case NODE_BREAK:
        return BREAKS;
    case NODE_CONTINUE:
        return CONTINUES;
    case NODE_RETURN:
        return RETURNS;
    case NODE_GOTO:
    case NODE_THROW:
        note_goto(walker, node);
        return 0;
    default:
        return walk_own(walker, node);
    }
}

// Walks a node's children from `first` on, and then the node's own end. `ways` is how the child before was
// left.
static unsigned walk_rest(struct walker *walker, const struct node *node, const struct node *first,
                          unsigned ways)
{
    const struct node *end = node->kind == NODE_IF || node->kind == NODE_SWITCH ? node->body : NULL;
    for (const struct node *child = first; child != end && ways & FALLS; child = child->next) {
        bool is_conditional =
            (node->kind == NODE_BINARY || node->kind == NODE_CHOICE) && child != node->first_child;
        ways = (ways & ~(unsigned)FALLS) | walk_node(walker, child, !is_conditional);
        if (child == walker->walk->last_statement && walker->walk->is_in_first_call)
            ways &= ~(unsigned)FALLS;
    }
    if (node->kind == NODE_ONCE)
        return (ways & RETURNS) | (ways & ~(unsigned)RETURNS ? FALLS : 0);
    if (ways & ~(unsigned)FALLS && node->flags & NODE_IS_SCOPE_EXIT)
        walker->walk->visit(walker->walk, node); // a jump runs the destructors too
    return ways & FALLS ? (ways & ~(unsigned)FALLS) | walk_end(walker, node) : ways;
}

static unsigned walk_certain(struct walker *walker, const struct node *node)
{
    struct path_walk *walk = walker->walk;
    enum walk_step step = walk->enter ? walk->enter(walk, node) : WALK_INTO;
    if (step == WALK_STOP)
        return 0;
    if (step == WALK_PAST || node->flags & NODE_IS_ERROR_PATH)
        return FALLS;
    if (!node->parent && !function_is_readable(node->function))
        return !path_walk_object(walk, effects_explain_unknown(walk->arena, node));
    if (node->kind == NODE_LOOP)
        return after_loop(walker, node, walk_loop(walker, node, true));
    if (node->kind == NODE_TRY)
        return walk_any_child(walker, node);
    return walk_rest(walker, node, node->first_child, FALLS);
}

static unsigned walk_node(struct walker *walker, const struct node *node, bool is_certain)
{
    if (walker->walk->objection)
        return 0;
    bool may_be_left_out = (node->flags & (NODE_IS_REMOVED | NODE_NOW_WAITS)) == NODE_IS_REMOVED;
    return walk_certain(walker, node) | (is_certain && !may_be_left_out ? 0 : FALLS);
}

static unsigned walk_out_of(struct walker *walker, const struct node *child, unsigned ways)
{
    const struct node *parent = child->parent;
    if (parent->kind == NODE_LOOP) {
        bool goes_on = ways & (FALLS | CONTINUES);
        return after_loop(walker, parent, ways | (goes_on ? walk_loop(walker, parent, false) : 0));
    }
    if (parent->kind == NODE_SWITCH && child == parent->body)
        return leave_switch(ways);
    if (parent->kind == NODE_TRY ||
        (parent->kind == NODE_IF && (child == parent->body || child == parent->body->next)))
        return ways;
    return walk_rest(walker, parent, child->next, ways);
}

static void walk_on_from(struct walker *walker, const struct node *node, unsigned ways)
{
    struct path_walk *walk = walker->walk;
    const struct function *function = node->function;
    for (; node->parent && ways != 0; node = node->parent)
        ways = walk_out_of(walker, node, ways);
    if (ways == 0 || walk->objection || walker->returned_from[function->number])
        return;
    walker->returned_from[function->number] = true;
    walk->is_in_first_call = false;
    if (function->is_main)
        walk_exit_handlers(walker);
    if (function->is_main && walk->objection_to_end)
        path_walk_object(walk,
                         arena_format(walk->arena, "%s before the program ends", walk->objection_to_end));
    else if (!function->is_main && (function->has_hidden_callers || function->callers.count == 0))
        path_walk_object(walk,
                         arena_format(walk->arena, "not all callers of `%s` are known", function->name));
    array_each (caller, &function->callers)
        walk_on_from(walker, *caller, FALLS);
}

const char *path_walk_from(struct path_walk *walk, const struct node *node)
{
    size_t function_count = walk->program->functions.count;
    struct walker walker = {
        .walk = walk,
        .function_ways = allocate(function_count, sizeof *walker.function_ways),
        .returned_from = allocate(function_count, sizeof *walker.returned_from),
    };
    walk->is_in_first_call = true;
    walk_on_from(&walker, node, FALLS);
    walk->is_in_first_call = false;
    for (size_t i = 0; i < walker.labels.count; i++) {
        const struct node *label = walker.labels.items[i];
        walk_on_from(&walker, label, walk_node(&walker, label, true));
    }
    array_free(&walker.labels);
    free(walker.function_ways);
    free(walker.returned_from);
    return walk->objection;
}

struct search {
    struct path_walk walk;
    const node_array *nodes;
    bool has_unseen_callers; // of a function that holds one of the nodes
};

static bool may_be_called_unseen(const struct function *function, int depth)
{
    const int longest_chain = 8;
    bool is_unseen = function->has_hidden_callers || (function->callers.count == 0 && !function->is_main) ||
                     depth > longest_chain;
    array_each (caller, &function->callers)
        is_unseen = is_unseen || may_be_called_unseen((*caller)->function, depth + 1);
    return is_unseen;
}

static enum walk_step enter_searched(struct path_walk *walk, const struct node *node)
{
    if (node_array_has(((struct search *)walk)->nodes, node))
        path_walk_object_at(walk, "the program goes on to the code", node);
    return WALK_INTO;
}

static bool visit_searched(struct path_walk *walk, const struct node *node)
{
    bool hides_calls = node->flags & NODE_IS_SCOPE_EXIT || node_calls(node, CALL_UNKNOWN) ||
                       (node_calls(node, CALL_BARRIER) && !matches_any(node->name, "cuda* cu[A-Z]*"));
    return hides_calls && ((struct search *)walk)->has_unseen_callers &&
           path_walk_object(walk, effects_explain_unknown(walk->arena, node));
}

const char *path_walk_reaches(struct arena *arena, const struct program *program, const struct node *from,
                              const node_array *nodes)
{
    struct search search = {{arena, program, enter_searched, visit_searched, .includes_exit_handlers = true},
                            nodes};
    array_each (node, nodes)
        search.has_unseen_callers = search.has_unseen_callers || may_be_called_unseen((*node)->function, 0);
    return path_walk_from(&search.walk, from);
}

const char *find_exception_handler(struct arena *arena, const struct program *program)
{
    array_each (node, &program->nodes) {
        if ((*node)->kind == NODE_TRY && (*node)->function->is_live)
            return arena_format(arena, "an exception may lead to the handler at %s",
                                node_place(arena, *node));
    }
    return NULL;
}
