#include "fixer/fixes/kernel_chains.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ARGUMENTS = 64,
    CHAIN_PLACES = 509,
    USES_BEFORE_MAKING = 4,
    MOST_USES = 64,
};

struct chain {
    CUgraph graph;
    CUgraphExec instance;
    size_t count;
    struct link {
        CUgraphNode node;
        struct held_launch launch;
    } links[];
};

// Each other run that comes to a place takes a use from it, and gets the place when none is left.
static struct place {
    uint64_t key;
    unsigned use_count;
    struct chain *chain;
} places[CHAIN_PLACES];

bool held_launch_fill(struct held_launch *held, const struct plain_launch *launch, void **arguments)
{
    held->launch = *launch;
    held->facts = kernel_facts_of(launch->function);
    int count = held->facts.parameter_count;
    const struct parameter *parameters = held->facts.parameters;
    if (held->facts.has_clusters || held->facts.may_give_work || count < 0 || count > MOST_ARGUMENTS ||
        (count > 0 && !arguments))
        return false;
    held->argument_bytes = count > 0 ? parameters[count - 1].offset + parameters[count - 1].bytes : 0;
    if (held->argument_bytes > MOST_ARGUMENT_BYTES)
        return false;
    memset(held->arguments, 0, held->argument_bytes);
    for (int i = 0; i < count; i++) {
        if (!arguments[i])
            return false;
        memcpy(held->arguments + parameters[i].offset, arguments[i], parameters[i].bytes);
    }
    return true;
}

static void point_to_arguments(struct held_launch *held, void **pointers)
{
    for (int i = 0; i < held->facts.parameter_count; i++)
        pointers[i] = held->arguments + held->facts.parameters[i].offset;
}

CUresult held_launch_make(struct held_launch *held)
{
    const struct plain_launch *launch = &held->launch;
    void *pointers[MOST_ARGUMENTS];
    point_to_arguments(held, pointers);
    return driver.cuLaunchKernel(launch->function, launch->grid[0], launch->grid[1], launch->grid[2],
                                 launch->block[0], launch->block[1], launch->block[2], launch->shared_bytes,
                                 launch->stream, pointers, NULL);
}

static CUDA_KERNEL_NODE_PARAMS node_of(struct held_launch *held, void **pointers)
{
    const struct plain_launch *launch = &held->launch;
    bool is_kernel = held->facts.is_library_kernel;
    point_to_arguments(held, pointers);
    return (CUDA_KERNEL_NODE_PARAMS){
        .func = is_kernel ? NULL : launch->function,
        .kern = is_kernel ? (CUkernel)launch->function : NULL,
        .ctx = fixed_context.handle,
        .gridDimX = launch->grid[0],
        .gridDimY = launch->grid[1],
        .gridDimZ = launch->grid[2],
        .blockDimX = launch->block[0],
        .blockDimY = launch->block[1],
        .blockDimZ = launch->block[2],
        .sharedMemBytes = launch->shared_bytes,
        .kernelParams = pointers,
    };
}

static bool is_same(const struct held_launch *first, const struct held_launch *second)
{
    return memcmp(&first->launch, &second->launch, sizeof first->launch) == 0 &&
           memcmp(first->arguments, second->arguments, first->argument_bytes) == 0;
}

static bool set_link(struct chain *chain, size_t index, struct held_launch *held)
{
    struct link *link = &chain->links[index];
    void *pointers[MOST_ARGUMENTS];
    if (chain->instance && is_same(held, &link->launch))
        return true;
    CUDA_KERNEL_NODE_PARAMS node = node_of(held, pointers);
    memcpy(&link->launch, held, offsetof(struct held_launch, arguments) + held->argument_bytes);
    if (chain->instance)
        return driver.cuGraphExecKernelNodeSetParams_v2(chain->instance, link->node, &node) == CUDA_SUCCESS;
    const CUgraphNode *earlier = index > 0 ? &link[-1].node : NULL;
    return driver.cuGraphAddKernelNode_v2(&link->node, chain->graph, earlier, earlier != NULL, &node) ==
           CUDA_SUCCESS;
}

static void forget(struct place *place)
{
    free(place->chain);
    *place = (struct place){0};
}

// A graph that is still running ends first.
static void destroy(struct place *place)
{
    const struct chain *chain = place->chain;
    if (chain && chain->instance)
        driver.cuGraphExecDestroy(chain->instance);
    if (chain && chain->graph)
        driver.cuGraphDestroy(chain->graph);
    forget(place);
}

// A node that is given another kernel keeps the first one's clusters.
static bool has_kernels(const struct chain *chain, const struct held_launch *launches, size_t count)
{
    bool is_same = chain->count == count;
    for (size_t i = 0; is_same && i < count; i++)
        is_same = chain->links[i].launch.launch.function == launches[i].launch.function;
    return is_same;
}

// NULL unless the launches have earned a graph.
static struct place *use_place(uint64_t key, const struct held_launch *launches, size_t count)
{
    for (size_t i = 0; i < count; i++)
        key = hash_mix(key, (uintptr_t)launches[i].launch.function);
    struct place *place = &places[key % CHAIN_PLACES];
    if (place->key != key && place->use_count > 0) {
        place->use_count--;
        return NULL;
    }
    if (place->key != key || (place->chain && !has_kernels(place->chain, launches, count)))
        destroy(place);
    place->key = key;
    place->use_count += place->use_count < MOST_USES;
    return place->chain || place->use_count >= USES_BEFORE_MAKING ? place : NULL;
}

static bool begin_chain(struct place *place, size_t count)
{
    place->chain = calloc(1, sizeof *place->chain + count * sizeof *place->chain->links);
    if (place->chain)
        place->chain->count = count;
    return place->chain && driver.cuGraphCreate(&place->chain->graph, 0) == CUDA_SUCCESS;
}

static bool launch_chain(struct chain *chain, struct held_launch *launches)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (!set_link(chain, i, &launches[i]))
            return false;
    }
    if (!chain->instance &&
        driver.cuGraphInstantiateWithFlags(&chain->instance, chain->graph, 0) != CUDA_SUCCESS)
        return false;
    return driver.cuGraphLaunch(chain->instance, launches[0].launch.stream) == CUDA_SUCCESS;
}

enum chain_result chain_launch(uint64_t run_key, struct held_launch *launches, size_t count)
{
    struct place *place = use_place(run_key, launches, count);
    if (!place)
        return CHAIN_NOT_YET;
    if ((place->chain || begin_chain(place, count)) && launch_chain(place->chain, launches))
        return CHAIN_LAUNCHED;
    destroy(place);
    return CHAIN_REFUSED;
}

void chains_destroy(void)
{
    for (size_t i = 0; i < CHAIN_PLACES; i++)
        destroy(&places[i]);
}

void chains_forget(void)
{
    for (size_t i = 0; i < CHAIN_PLACES; i++)
        forget(&places[i]);
}
