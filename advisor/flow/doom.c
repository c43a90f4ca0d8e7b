#include "advisor/flow/doom.h"

// What can follow an instruction within one call of its function.
enum future {
    GOES_ON = 1 << 0,
    RETURNS = 1 << 1,
    UNWINDS = 1 << 2,
};

struct function_futures {
    unsigned char *of_instruction;
    unsigned fates; // RETURNS and UNWINDS, where the program goes on after that
};

static unsigned future_at(const struct function_futures *futures, uint32_t index)
{
    return index == NO_INSTRUCTION ? 0 : futures->of_instruction[index];
}

static struct function_futures *futures_of(struct function_futures *all, const struct instance *instance)
{
    return &all[instance->graph->function->number];
}

// The failing exit below such a call is only for the case that it does return.
static bool may_not_return(const struct instruction *instruction)
{
    const struct node *call = instruction->node;
    return instruction->kind == DO_UNKNOWN && call && call->kind == NODE_CALL &&
           matches_any(call->name, "exec[lv]* fexecve *_exit setcontext swapcontext") &&
           !node_handles_failure(call);
}

static unsigned future_of(struct function_futures *all, struct step step)
{
    const struct instruction *instruction = instruction_at(step);
    const struct function_futures *own = futures_of(all, step.instance);
    bool may_go_on =
        instruction->flags & IS_LOOP_HEAD || instruction->kind == DO_ENQUEUE || may_not_return(instruction);
    unsigned future = may_go_on ? GOES_ON : 0;
    if (instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND)
        return instruction->kind == DO_RETURN ? RETURNS : UNWINDS;
    if (instruction->kind == DO_EXIT)
        return instruction->flags & IS_FAILURE ? 0 : GOES_ON;
    if (instruction->kind != DO_CALL || step_targets(step)->count == 0)
        return future | future_at(own, instruction->next) | future_at(own, instruction->other);
    future |= step_may_call_nothing(step) ? future_at(own, instruction->next) : 0;
    array_each (target, step_targets(step)) {
        unsigned inner = future_at(futures_of(all, *target), ENTRY_INSTRUCTION);
        future |= inner & GOES_ON;
        future |= inner & RETURNS ? future_at(own, instruction->next) : 0;
        future |= inner & UNWINDS ? future_at(own, instruction->other) : 0;
    }
    return future;
}

static bool goes_on(const struct function_futures *futures, uint32_t index)
{
    return future_at(futures, index) & (GOES_ON | futures->fates);
}

static bool update(struct function_futures *all, const struct instance *instance)
{
    struct function_futures *own = futures_of(all, instance);
    unsigned fates =
        own->fates | (instance->own_entries ? RETURNS | UNWINDS : 0) | (instance->number == 0 ? RETURNS : 0);
    bool has_changed = false;
    for (uint32_t i = (uint32_t)instance->graph->instructions.count; i-- > 0;) {
        unsigned future = own->of_instruction[i] | future_of(all, (struct step){instance, i});
        has_changed = has_changed || future != own->of_instruction[i];
        own->of_instruction[i] = (unsigned char)future;
    }
    array_each (caller, &instance->callers) {
        const struct function_futures *outer = futures_of(all, caller->instance);
        fates |= instruction_at(*caller)->kind == DO_ENQUEUE || goes_on(outer, instruction_at(*caller)->next)
                     ? RETURNS
                     : 0;
        fates |= goes_on(outer, instruction_at(*caller)->other) ? UNWINDS : 0;
    }
    has_changed = has_changed || fates != own->fates;
    own->fates = fates;
    return has_changed;
}

// A constant, or a parameter for which every caller gives one. Only its lowest byte counts.
static bool is_failing_status(const struct flow *flow, const struct node *status, int depth)
{
    const int longest_chain = 4;
    if (!status || status->flags & NODE_IS_CONSTANT)
        return status && (uint8_t)status->value != 0;
    const struct symbol *parameter =
        node_without_conversions(status)->kind == NODE_NAME ? node_without_conversions(status)->symbol : NULL;
    if (!parameter || depth > longest_chain || !parameter->is_parameter ||
        !graphs_track(&flow->graphs, parameter) || variable_is_assigned(parameter))
        return false;
    array_each (instance, flow_instances(flow, parameter->owner)) {
        bool is_known = !(*instance)->own_entries;
        array_each (caller, &(*instance)->callers) {
            const struct node *call = instruction_at(*caller)->node;
            is_known = is_known && call && call->kind == NODE_CALL && call->callee == parameter->owner &&
                       is_failing_status(flow, node_argument_for(call, parameter), depth + 1);
        }
        if (!is_known)
            return false;
    }
    return true;
}

static void mark_failing_exits(struct flow *flow)
{
    array_each (instance, &flow->instances) {
        array_each (instruction, &(*instance)->graph->instructions) {
            bool is_open = instruction->kind == DO_EXIT && !(instruction->flags & IS_FAILURE) &&
                           instruction->operand && !(instruction->operand->flags & NODE_IS_CONSTANT);
            instruction->flags |=
                is_open && is_failing_status(flow, instruction->operand, 0) ? IS_FAILURE : 0;
        }
    }
}

// All instances of a function share the answer. Futures rise from the callees, and fates sink to them.
void doom_mark(struct flow *flow)
{
    struct arena arena = {0};
    mark_failing_exits(flow);
    struct function_futures *all = arena_allocate(&arena, flow->program->functions.count, sizeof *all);
    array_each (instance, &flow->instances) {
        if (!futures_of(all, *instance)->of_instruction)
            futures_of(all, *instance)->of_instruction =
                arena_allocate(&arena, (*instance)->graph->instructions.count, 1);
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = flow->instances.count; i-- > 0;)
            has_changed |= update(all, flow->instances.items[i]);
        array_each (instance, &flow->instances)
            has_changed |= update(all, *instance);
    }
    array_each (instance, &flow->instances) {
        struct graph *graph = (*instance)->graph;
        for (uint32_t i = 0; i < graph->instructions.count; i++)
            graph->instructions.items[i].flags |= goes_on(futures_of(all, *instance), i) ? 0 : IS_DOOMED;
    }
    arena_free(&arena);
}
