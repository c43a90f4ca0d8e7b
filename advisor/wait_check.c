#include "advisor/wait_check.h"

// The ways in which control can leave a node while the work is still pending.
enum way_out {
    FALLS = 1 << 0,
    BREAKS = 1 << 1,
    CONTINUES = 1 << 2,
    RETURNS = 1 << 3,
    VISITED = 1 << 4, // marks an entry of `function_ways`
};

#define LOST_ERROR "no later call would report an error"

struct walk {
    struct arena *arena;
    struct effect_analysis *effects;
    const struct gpu_usage *usage;
    const struct wait_question *question;
    const struct symbol *waited_stream; // or NULL if the work may be in any
    const char *objection;
    unsigned char *function_ways;
    bool *returned_from;
};

static unsigned object(struct walk *walk, const char *objection)
{
    walk->objection = walk->objection ? walk->objection : objection;
    return 0;
}

static unsigned object_at(struct walk *walk, const char *what, const struct node *node)
{
    return object(walk, arena_format(walk->arena, "%s at %s", what, node_place(walk->arena, node)));
}

bool call_is_checked(const struct node *call)
{
    const struct node *user = call->parent;
    while (user->kind == NODE_CONVERT)
        user = user->parent;
    bool is_statement = user->kind == NODE_BLOCK || user->kind == NODE_LABEL ||
                        (user->body && node_contains(user->body, call)) ||
                        (user->kind == NODE_IF && user->body && node_contains(user->body->next, call));
    return !is_statement;
}

// Whether all of the pending work comes before the next operation in this call's stream.
static bool follows_pending_work(struct walk *walk, const struct node *call)
{
    const struct gpu_usage *usage = walk->usage;
    const struct symbol *stream = gpu_usage_stream_variable(walk->effects, call);
    if (!usage->has_side_streams || (stream && stream == walk->waited_stream))
        return true;
    if (!node_stream(call))
        return !usage->has_non_blocking_streams;
    return stream && stream == usage->only_stream &&
           (!usage->uses_legacy_stream || !usage->has_non_blocking_streams);
}

// A wait for a stream is documented to cover that stream's own work only.
static bool covers_pending_work(struct walk *walk, const struct node *call)
{
    const struct gpu_usage *usage = walk->usage;
    const struct library_call *row = call->library;
    if (!row || (walk->question->is_checked && !call_is_checked(call)))
        return false;
    if (row->class == CALL_COPY)
        return copy_is_download(call) && !row->is_async;
    if (row->class != CALL_STREAM_WAIT)
        return row->class == CALL_DEVICE_WAIT;
    const struct symbol *stream = gpu_usage_stream_variable(walk->effects, call);
    return !usage->has_side_streams ||
           (stream &&
            (stream == walk->waited_stream || (stream == usage->only_stream && !usage->uses_legacy_stream)));
}

static unsigned check_host_effects(struct walk *walk, const struct node *node, const struct effects *own)
{
    struct points_to *points_to = walk->effects->points_to;
    const char *name = NULL;
    if (own->flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN))
        return object(walk, effects_explain_unknown(walk->arena, own->unknown));
    if (own->flags & EFFECT_CLOCK)
        return object_at(walk, "the program reads a clock", node);
    if (own->flags & EFFECT_OUTPUT && walk->usage->prints)
        return object_at(walk, "a kernel may print, and so does the host", node);
    for (int set = 0; set < ACCESS_SET_COUNT; set++) {
        bool changes = set == HOST_WRITES || (set == FREED && !node_calls(node, CALL_FREE));
        if (set != HOST_READS && !changes)
            continue;
        if (points_to_overlap(points_to, &own->sets[set], &walk->usage->writes, &name) ||
            (changes && points_to_overlap(points_to, &own->sets[set], &walk->usage->reads, &name)))
            return object_at(walk,
                             arena_format(walk->arena,
                                          "the GPU may still use %s%s%s when the host touches it",
                                          name ? "`" : "", name ? name : "the memory", name ? "`" : ""),
                             node);
    }
    return FALLS;
}

static unsigned walk_node(struct walk *walk, const struct node *node, bool may_cover);

// In another call of its function, the variable may hold another stream.
static unsigned walk_function(struct walk *walk, const struct function *function)
{
    unsigned char *ways = &walk->function_ways[function->number];
    if (!(*ways & VISITED)) {
        *ways = VISITED | FALLS; // for a call of itself
        const struct symbol *waited_stream = walk->waited_stream;
        walk->waited_stream = NULL;
        *ways = VISITED | (walk_node(walk, function->body, true) ? FALLS : 0);
        walk->waited_stream = waited_stream;
    }
    return *ways & FALLS;
}

