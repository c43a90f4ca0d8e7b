#include "fixer/fixes/kernel_chains.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ARGUMENTS = 64,
    MOST_CHAINS = 256,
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

static struct chain *chains[RUN_PLACES];
static size_t chain_count;

bool held_launch_fill(struct held_launch *held, const struct plain_launch *launch, void **arguments)
{
    held->launch = *launch;
    held->facts = kernel_facts_of(launch->function);
    int count = held->facts.parameter_count;
    const struct parameter *parameters = held->facts.parameters;
    if (count < 0 || count > MOST_ARGUMENTS || (count > 0 && !arguments))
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

static void forget(size_t place)
{
    chain_count -= chains[place] != NULL;
    free(chains[place]);
    chains[place] = NULL;
}

// A graph that is still running ends first.
static void destroy(size_t place)
{
    const struct chain *chain = chains[place];
    if (chain && chain->instance)
        driver.cuGraphExecDestroy(chain->instance);
    if (chain && chain->graph)
        driver.cuGraphDestroy(chain->graph);
    forget(place);
}

static struct chain *chain_of_length(size_t place, size_t count)
{
    if (chains[place] && chains[place]->count == count)
        return chains[place];
    destroy(place);
    struct chain *chain = calloc(1, sizeof *chain + count * sizeof *chain->links);
    if (!chain)
        return NULL;
    chain->count = count;
    chains[place] = chain;
    chain_count++;
    return driver.cuGraphCreate(&chain->graph, 0) == CUDA_SUCCESS ? chain : NULL;
}

bool chain_is_available(size_t place)
{
    return chains[place] || chain_count < MOST_CHAINS;
}

bool chain_launch(size_t place, struct held_launch *launches, size_t count)
{
    struct chain *chain = chain_of_length(place, count);
    bool is_ready = chain != NULL;
    for (size_t i = 0; is_ready && i < count; i++)
        is_ready = set_link(chain, i, &launches[i]);
    if (is_ready && !chain->instance)
        is_ready = driver.cuGraphInstantiateWithFlags(&chain->instance, chain->graph, 0) == CUDA_SUCCESS;
    return is_ready && driver.cuGraphLaunch(chain->instance, launches[0].launch.stream) == CUDA_SUCCESS;
}

void chains_destroy(void)
{
    for (size_t place = 0; chain_count > 0 && place < RUN_PLACES; place++)
        destroy(place);
}

void chains_forget(void)
{
    for (size_t place = 0; chain_count > 0 && place < RUN_PLACES; place++)
        forget(place);
}
