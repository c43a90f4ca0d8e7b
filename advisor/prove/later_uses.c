#include "advisor/prove/later_uses.h"

#include "advisor/flow/search.h"

struct use_search {
    struct search search;
    struct arena *arena;
    const id_set *cells;
    const struct node *origin;
    const node_array *nodes;
    bool counts_doomed;
    bool has_unseen_callers; // of a function that holds one of the nodes
    const char *objection;
};

static void object(struct use_search *walk, const char *objection)
{
    walk->objection = walk->objection ? walk->objection : objection;
    walk->search.is_done = true;
}

static void object_at(struct use_search *walk, const char *what, struct step step)
{
    object(walk, arena_format(walk->arena, "%s at %s", what, step_place(walk->arena, step)));
}

static void leave(struct search *search, const struct search_point *point)
{
    struct use_search *walk = (struct use_search *)search;
    object(walk, arena_format(walk->arena, "not all callers of `%s` are known",
                              point->step.instance->graph->function->name));
}

static void check_use(struct use_search *walk, struct step step, bool counts_writes, const char *what)
{
    const struct flow *flow = walk->search.flow;
    enum instruction_kind kind = instruction_at(step)->kind;
    struct effects own = {0};
    const char *name;
    if (kind != DO_CALL && kind != DO_END && kind != DO_FREE)
        effects_add_step(flow, step, &own);
    if (effects_read(flow, &own, walk->cells, &name) ||
        (counts_writes && effects_change(flow, &own, walk->cells, &name)))
        object_at(walk, what, step);
    else if (effects_expose(flow, &own, walk->cells, true))
        object(walk, explain_unknown(walk->arena, own.unknown));
    effects_free(&own);
}

static enum search_move seek_read(struct search *search, struct search_point *point)
{
    check_use((struct use_search *)search, point->step, false, "the copy's destination may be read");
    return SEARCH_ON;
}

// A kernel that is running already may be waiting for those bytes.
const char *find_later_read(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                            const struct node *statement, const id_set *cells)
{
    struct use_search walk = {{flow, seek_read, leave}, arena, cells};
    search_run_from(&walk.search, statement, DO_LEAVE, 0);
    array_each (work, &usage->works) {
        const char *name;
        if (work->effects & EFFECT_POLL && cells_overlap(flow->cells, &work->reads, cells, &name))
            object_at(&walk, "a kernel may be waiting for what is copied. It is launched", work->step);
    }
    if (cells_have_escaped(flow->cells, cells))
        object(&walk, "code out of sight can reach the copy's destination");
    return walk.objection ? walk.objection : find_concurrent_use(arena, flow, statement, cells, true);
}

enum {
    IN_LOOP,
    HAS_LEFT_LOOP
};

static bool may_need_memory(const struct flow *flow, const struct instruction *instruction)
{
    unsigned effects = instruction->effects | (instruction->kind == DO_UNKNOWN ? flow->outside.flags : 0);
    return effects & (EFFECT_ALLOCATE | EFFECT_GPU_QUERY);
}

