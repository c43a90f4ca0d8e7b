#include "advisor/prove/contents.h"

#include "advisor/flow/search.h"
#include "advisor/prove/wait_check.h"

typedef ARRAY(const struct node *) node_list;

static bool is_among(const struct flow *flow, const struct symbol *variable, const id_set *cells)
{
    array_each (cell, cells) {
        if (flow->cells->items[*cell].root == *cell && flow->cells->items[*cell].symbol == variable)
            return true;
    }
    return false;
}

static bool only_computes(const struct node *declaration)
{
    each_node (part, declaration->first_child) {
        if (part->kind == NODE_NEW || (part->kind == NODE_CALL && !node_calls(part, CALL_ACCESSOR)))
            return false;
    }
    return true;
}

// Adds what the values of the loop's own variables come from, and skips their declarations. That does not
// hold for one that is copied to, or that is made from what is.
static void follow_declarations(const struct flow *flow, const struct node *loop, const id_set *copied_to,
                                id_set *cells, node_list *skipped)
{
    for (size_t seen = 0; seen < cells->count;) {
        seen = cells->count;
        each_node (node, loop->body) {
            if (node->kind != NODE_DECLARE || !node->first_child || type_is_aggregate(node->type) ||
                !node->symbol->owner || !is_among(flow, node->symbol, cells) ||
                is_among(flow, node->symbol, copied_to) || !only_computes(node))
                continue;
            struct effects source = {0};
            effects_add(flow, node->first_child, NULL, &source);
            const char *name;
            if (source.flags == 0 && source.sets[HOST_WRITES].count == 0 &&
                !cells_overlap(flow->cells, &source.sets[HOST_READS], copied_to, &name)) {
                id_set_add_all(cells, &source.sets[HOST_READS]);
                array_push(skipped, node);
            }
            effects_free(&source);
        }
    }
}

const char *check_unchanged(struct arena *arena, const struct flow *flow, const struct node *loop,
                            const struct node *const *skipped, const id_set *cells)
{
    node_list left_out = {0};
    id_set watched = {0};
    struct effects own = {0};
    for (; *skipped; skipped++) {
        array_push(&left_out, *skipped);
        effects_add(flow, *skipped, NULL, &own);
    }
    id_set_add_all(&watched, cells);
    follow_declarations(flow, loop, &own.sets[DEVICE_WRITES], &watched, &left_out);
    effects_free(&own);
    array_push(&left_out, NULL);

    struct effects rest = {0};
    const char *name = NULL;
    const char *problem = NULL;
    effects_add(flow, loop, left_out.items, &rest);
    if (effects_change(flow, &rest, &watched, &name))
        problem = name ? arena_format(arena, "the loop may change `%s`", name)
                       : "the loop may change what the call uses";
    else if (rest.flags & EFFECT_DEVICE_CHANGE)
        problem = "the loop may go on to another device, or reset this one";
    else if (effects_expose(flow, &rest, &watched, false))
        problem = explain_unknown(arena, rest.unknown);
    else
        problem = find_concurrent_use(arena, flow, loop, &watched, false);
    effects_free(&rest);
    array_free(&left_out);
    array_free(&watched);
    return problem;
}

enum {
    AT_FIRST_COPY,
    UNCHANGED,
    FIRST_CHANGE, // and the further modes: places in `changes`
    MOST_CHANGES = 8,
};

struct change_search {
    struct search search;
    struct arena *arena;
    const struct node *copy;
    const id_set *cells;
    step_array changes;
    const char *objection;
};

static bool step_changes(const struct change_search *walk, struct step step)
{
    struct effects own = {0};
    const char *name;
    if (instruction_at(step)->kind != DO_CALL)
        effects_add_step(walk->search.flow, step, &own);
    bool changes = effects_change(walk->search.flow, &own, walk->cells, &name) ||
                   own.flags & EFFECT_DEVICE_CHANGE ||
                   effects_expose(walk->search.flow, &own, walk->cells, false);
    effects_free(&own);
    return changes;
}