static bool is_failure_exit(const struct node *call)
{
    const struct node *status = call->first_child;
    return !matches_any(call->name, "*exit _Exit") ||
           (status && status->flags & NODE_IS_CONSTANT && status->value != 0);
}

// What a node itself does, once its children are through.
static unsigned walk_own(struct walk *walk, const struct node *node, bool may_cover)
{
    bool is_call = node->kind == NODE_CALL;
    if (is_call && node->callee &&
        !(node->flags & (NODE_IS_LAUNCH | NODE_IS_SCOPE_EXIT | NODE_RETURNS_REFERENCE)))
        return walk_function(walk, node->callee) | (may_cover ? 0 : FALLS);
    if (node_calls(node, CALL_EXIT))
        return is_failure_exit(node) ? 0 : object_at(walk, LOST_ERROR " before the exit", node);
    if (is_call && call_gives_gpu_work(node) && !follows_pending_work(walk, node))
        return object_at(walk, "work that may be in another stream follows", node);
    if (is_call && may_cover && covers_pending_work(walk, node))
        return 0;
    if (node->flags & NODE_IS_LAUNCH)
        return FALLS;
    struct effects own = {0};
    effects_add_own(walk->effects, node, &own);
    unsigned ways = check_host_effects(walk, node, &own);
    if (is_call && node->callee && own.flags & (EFFECT_GPU_WORK | EFFECT_COPY) &&
        walk->usage->has_side_streams)
        ways = object_at(walk, "work that may be in another stream follows", node);
    effects_free(&own);
    return ways;
}

static unsigned after_loop(struct walk *walk, const struct node *loop, unsigned ways)
{
    bool waits =
        loop == walk->question->loop || (loop->wait_after && covers_pending_work(walk, loop->wait_after));
    return (ways & RETURNS) | (ways & ~(unsigned)RETURNS && !waits ? FALLS : 0);
}

// The header's parts are not told apart, so none of them is counted on to wait.
static unsigned walk_loop(struct walk *walk, const struct node *loop, bool is_entered_anew)
{
    each_child (part, loop) {
        if (part != loop->body)
            walk_node(walk, part, false);
    }
    bool may_skip_body = !is_entered_anew || !(loop->flags & NODE_ALWAYS_RUNS);
    return walk_node(walk, loop->body, true) | (may_skip_body ? FALLS : 0);
}

static unsigned walk_branches(struct walk *walk, const struct node *branch)
{
    unsigned ways = walk_node(walk, branch->body, true);
    return ways | (branch->body->next ? walk_node(walk, branch->body->next, true) : FALLS);
}

// Any case of a switch, and any handler of a try, can be the first to run.
static unsigned walk_any_child(struct walk *walk, const struct node *parent)
{
    unsigned ways = FALLS;
    each_child (child, parent)
        ways |= walk_node(walk, child, false);
    return ways;
}

static unsigned leave_switch(unsigned ways)
{
    return (ways & (CONTINUES | RETURNS)) | (ways & (FALLS | BREAKS) ? FALLS : 0);
}

static unsigned walk_end(struct walk *walk, const struct node *node, bool may_cover)
{
    switch (node->kind) {
    case NODE_IF:
        return walk_branches(walk, node);
    case NODE_SWITCH:
        return leave_switch(walk_any_child(walk, node->body));
    case NODE_BREAK:
        return BREAKS;
    case NODE_CONTINUE:
        return CONTINUES;
    case NODE_RETURN:
        return RETURNS;
    case NODE_GOTO:
    case NODE_THROW:
        return object_at(walk, "the path cannot be followed past the jump", node);
    default:
        return walk_own(walk, node, may_cover);
    }
}

// Walks a node's children from `first` on, and then the node's own end. `ways` is how the child before was
// left.
static unsigned walk_rest(struct walk *walk, const struct node *node, const struct node *first, unsigned ways,
                          bool may_cover)
{
    const struct node *end = node->kind == NODE_IF || node->kind == NODE_SWITCH ? node->body : NULL;
    for (const struct node *child = first; child != end && ways & FALLS; child = child->next) {
        bool is_conditional =
            (node->kind == NODE_BINARY || node->kind == NODE_CHOICE) && child != node->first_child;
        ways = (ways & ~(unsigned)FALLS) | walk_node(walk, child, may_cover && !is_conditional) |
               (is_conditional ? FALLS : 0);
    }
    if (node->kind == NODE_ONCE)
        return (ways & RETURNS) | (ways & ~(unsigned)RETURNS ? FALLS : 0);
    if (ways & ~(unsigned)FALLS && node->flags & NODE_IS_SCOPE_EXIT)
        return object(walk, effects_explain_unknown(walk->arena, node));
    return ways & FALLS ? (ways & ~(unsigned)FALLS) | walk_end(walk, node, may_cover) : ways;
}

