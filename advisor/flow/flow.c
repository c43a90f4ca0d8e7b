#include "advisor/flow/flow.h"

const instance_array *step_targets(struct step step)
{
    static const instance_array none;
    uint32_t call = instruction_at(step)->call;
    return call != 0 ? &step.instance->targets[call - 1] : &none;
}

bool step_may_call_nothing(struct step step)
{
    const struct node *node = instruction_at(step)->node;
    const struct call *call = &step.instance->graph->calls.items[instruction_at(step)->call - 1];
    if (call->only_if_unknown)
        return !node || !(node->flags & NODE_IS_VIRTUAL);
    return step_targets(step)->count == 0 || (!call->callee && !node);
}

const struct node *step_node(struct step step)
{
    const int longest_chain = 16;
    for (int depth = 0;
         !instruction_at(step)->node && step.instance->callers.count > 0 && depth < longest_chain; depth++)
        step = step.instance->callers.items[0];
    return instruction_at(step)->node;
}

const char *step_place(struct arena *arena, struct step step)
{
    return step_node(step) ? node_place(arena, step_node(step)) : "the program's exit";
}

const instance_array *flow_instances(const struct flow *flow, const struct function *function)
{
    static const instance_array none;
    return function->number < flow->by_function.count ? &flow->by_function.items[function->number] : &none;
}

step_array flow_steps(const struct flow *flow, const struct node *node, enum instruction_kind kind)
{
    step_array steps = {0};
    array_each (instance, flow_instances(flow, node->function)) {
        array_each (index, &flow->by_node.items[node->number]) {
            struct step step = {*instance, *index};
            if (instruction_at(step)->kind == kind)
                array_push(&steps, step);
        }
    }
    return steps;
}

const id_set *flow_targets(const struct flow *flow, const struct instance *instance, value_id value)
{
    return &flow->points_to.slots.items[instance->first_slot + value].cells;
}

// A pointer that was put together from numbers, or came from a file, has no targets.
void flow_memory(const struct flow *flow, struct step step, value_id value, id_set *memory)
{
    const struct instruction *instruction = instruction_at(step);
    bool may_be_absent = value == 0 && instruction->kind == DO_ENQUEUE;
    if (instruction->flags & IS_THROUGH_POINTER && !may_be_absent &&
        flow_targets(flow, step.instance, value)->count == 0)
        id_set_add(memory, CELL_ANY);
    points_to_memory(&flow->points_to, step.instance->first_slot + value, memory);
}

void flow_argument_memory(const struct flow *flow, const struct node *argument, id_set *memory)
{
    array_each (instance, flow_instances(flow, argument->function))
        points_to_memory(&flow->points_to,
                         (*instance)->first_slot + value_of_argument(&flow->graphs, argument), memory);
}

void flow_variable_memory(const struct flow *flow, const struct symbol *variable, id_set *memory)
{
    for (uint32_t cell = 0; cell < flow->cells->count; cell++) {
        if (flow->cells->items[cell].kind == ROOT_VARIABLE && flow->cells->items[cell].symbol == variable)
            id_set_add(memory, cell);
    }
}

// Where structs are overlaid, or out of sight, a field has no cell of its own.
void flow_field_memory(const struct flow *flow, const struct symbol *field, id_set *memory)
{
    array_each (instance, &flow->instances) {
        array_each (constraint, &(*instance)->graph->constraints) {
            if (constraint->kind == SELECT_FIELD && constraint->symbol == field)
                points_to_memory(&flow->points_to, (*instance)->first_slot + constraint->to, memory);
        }
    }
}

void flow_made_memory(const struct flow *flow, const struct node *maker, id_set *memory)
{
    for (uint32_t cell = 0; cell < flow->cells->count; cell++) {
        if (flow->cells->items[cell].kind == ROOT_NEW && flow->cells->items[cell].maker == maker)
            id_set_add(memory, cell);
    }
}

// With `allows_repeats`, it may be called again, but never before it has returned.
static bool has_one_way_in(const struct instance *instance, bool allows_repeats)
{
    while (instance->number != 0) {
        if (instance->entries != 0 || instance->is_on_device || instance->callers.count != 1)
            return false;
        struct step caller = instance->callers.items[0];
        if (caller.instance->number >= instance->number ||
            (!allows_repeats && instruction_at(caller)->flags & IS_REPEATED))
            return false;
        instance = caller.instance;
    }
    return true;
}

bool instance_runs_once(const struct instance *instance)
{
    return has_one_way_in(instance, false);
}

bool flow_is_one_place(const struct flow *flow, uint32_t cell)
{
    const struct cell *own = &flow->cells->items[cell];
    if (own->is_indexed || own->is_punned || cell_root(flow->cells, cell)->is_escaped)
        return false;
    if (own->root != cell)
        return flow_is_one_place(flow, own->parent);
    if (own->kind == ROOT_NEW)
        return !own->is_repeated && instance_runs_once(own->instance);
    return own->kind == ROOT_VARIABLE && !own->symbol->is_captured &&
           (!own->instance || has_one_way_in(own->instance, true));
}

bool flow_may_run_in_parallel(const struct flow *flow, const struct node *node)
{
    array_each (instance, flow_instances(flow, node->function)) {
        if ((*instance)->entries & AT_ANY_TIME)
            return true;
    }
    while (node && !(node->flags & NODE_IS_PARALLEL))
        node = node->parent;
    return node != NULL;
}

bool flow_is_doomed_at(const struct flow *flow, const struct node *statement, enum instruction_kind kind)
{
    step_array steps = flow_steps(flow, statement, kind);
    bool is_doomed = steps.count > 0 && instruction_at(steps.items[0])->flags & IS_DOOMED;
    array_free(&steps);
    return is_doomed;
}
