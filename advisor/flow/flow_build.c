// The steps that make a flow, in order.
#include "advisor/flow/doom.h"
#include "advisor/flow/effects.h"
#include "advisor/flow/instances.h"

// What OpenMP runs on several threads matters only if it uses the GPU, or may.
#define CONCURRENT_EFFECTS                                                                            \
    (EFFECT_UNKNOWN | EFFECT_HIDDEN | EFFECT_WAIT | EFFECT_COPY | EFFECT_GPU_WORK | EFFECT_ALLOCATE | \
     EFFECT_FREE | EFFECT_DEVICE_CHANGE)

static void index_instructions(struct flow *flow)
{
    for (size_t i = 0; i < flow->program->nodes.count; i++)
        array_push(&flow->by_node, (id_array){0});
    array_each (entry, &flow->graphs.by_function) {
        for (uint32_t i = 0; *entry && i < (*entry)->instructions.count; i++) {
            const struct node *node = (*entry)->instructions.items[i].node;
            if (node)
                array_push(&flow->by_node.items[node->number], i);
        }
    }
}

static void note_callers(const struct instance *instance)
{
    struct function *function = instance->graph->function;
    function->is_live = function->body != NULL;
    function->has_hidden_callers |= instance->own_entries != 0;
    array_each (caller, &instance->callers) {
        struct node *call = (struct node *)instruction_at(*caller)->node;
        bool names_it =
            call && call->kind == NODE_CALL && call->callee == function && !(call->flags & NODE_IS_VIRTUAL);
        function->has_hidden_callers |= !names_it && !function->is_main;
        if (names_it && !node_array_has(&function->callers, call))
            array_push(&function->callers, call);
    }
}

// A call through a pointer is unknown code, which may do anything to what it is given. That covers a free or
// a copy, but not a reset or a setting.
static bool names_cuda_function_with_state(const struct node *node)
{
    if (node->kind != NODE_FUNCTION || node->callee->body || node->callee->is_kernel)
        return false;
    const char *name = node->callee->name;
    bool ends_own_object = matches_any(name, "*Free* *Destroy*") && !matches_any(name, "cu*Ctx*");
    return matches_any(name, "cu[A-Z]* cuda[A-Z]* cublas* cudnn* cufft* curand* cusolver* cusparse*") &&
           !ends_own_object &&
           !matches_any(name,
                        "cudaMalloc* cudaMemcpy* cudaMemset* *Synchronize *GetError* cublas[SDCZ][a-df-z]*");
}

static void describe_program(struct flow *flow)
{
    array_each (instance, &flow->instances)
        note_callers(*instance);
    array_each (function, &flow->program->functions) {
        each_node (node, (*function)->is_live ? (*function)->body : NULL) {
            if (node->kind == NODE_CALL)
                array_push(&flow->program->calls, node);
            else if (names_cuda_function_with_state(node))
                flow->program->call_by_pointer = node;
        }
    }
}

static void spread_entries(struct instance *instance, unsigned entries)
{
    if ((instance->entries | entries) == instance->entries)
        return;
    instance->entries |= entries;
    for (size_t call = 0; call < instance->graph->calls.count; call++) {
        array_each (target, &instance->targets[call])
            spread_entries(*target, entries);
    }
}

static void add_parallel_region(struct flow *flow, const struct node *region)
{
    effects_add(flow, region, NULL, &flow->threads);
    each_node (node, region) {
        step_array calls = flow_steps(flow, node, DO_CALL);
        array_each (call, &calls) {
            array_each (target, step_targets(*call))
                spread_entries(*target, AT_ANY_TIME);
        }
        array_free(&calls);
    }
}

// Code out of sight may end the program, whose handlers and destructors then see the data as it is.
static void add_reads_at_exit(struct flow *flow)
{
    array_each (instance, flow_instances(flow, flow->graphs.at_exit)) {
        id_set_add_all(&flow->outside.sets[HOST_READS], &(*instance)->summary.sets[HOST_READS]);
        id_set_add_all(&flow->outside.sets[DEVICE_READS], &(*instance)->summary.sets[DEVICE_READS]);
    }
}

static void find_other_entries(struct flow *flow)
{
    array_each (entry, &flow->instances) {
        struct instance *instance = *entry;
        spread_entries(instance, instance->own_entries);
        array_each (caller, &instance->callers) {
            if (instruction_at(*caller)->kind == DO_ENQUEUE && !instance->is_on_device)
                spread_entries(instance, AT_ANY_TIME); // a host function
        }
        if (instance->own_entries & AT_ANY_TIME && !instance->is_on_device)
            effects_merge(&flow->threads, &instance->summary);
        if (instance->own_entries)
            effects_merge(&flow->outside, &instance->summary);
    }
    array_each (entry, &flow->program->nodes) {
        const struct node *node = *entry;
        if (node->flags & NODE_IS_PARALLEL && node->function->is_live &&
            effect_flags(flow, node) & CONCURRENT_EFFECTS)
            add_parallel_region(flow, node);
    }
    add_reads_at_exit(flow);
    effects_merge(&flow->all, &flow->outside);
    effects_merge(&flow->all, &flow->instances.items[0]->summary);
}

void flow_build(struct flow *flow, struct program *program, const struct recording *recording)
{
    *flow = (struct flow){program};
    flow->cells = &flow->points_to.cells;
    graphs_init(&flow->graphs, program);
    points_to_init(&flow->points_to);
    instances_make(flow, recording);
    if (flow->problem)
        return;
    index_instructions(flow);
    describe_program(flow);
    doom_mark(flow);
    effects_summarize(flow);
    find_other_entries(flow);
}

void flow_free(struct flow *flow)
{
    array_each (entry, &flow->instances) {
        struct instance *instance = *entry;
        for (size_t call = 0; call < instance->graph->calls.count; call++)
            array_free(&instance->targets[call]);
        free(instance->targets);
        array_free(&instance->callers);
        effects_free(&instance->summary);
        free(instance);
    }
    array_each (instances, &flow->by_function)
        array_free(instances);
    array_each (instructions, &flow->by_node)
        array_free(instructions);
    array_free(&flow->instances);
    array_free(&flow->by_function);
    array_free(&flow->by_node);
    effects_free(&flow->threads);
    effects_free(&flow->outside);
    effects_free(&flow->all);
    points_to_free(&flow->points_to);
    graphs_free(&flow->graphs);
}
