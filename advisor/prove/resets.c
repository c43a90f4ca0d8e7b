#include "advisor/prove/resets.h"

#include "advisor/flow/search.h"
#include "advisor/prove/loops.h"

// All other calls of CUDA and its libraries are taken to leave something in the context.
static const char leave_nothing[] = "cudaMemcpy* cudaMemset* cudaMalloc cudaMallocPitch cudaMallocHost "
                                    "cudaHostAlloc cudaMallocManaged cudaMallocArray "
                                    "cudaFree cudaFreeHost cudaFreeArray cuda*Synchronize cudaGet* "
                                    "cudaPeekAtLastError cudaDeviceGetAttribute "
                                    "cudaStreamCreate* cudaStreamDestroy cudaStreamQuery cudaStreamWaitEvent "
                                    "cudaEvent* cudaLaunchKernel cudaOccupancy* "
                                    "cudaSetDevice cudaDeviceReset cudaThreadExit cudaCreateChannelDesc* "
                                    "cuda*GetVersion cudaFuncGetAttributes "
                                    "cudaConfigureCall";

enum {
    HAS_MADE_ONE = 1
};

struct reset_search {
    struct search search;
    const struct node *reset;
    const id_set *cells;
    const struct symbol *variable;
    struct step making;
    const struct node *holder; // the variable or member that it fills in
    struct step found;
};

static bool sets_whole_variable(const struct reset_search *walk, const struct node *call)
{
    if (!call || !node_calls(call, CALL_COPY) || !same_string(call->name, "cudaMemcpyToSymbol"))
        return false;
    const struct node *size = node_child(call, call->library->size - 1);
    return node_without_conversions(call->first_child)->symbol == walk->variable &&
           size->flags & NODE_IS_CONSTANT && size->value > 0 &&
           size->value == GREATER(walk->variable->type->bytes, walk->variable->type->array_bytes);
}

static enum search_move seek_read(struct search *search, struct search_point *point)
{
    struct reset_search *walk = (struct reset_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_ENQUEUE && sets_whole_variable(walk, instruction->node))
        return SEARCH_STOP;
    struct effects own = {0};
    const char *name;
    if (instruction->kind == DO_ENQUEUE || instruction->kind == DO_READ)
        effects_add_all_of_step(search->flow, point->step, &own);
    search->is_done = effects_read(search->flow, &own, walk->cells, &name);
    walk->found = search->is_done ? point->step : walk->found;
    effects_free(&own);
    return SEARCH_ON;
}

static void leave_unseen(struct search *search, const struct search_point *point)
{
    ((struct reset_search *)search)->found = point->step;
    search->is_done = true;
}

static const char *find_variable_read(struct arena *arena, const struct flow *flow, const struct node *reset,
                                      const struct symbol *variable)
{
    id_set cells = {0};
    const char *name;
    flow_variable_memory(flow, variable, &cells);
    struct reset_search walk = {{flow, seek_read, leave_unseen}, reset, &cells, variable};
    bool may_change = effects_change(flow, &flow->all, &cells, &name);
    bool is_read_unseen = may_change && effects_read(flow, &flow->threads, &cells, &name);
    if (may_change)
        search_run_from(&walk.search, reset, DO_EFFECT, 0);
    array_free(&cells);
    if (is_read_unseen && !walk.found.instance)
        return arena_format(
            arena, "the reset gives `%s` its first value again, which another thread or a callback may read",
            variable->name);
    return walk.found.instance
               ? arena_format(arena, "the reset gives `%s` its first value again, which may be read at %s",
                              variable->name, step_place(arena, walk.found))
               : NULL;
}

static bool uses_device_heap(const struct flow *flow, const struct node *node)
{
    bool is_on_device = false;
    if (node->kind != NODE_NEW && !node_calls(node, CALL_HEAP_ALLOCATE))
        return false;
    array_each (instance, flow_instances(flow, node->function))
        is_on_device = is_on_device || (*instance)->is_on_device;
    return is_on_device;
}

const char *find_state_that_reset_clears(struct arena *arena, const struct flow *flow,
                                         const struct node *reset)
{
    const char *problem = NULL;
    array_each (entry, &flow->program->nodes) {
        const struct node *node = *entry;
        bool is_cudas =
            node->kind == NODE_CALL && node->library && node->function->is_live &&
            (matches_any(node->name, "cu[A-Z]* cuda[A-Z]*") || node->library->class >= CALL_LIBRARY_WORK);
        if ((is_cudas && !matches_any(node->name, leave_nothing)) || uses_device_heap(flow, node))
            return arena_format(arena, "the reset may undo what the call at %s does",
                                node_place(arena, node));
    }
    array_each (variable, &flow->program->symbols) {
        if (!problem && (*variable)->is_on_device && !(*variable)->is_shared)
            problem = find_variable_read(arena, flow, reset, *variable);
    }
    return problem;
}