static enum search_move seek_use_outside(struct search *search, struct search_point *point)
{
    struct use_search *walk = (struct use_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    bool is_in_function = point->step.instance->graph->function == walk->origin->function;
    if (point->mode == IN_LOOP && instruction->kind == DO_LEAVE && instruction->node == walk->origin)
        return SEARCH_STOP;
    if (is_in_function && (instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND ||
                           (instruction->node && !node_contains(walk->origin, instruction->node))))
        point->mode = HAS_LEFT_LOOP;
    if (point->mode == HAS_LEFT_LOOP && walk->cells)
        check_use(walk, point->step, !point->is_doomed || instruction->kind == DO_WRITE,
                  "an exception or a failed call may leave the loop, and the data is then used");
    else if (point->mode == HAS_LEFT_LOOP && !point->is_doomed && may_need_memory(search->flow, instruction))
        object_at(walk,
                  "an exception or a failed call may leave the loop, and the buffer would still be held",
                  point->step);
    return SEARCH_ON;
}

const char *find_use_after_leaving(struct arena *arena, const struct flow *flow, const struct node *loop,
                                   const id_set *cells)
{
    struct use_search walk = {{flow, seek_use_outside, leave}, arena, cells, loop};
    search_run_from(&walk.search, loop, DO_ENTER, IN_LOOP);
    return walk.objection;
}

enum {
    AT_START,
    ON_THE_WAY
};

static enum search_move seek_node(struct search *search, struct search_point *point)
{
    struct use_search *walk = (struct use_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (point->is_doomed && !walk->counts_doomed)
        return SEARCH_STOP;
    if (point->mode == AT_START && instruction->node != walk->origin && instruction->kind != DO_NOTHING)
        point->mode = ON_THE_WAY;
    if (point->mode == ON_THE_WAY && node_array_has(walk->nodes, instruction->node))
        object_at(walk, "the program goes on to the code", point->step);
    else if (instruction->kind == DO_UNKNOWN && walk->has_unseen_callers)
        object(walk, explain_unknown(walk->arena, point->step));
    return SEARCH_ON;
}

static const char *find_way(struct arena *arena, const struct flow *flow, const struct node *from,
                            const node_array *nodes, bool counts_doomed)
{
    struct use_search walk = {{flow, seek_node, leave}, arena, NULL, from, nodes, counts_doomed};
    search_start_array starts = {0};
    const id_array *own = &flow->by_node.items[from->number];
    array_each (node, nodes) {
        array_each (instance, flow_instances(flow, (*node)->function))
            walk.has_unseen_callers |= (*instance)->entries != 0;
        if (flow_may_run_in_parallel(flow, *node))
            return "another thread may run that code";
    }
    array_each (instance, flow_instances(flow, from->function)) {
        if (own->count > 0)
            array_push(&starts, (struct search_start){{*instance, own->items[0]}, AT_START});
    }
    search_run(&walk.search, &starts);
    array_free(&starts);
    return walk.objection;
}

const char *find_way_to(struct arena *arena, const struct flow *flow, const struct node *from,
                        const node_array *nodes)
{
    return find_way(arena, flow, from, nodes, false);
}

const char *find_any_way_to(struct arena *arena, const struct flow *flow, const struct node *from,
                            const node_array *nodes)
{
    return find_way(arena, flow, from, nodes, true);
}

struct round_search {
    struct search search;
    const struct node *loop;
    const struct node *statement;
    bool may_miss;
};

static enum search_move seek_statement(struct search *search, struct search_point *point)
{
    struct round_search *walk = (struct round_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_ENTER && instruction->node == walk->statement)
        return SEARCH_STOP;
    bool is_in_function = point->step.instance->graph->function == walk->loop->function;
    bool passes_it = instruction->kind == DO_LEAVE && node_contains(instruction->node, walk->statement);
    walk->may_miss =
        instruction->kind == DO_EXIT || instruction->kind == DO_UNKNOWN ||
        (is_in_function && (passes_it || instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND));
    search->is_done = walk->may_miss;
    return SEARCH_ON;
}

bool first_round_reaches(const struct flow *flow, const struct node *loop, const struct node *statement)
{
    struct round_search walk = {{flow, seek_statement, .assumption = FAILURES_GO_ON}, loop, statement};
    search_run_from(&walk.search, loop, DO_ENTER, 0);
    return !walk.may_miss;
}

static enum search_move seek_later_statement(struct search *search, struct search_point *point)
{
    struct round_search *walk = (struct round_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    bool is_in_function = point->step.instance->graph->function == walk->loop->function;
    bool has_left = instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND;
    if (point->is_doomed || (is_in_function && has_left) ||
        (instruction->kind == DO_ENTER && instruction->node == walk->statement))
        return SEARCH_STOP;
    walk->may_miss = (instruction->kind == DO_ENTER && instruction->node == walk->loop->body) ||
                     (instruction->kind == DO_LEAVE && instruction->node == walk->loop);
    search->is_done = walk->may_miss;
    return SEARCH_ON;
}

bool round_may_skip(const struct flow *flow, const struct node *loop, const struct node *first,
                    const struct node *later)
{
    struct round_search walk = {{flow, seek_later_statement}, loop, later};
    search_run_from(&walk.search, first, DO_ENTER, 0);
    return walk.may_miss;
}