static unsigned walk_node(struct walk *walk, const struct node *node, bool may_cover)
{
    if (walk->objection)
        return 0;
    if (node->flags & NODE_NOW_WAITS && may_cover && !walk->question->is_checked)
        return 0;
    if (node->flags & (NODE_IS_REMOVED | NODE_IS_ERROR_PATH) || node == walk->question->statement)
        return FALLS;
    if (!node->parent && (node->function->parse_error || node->function->source->problem))
        return object(walk, effects_explain_unknown(walk->arena, node));
    if (node->kind == NODE_LOOP)
        return after_loop(walk, node, walk_loop(walk, node, true)) | (may_cover ? 0 : FALLS);
    if (node->kind == NODE_TRY)
        return walk_any_child(walk, node);
    return walk_rest(walk, node, node->first_child, FALLS, may_cover) | (may_cover ? 0 : FALLS);
}

static unsigned walk_out_of(struct walk *walk, const struct node *child, unsigned ways)
{
    const struct node *parent = child->parent;
    if (parent->kind == NODE_LOOP)
        return after_loop(walk, parent,
                          ways | (ways & (FALLS | CONTINUES) ? walk_loop(walk, parent, false) : 0));
    if (parent->kind == NODE_SWITCH && child == parent->body)
        return leave_switch(ways);
    if (parent->kind == NODE_TRY ||
        (parent->kind == NODE_IF && (child == parent->body || child == parent->body->next)))
        return ways;
    return walk_rest(walk, parent, child->next, ways, true);
}

static void walk_on_from(struct walk *walk, const struct node *node)
{
    const struct function *function = node->function;
    unsigned ways = FALLS;
    for (; node->parent && ways != 0; node = node->parent)
        ways = walk_out_of(walk, node, ways);
    if (ways == 0 || walk->objection || walk->returned_from[function->number])
        return;
    walk->returned_from[function->number] = true;
    walk->waited_stream = NULL;
    if (function->is_main)
        object(walk, LOST_ERROR " before the program ends");
    else if (function->has_hidden_callers || function->callers.count == 0)
        object(walk, arena_format(walk->arena, "not all callers of `%s` are known", function->name));
    array_each (caller, &function->callers)
        walk_on_from(walk, *caller);
}

// Whether an accepted edit has put a wait above the statement, with nothing given to the GPU since.
static bool finds_gpu_idle(struct effect_analysis *effects, const struct node *statement)
{
    bool is_idle = false;
    const struct node *first =
        statement->parent->kind == NODE_BLOCK ? statement->parent->first_child : statement;
    for (const struct node *earlier = first; earlier != statement; earlier = earlier->next) {
        struct effects all = {0};
        effects_add(effects, earlier, NULL, &all);
        if (all.flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN | EFFECT_COPY | EFFECT_GPU_WORK) ||
            earlier->kind == NODE_LABEL)
            is_idle = false;
        is_idle = is_idle || earlier->flags & NODE_NOW_WAITS;
        effects_free(&all);
    }
    return is_idle;
}

const char *check_wait(struct arena *arena, struct effect_analysis *effects, const struct gpu_usage *usage,
                       const struct wait_question *question)
{
    size_t function_count = effects->program->functions.count;
    struct walk walk = {
        .arena = arena,
        .effects = effects,
        .usage = usage,
        .question = question,
        .function_ways = allocate(function_count, sizeof *walk.function_ways),
        .returned_from = allocate(function_count, sizeof *walk.returned_from),
    };
    if (question->call &&
        (node_calls(question->call, CALL_STREAM_WAIT) || node_calls(question->call, CALL_COPY)))
        walk.waited_stream = gpu_usage_stream_variable(effects, question->call);
    if (!finds_gpu_idle(effects, question->statement))
        walk_on_from(&walk, question->statement);
    free(walk.function_ways);
    free(walk.returned_from);
    return walk.objection;
}

bool objection_is_lost_error(const char *objection)
{
    return objection && starts_with(objection, LOST_ERROR);
}