static enum search_move follow_contents(struct search *search, struct search_point *point)
{
    struct change_search *walk = (struct change_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    bool is_copy = instruction->node == walk->copy && instruction->kind == DO_ENQUEUE;
    if (is_copy && point->mode >= FIRST_CHANGE) {
        struct step change = walk->changes.items[point->mode - FIRST_CHANGE];
        walk->objection = instruction_at(change)->kind == DO_UNKNOWN
                              ? explain_unknown(walk->arena, change)
                              : arena_format(walk->arena, "the data may change between two copies, at %s",
                                             step_place(walk->arena, change));
        search->is_done = true;
    }
    if (point->is_doomed || (is_copy && point->mode != AT_FIRST_COPY))
        return SEARCH_STOP;
    if (point->mode == UNCHANGED && step_changes(walk, point->step)) {
        if (walk->changes.count < MOST_CHANGES)
            array_push(&walk->changes, point->step);
        point->mode = FIRST_CHANGE + (uint32_t)walk->changes.count - 1;
    }
    point->mode = GREATER(point->mode, (uint32_t)UNCHANGED);
    return SEARCH_ON;
}

static void leave_contents(struct search *search, const struct search_point *point)
{
    struct change_search *walk = (struct change_search *)search;
    walk->objection = arena_format(walk->arena, "not all callers of `%s` are known",
                                   point->step.instance->graph->function->name);
    search->is_done = true;
}

const char *check_unchanged_between(struct arena *arena, const struct flow *flow, const struct node *copy,
                                    const id_set *cells)
{
    struct change_search walk = {{flow, follow_contents, leave_contents}, arena, copy, cells};
    search_run_from(&walk.search, copy, DO_ENQUEUE, AT_FIRST_COPY);
    array_free(&walk.changes);
    return walk.objection ? walk.objection : find_concurrent_use(arena, flow, copy, cells, false);
}

const char *check_copy_repeats(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                               const struct node *statement)
{
    struct effects copy = {0};
    const char *name;
    effects_add(flow, statement, NULL, &copy);
    bool overlaps = cells_overlap(flow->cells, &copy.sets[DEVICE_READS], &copy.sets[DEVICE_WRITES], &name);
    bool changes_arguments =
        cells_overlap(flow->cells, &copy.sets[HOST_READS], &copy.sets[DEVICE_WRITES], &name);
    id_set_add_all(&copy.sets[DEVICE_READS], &copy.sets[DEVICE_WRITES]);
    const struct gpu_work *writer =
        overlaps ? NULL : find_pending_writer(flow, usage, statement, &copy.sets[DEVICE_READS]);
    effects_free(&copy);
    if (writer)
        return arena_format(arena, "the work of %s may still be writing one of the copy's ends",
                            step_place(arena, writer->step));
    if (overlaps)
        return "the copy's two ends may overlap";
    return changes_arguments ? "the copy may change its own arguments" : NULL;
}

struct write_search {
    struct search search;
    const struct node *statement;
    const id_set *source;
    struct step write;
    bool repeats_unwritten;
};

static enum search_move seek_repeat(struct search *search, struct search_point *point)
{
    struct write_search *walk = (struct write_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_ENTER && instruction->node == walk->statement) {
        walk->repeats_unwritten = true;
        search->is_done = true;
    }
    id_set written = {0};
    const char *name;
    if (instruction->kind == DO_WRITE)
        flow_memory(search->flow, point->step, instruction->address, &written);
    bool writes = written.count == 1 && written.items[0] > CELL_ANY &&
                  cells_overlap(search->flow->cells, &written, walk->source, &name);
    array_free(&written);
    walk->write = writes && !walk->write.instance ? point->step : walk->write;
    return writes || point->is_doomed ? SEARCH_STOP : SEARCH_ON;
}

const char *find_certain_change(struct arena *arena, const struct flow *flow, const struct node *statement)
{
    struct effects copy = {0};
    effects_add(flow, statement, NULL, &copy);
    const id_set *source = &copy.sets[DEVICE_READS];
    struct write_search walk = {{flow, seek_repeat, .assumption = ALL_SUCCEED}, statement, source};
    const struct cell *root = source->count == 1 ? cell_root(flow->cells, source->items[0]) : NULL;
    if (root && root->kind != ROOT_FIXED && !root->is_repeated)
        search_run_from(&walk.search, statement, DO_LEAVE, 0);
    effects_free(&copy);
    if (walk.repeats_unwritten || !walk.write.instance)
        return NULL;
    return arena_format(arena,
                        "the host writes the copy's source before each repeat, at %s, though it gave the "
                        "same bytes in this run",
                        step_place(arena, walk.write));
}

// A stream or an event may also be destroyed.
bool is_constant_within(const struct flow *flow, const struct node *expression, const struct node *scope)
{
    struct effects own = {0};
    struct effects around = {0};
    const char *name;
    effects_add_value(flow, expression, &own);
    effects_add(flow, scope, NULL, &around);
    const id_set *read = &own.sets[HOST_READS];
    bool meets_main =
        around.flags & (EFFECT_SIGNAL | EFFECT_UNKNOWN) && flow_may_run_in_parallel(flow, scope);
    const struct effects *others = meets_main ? &flow->all : &flow->threads;
    bool may_be_handle = expression->flags & NODE_IS_POINTER && expression->item_bytes == 0;
    bool is_constant =
        own.flags == 0 && own.sets[HOST_WRITES].count == 0 && !effects_change(flow, &around, read, &name) &&
        !effects_expose(flow, &around, read, false) && !effects_change(flow, others, read, &name) &&
        !(may_be_handle && around.flags & EFFECT_DESTROY);
    effects_free(&own);
    effects_free(&around);
    return is_constant;
}
