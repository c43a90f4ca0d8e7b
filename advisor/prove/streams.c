#include "advisor/prove/streams.h"

#include "advisor/flow/effects.h"

enum {
    LONGEST_CHAIN = 24
};

// Identities of three kinds share the numbers.
enum identity_kind {
    BY_OBJECT,
    BY_HOLDER,
    BY_SOURCE,
    IDENTITY_KINDS
};

static uint32_t identity(enum identity_kind kind, uint32_t number)
{
    return number * IDENTITY_KINDS + kind;
}

static unsigned kinds_of(const struct flow *flow, uint32_t cell)
{
    const struct node *maker = cell_root(flow->cells, cell)->maker;
    if (cell == CELL_NOTHING)
        return MAY_BE_LEGACY | (flow->program->may_have_per_thread_streams ? MAY_BE_BLOCKING : 0);
    if (cell == CELL_LEGACY_STREAM || cell == CELL_THREAD_STREAM)
        return cell == CELL_LEGACY_STREAM ? MAY_BE_LEGACY : MAY_BE_BLOCKING;
    if (!maker || !node_calls(maker, CALL_STREAM_CREATE))
        return MAY_BE_ANY_STREAM;
    const struct node *flags = node_child(maker, maker->library->flags - 1);
    if (flags && !(flags->flags & NODE_IS_CONSTANT))
        return MAY_BE_BLOCKING | MAY_BE_NON_BLOCKING;
    return flags && flags->value != 0 ? MAY_BE_NON_BLOCKING : MAY_BE_BLOCKING;
}

// NULL unless just one constraint of these kinds has the value on its left.
static const struct constraint *only_constraint(const struct graph *graph, value_id value, bool is_store)
{
    const struct constraint *found = NULL;
    array_each (constraint, &graph->constraints) {
        bool stores = constraint->kind == STORE_POINTER || constraint->kind == COPY_CONTENTS;
        if (constraint->to != value || constraint->kind == BIND_CALL || stores != is_store)
            continue;
        if (found)
            return NULL;
        found = constraint;
    }
    return found;
}

static uint32_t find_holder(const struct flow *flow, const struct instance *instance, value_id value,
                            int depth);

static uint32_t holder_across_call(const struct flow *flow, const struct instance *instance, value_id value,
                                   int depth)
{
    const struct graph *graph = instance->graph;
    array_each (call, &graph->calls) {
        const instance_array *targets = &instance->targets[call - graph->calls.items];
        if (call->result == value && call->callee && targets->count == 1 && !targets->items[0]->is_shared)
            return find_holder(flow, targets->items[0], targets->items[0]->graph->result, depth + 1);
    }
    if (instance->callers.count != 1)
        return 0;
    struct step caller = instance->callers.items[0];
    const struct call *call = &caller.instance->graph->calls.items[instruction_at(caller)->call - 1];
    for (size_t i = 0; i < graph->parameters.count && i < call->arguments.count; i++) {
        if (graph->parameters.items[i].value == value)
            return find_holder(flow, caller.instance, call->arguments.items[i].value, depth + 1);
    }
    return 0;
}

static size_t count_as_base(const struct type *type, const struct type *base)
{
    size_t count = type == base;
    array_each (direct, &type->bases)
        count += count_as_base(*direct, base);
    return count;
}

// The type of the one object that a variable, a field or an allocation is, or NULL. Of malloc's, only the
// size is known.
static const struct type *type_of_cell(const struct cell *cell, const struct type *expected)
{
    if (cell->symbol)
        return cell->symbol->type;
    const struct node *maker = cell->kind == ROOT_NEW ? cell->maker : NULL;
    if (!maker || !expected)
        return NULL;
    if (maker->kind == NODE_NEW)
        return !maker->first_child ||
                       (maker->first_child == maker->body && !(maker->body->flags & NODE_IS_ARRAY) &&
                        maker->body->type->kind == TYPE_RECORD)
                   ? maker->type->item
                   : NULL;
    if (node_calls(maker, CALL_MAKE))
        return maker->type->item;
    int64_t bytes = 1;
    each_child (factor, maker)
        bytes *= factor->flags & NODE_IS_CONSTANT ? factor->value : 0;
    return matches_any(maker->name, "malloc calloc") && bytes == expected->bytes ? expected : NULL;
}

static bool may_change_off_path(const struct flow *flow, uint32_t cell)
{
    const char *name;
    return effects_change(flow, &flow->threads, &(id_set){&cell, 1, 1}, &name) ||
           effects_change(flow, &flow->outside, &(id_set){&cell, 1, 1}, &name);
}

// A cell also stands for the items of a pair or an array, and for a field that two bases each have.
static bool is_one_handle(const struct flow *flow, uint32_t cell)
{
    const struct cell *own = &flow->cells->items[cell];
    bool is_one = own->symbol && !type_is_aggregate(own->symbol->type) && flow_is_one_place(flow, cell);
    for (; is_one && own != cell_root(flow->cells, cell); own = &flow->cells->items[own->parent]) {
        const struct type *outer = type_of_cell(&flow->cells->items[own->parent], own->symbol->record);
        is_one = type_has_model(outer, CLASS_PLAIN) && count_as_base(outer, own->symbol->record) == 1;
    }
    return is_one && !may_change_off_path(flow, cell);
}