static bool releases(const struct reset_search *walk, const struct node *call)
{
    if (!call || call->kind != NODE_CALL || !call->library || !call->first_child ||
        !(node_calls(call, CALL_FREE) || call->library->effects & EFFECT_DESTROY))
        return false;
    if (!node_is_same_place(call->first_child, walk->holder))
        return false;
    id_set released = {0};
    flow_argument_memory(walk->search.flow, call->first_child, &released);
    bool is_certain = released.count > 0;
    array_each (cell, &released) {
        const struct cell *root = cell_root(walk->search.flow->cells, *cell);
        is_certain =
            is_certain && root->maker == step_node(walk->making) && root->instance == walk->making.instance;
    }
    array_free(&released);
    return is_certain;
}

// As in `if (buffer) cudaFree(buffer);`
static bool releases_unless_null(const struct reset_search *walk, const struct node *statement)
{
    if (statement->kind != NODE_IF || !statement->condition)
        return false;
    const struct node *tested = node_without_conversions(statement->condition);
    if (tested->kind == NODE_BINARY && node_has_sign(tested, "!=") && node_is_null(tested->first_child->next))
        tested = tested->first_child;
    each_node (node, statement->body) {
        if (releases(walk, node) && node_is_same_place(node->first_child, tested) &&
            runs_whenever(node, statement->body))
            return true;
    }
    return false;
}

// After this, a free of the holder may free something else, or nothing.
static bool changes_holder(const struct reset_search *walk, struct step step)
{
    enum instruction_kind kind = instruction_at(step)->kind;
    return (kind == DO_WRITE || kind == DO_ENQUEUE || kind == DO_UNKNOWN) &&
           step_may_change(walk->search.flow, step, walk->cells);
}

static enum search_move seek_reset(struct search *search, struct search_point *point)
{
    struct reset_search *walk = (struct reset_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (instruction->kind == DO_ENTER)
        return releases_unless_null(walk, instruction->node) ? SEARCH_STOP : SEARCH_ON;
    if (point->is_doomed || releases(walk, instruction->node))
        return SEARCH_STOP;
    bool makes_one =
        instruction == instruction_at(walk->making) && point->step.instance == walk->making.instance;
    search->is_done = instruction->node == walk->reset || changes_holder(walk, point->step) ||
                      (makes_one && point->mode == HAS_MADE_ONE);
    point->mode = HAS_MADE_ONE;
    walk->found = search->is_done ? point->step : walk->found;
    return SEARCH_ON;
}

// After a failed call the reset is still made, unless the error may be cleared or be another thread's.
static enum status_assumption failures_to_follow(const struct flow *flow)
{
    bool may_be_lost = program_find_call(flow->program, "cudaGetLastError cuda*Query") ||
                       flow->threads.flags & (EFFECT_ALLOCATE | EFFECT_FREE);
    return may_be_lost ? ANY_MAY_FAIL : ALL_SUCCEED;
}

// One free may be all that follows two runs of the call, so a second run counts as a leak too.
static bool may_leak(const struct flow *flow, const struct node *reset, struct step making)
{
    const struct node *call = step_node(making);
    const struct node *address = node_without_conversions(call->first_child);
    if (!address || address->kind != NODE_ADDRESS)
        return true;
    struct effects on_the_way = {0};
    effects_add(flow, address, NULL, &on_the_way);
    flow_argument_memory(flow, call->first_child, &on_the_way.sets[HOST_READS]);
    struct reset_search walk = {{flow, seek_reset, leave_unseen, failures_to_follow(flow)},
                                reset,
                                &on_the_way.sets[HOST_READS],
                                .making = making,
                                .holder = address->first_child};
    search_run(&walk.search, &(search_start_array){&(struct search_start){making}, 1, 1});
    effects_free(&on_the_way);
    return walk.found.instance != NULL;
}

const char *find_leak_before_reset(struct arena *arena, const struct flow *flow, const struct node *reset)
{
    array_each (call, &flow->program->calls) {
        if (!node_calls(*call, CALL_ALLOCATE) && !node_calls(*call, CALL_STREAM_CREATE) &&
            !node_calls(*call, CALL_EVENT_CREATE))
            continue;
        step_array steps = flow_steps(flow, *call, DO_ALLOCATE);
        bool leaks = false;
        array_each (step, &steps)
            leaks = leaks || may_leak(flow, reset, *step);
        array_free(&steps);
        if (leaks)
            return arena_format(arena, "only the reset may free what is made at %s",
                                node_place(arena, *call));
    }
    return NULL;
}