// A callee's variable has another value in each call, which no summary of its caller shows.
static bool outlasts(const struct flow *flow, uint32_t cell, const struct instance *instance)
{
    const struct cell *root = cell_root(flow->cells, cell);
    if (root->kind != ROOT_VARIABLE || !root->instance)
        return true;
    for (int depth = 0; instance != root->instance && instance->callers.count == 1 && depth < LONGEST_CHAIN;
         depth++)
        instance = instance->callers.items[0].instance;
    return instance == root->instance;
}

// A variable that is set once is as good as what it was set from, while nothing changes that.
static uint32_t find_holder(const struct flow *flow, const struct instance *instance, value_id value,
                            int depth)
{
    if (value == 0 || depth > LONGEST_CHAIN)
        return 0;
    const struct constraint *definition = only_constraint(instance->graph, value, false);
    if (!definition)
        return holder_across_call(flow, instance, value, depth);
    if (definition->kind == MOVE_POINTER)
        return find_holder(flow, instance, definition->from, depth + 1);
    const id_set *places = flow_targets(flow, instance, definition->from);
    if (definition->kind != LOAD_POINTER || places->count != 1)
        return 0;
    const struct symbol *variable = cell_variable(flow->cells, places->items[0]);
    const struct constraint *store = variable && graphs_track(&flow->graphs, variable)
                                         ? only_constraint(instance->graph, definition->from, true)
                                         : NULL;
    uint32_t origin = store ? find_holder(flow, instance, store->from, depth + 1) : 0;
    const char *name;
    if (origin != 0 && outlasts(flow, origin, instance) &&
        !effects_change(flow, &instance->summary, &(id_set){&origin, 1, 1}, &name))
        return origin;
    return is_one_handle(flow, places->items[0]) ? places->items[0] : 0;
}

// The variable may change after it was read, by another argument or by the function that returns its value.
static bool changes_on_the_way(const struct flow *flow, struct step step, uint32_t holder)
{
    bool changes = false;
    for (int depth = 0; !changes && depth < LONGEST_CHAIN; depth++) {
        const struct node *call = instruction_at(step)->node;
        struct effects arguments = {0};
        const char *name;
        for (const struct node *part = call ? call->first_child : NULL; part; part = part->next)
            effects_add(flow, part, NULL, &arguments);
        changes = effects_change(flow, &arguments, &(id_set){&holder, 1, 1}, &name);
        effects_free(&arguments);
        if (step.instance->callers.count != 1)
            break;
        step = step.instance->callers.items[0];
    }
    return changes;
}

// Where files may differ in what stream 0 is, it is the same within one that no other includes.
static struct handle default_stream(const struct flow *flow, struct step step)
{
    const struct function *function = step.instance->graph->function;
    if (!flow->program->may_have_per_thread_streams)
        return (struct handle){identity(BY_OBJECT, CELL_LEGACY_STREAM), 0, MAY_BE_LEGACY};
    bool is_known =
        function->source && !function->is_included && !(instruction_at(step)->flags & ENDS_WITH_HOST);
    return (struct handle){is_known ? identity(BY_SOURCE, function->source->recorded_file) : 0, 0,
                           kinds_of(flow, CELL_NOTHING)};
}

struct handle handle_of(const struct flow *flow, struct step step, value_id value)
{
    const id_set *objects = flow_targets(flow, step.instance, value);
    if (value == 0 || (objects->count == 1 && objects->items[0] == CELL_NOTHING))
        return default_stream(flow, step);
    struct handle handle = {.kinds = objects->count == 0 ? MAY_BE_ANY_STREAM : 0};
    array_each (object, objects)
        handle.kinds |= kinds_of(flow, *object);
    uint32_t only = objects->count == 1 ? objects->items[0] : CELL_UNKNOWN;
    if (only == CELL_LEGACY_STREAM || only == CELL_THREAD_STREAM ||
        (flow->cells->items[only].kind == ROOT_NEW && flow_is_one_place(flow, only))) {
        handle.identity = identity(BY_OBJECT, only);
    } else if (!(flow->program->may_have_per_thread_streams && handle.kinds & MAY_BE_LEGACY)) {
        handle.holder = find_holder(flow, step.instance, value, 0);
        if (handle.holder != 0 && changes_on_the_way(flow, step, handle.holder))
            handle.holder = 0;
        handle.identity = handle.holder != 0 ? identity(BY_HOLDER, handle.holder) : 0;
    }
    return handle;
}

bool stream_follows(struct handle later, struct handle earlier)
{
    return handles_are_same(later, earlier) ||
           (later.kinds == MAY_BE_LEGACY && !(earlier.kinds & MAY_BE_NON_BLOCKING)) ||
           (earlier.kinds == MAY_BE_LEGACY && !(later.kinds & MAY_BE_NON_BLOCKING));
}
