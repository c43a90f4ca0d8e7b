#include "fixer/fixes/graphs.h"

#include <string.h>

#include "fixer/base/messages.h"
#include "fixer/base/sites.h"
#include "fixer/reach/kernels.h"
#include "fixer/streams/debts.h"
#include "inject/spin_lock.h"

enum {
    MOST_ARGUMENT_BYTES = 1024,
    MOST_ARGUMENTS = 64,
    PROVEN_PLACES = 509,
};

struct held_launch {
    struct plain_launch launch;
    struct kernel_facts facts;
    struct site *site;
    size_t argument_bytes;
    _Alignas(16) unsigned char arguments[MOST_ARGUMENT_BYTES];
};

// Only the launching thread takes the lock, unless another one's call ends the run.
static struct spin_lock lock;
static atomic_size_t run_length;
static atomic_size_t held_count;
static struct held_launch held[LAUNCHES_IN_A_GRAPH];

// A launch that is held cannot fail in time, so it must be just like one that has succeeded.
static struct plain_launch proven[PROVEN_PLACES];
static atomic_bool are_kernels_changed;

// One graph serves all: a chain of kernels, whose nodes are set where they differ from the last time.
static CUgraph graph;
static CUgraphExec instance;
static CUgraphNode nodes[LAUNCHES_IN_A_GRAPH];
static struct held_launch in_graph[LAUNCHES_IN_A_GRAPH];

static struct plain_launch *place_of(const struct plain_launch *launch)
{
    uintptr_t key =
        (uintptr_t)launch->function + launch->grid[0] * 31 + launch->grid[1] * 7 + launch->block[0];
    return &proven[key % PROVEN_PLACES];
}

static void point_to_arguments(struct held_launch *launch, void **pointers)
{
    for (int i = 0; i < launch->facts.parameter_count; i++)
        pointers[i] = launch->arguments + launch->facts.parameters[i].offset;
}

static CUDA_KERNEL_NODE_PARAMS node_of(struct held_launch *held_launch, void **pointers)
{
    const struct plain_launch *launch = &held_launch->launch;
    bool is_kernel = held_launch->facts.is_library_kernel;
    point_to_arguments(held_launch, pointers);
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

static bool set_node(size_t index)
{
    void *pointers[MOST_ARGUMENTS];
    if (instance && is_same(&held[index], &in_graph[index]))
        return true;
    CUDA_KERNEL_NODE_PARAMS node = node_of(&held[index], pointers);
    memcpy(&in_graph[index], &held[index],
           offsetof(struct held_launch, arguments) + held[index].argument_bytes);
    if (instance)
        return driver.cuGraphExecKernelNodeSetParams_v2(instance, nodes[index], &node) == CUDA_SUCCESS;
    const CUgraphNode *earlier = index > 0 ? &nodes[index - 1] : NULL;
    return driver.cuGraphAddKernelNode_v2(&nodes[index], graph, earlier, earlier != NULL, &node) ==
           CUDA_SUCCESS;
}

static bool launch_as_graph(void)
{
    if (!graph && driver.cuGraphCreate(&graph, 0) != CUDA_SUCCESS)
        return false;
    for (size_t i = 0; i < LAUNCHES_IN_A_GRAPH; i++) {
        if (!set_node(i))
            return false;
    }
    if (!instance && driver.cuGraphInstantiateWithFlags(&instance, graph, 0) != CUDA_SUCCESS)
        return false;
    return driver.cuGraphLaunch(instance, held[0].launch.stream) == CUDA_SUCCESS;
}

static void launch_alone(struct held_launch *held_launch)
{
    const struct plain_launch *launch = &held_launch->launch;
    void *pointers[MOST_ARGUMENTS];
    point_to_arguments(held_launch, pointers);
    CUresult status = driver.cuLaunchKernel(
        launch->function, launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0],
        launch->block[1], launch->block[2], launch->shared_bytes, launch->stream, pointers, NULL);
    if (status_is_fault(status) && !fault_was_hidden()) {
        fault_note_hidden();
        say("the launch at %s, which had been held back for a graph, failed with CUDA error %d",
            held_launch->site->label, (int)status);
    }
}

// The thread may be another than the one that launched, with no context or another one.
static void launch_each_alone(void)
{
    CUcontext own = NULL;
    driver.cuCtxGetCurrent(&own);
    if (own != fixed_context.handle)
        driver.cuCtxSetCurrent(fixed_context.handle);
    for (size_t i = 0; i < held_count; i++)
        launch_alone(&held[i]);
    if (own != fixed_context.handle)
        driver.cuCtxSetCurrent(own);
}

static void launch_full_graph(void)
{
    if (launch_as_graph()) {
        for (size_t i = 0; i < LAUNCHES_IN_A_GRAPH; i++)
            site_count_deed(held[i].site, DEED_IN_GRAPH);
    } else {
        fixes_turn_off(FIX_GRAPHS, "the driver refused a graph");
        launch_each_alone();
    }
    held_count = 0;
}

void graphs_release_launches(void)
{
    if (run_length > 0)
        run_length = 0;
    if (held_count == 0)
        return;
    spin_lock(&lock);
    launch_each_alone();
    held_count = 0;
    spin_unlock(&lock);
}

static void drop_changed_kernels(void)
{
    if (!are_kernels_changed || !atomic_exchange(&are_kernels_changed, false))
        return;
    memset(proven, 0, sizeof proven);
    if (instance)
        driver.cuGraphExecDestroy(instance);
    if (graph)
        driver.cuGraphDestroy(graph);
    instance = NULL;
    graph = NULL;
}

static bool copy_arguments(struct held_launch *launch, void **arguments)
{
    int count = launch->facts.parameter_count;
    const struct parameter *parameters = launch->facts.parameters;
    if (count < 0 || count > MOST_ARGUMENTS || (count > 0 && !arguments))
        return false;
    launch->argument_bytes = count > 0 ? parameters[count - 1].offset + parameters[count - 1].bytes : 0;
    if (launch->argument_bytes > MOST_ARGUMENT_BYTES)
        return false;
    memset(launch->arguments, 0, launch->argument_bytes);
    for (int i = 0; i < count; i++)
        memcpy(launch->arguments + parameters[i].offset, arguments[i], parameters[i].bytes);
    return true;
}

static bool hold(const struct plain_launch *launch, void **arguments, struct site *site)
{
    struct held_launch *next = &held[held_count];
    drop_changed_kernels();
    if (memcmp(place_of(launch), launch, sizeof *launch) != 0 ||
        (held_count > 0 && launch->stream != held[0].launch.stream))
        return false;
    next->launch = *launch;
    next->facts = kernel_facts_of(launch->function);
    next->site = site;
    struct stream *stream = copy_arguments(next, arguments) ? work_begin(launch->stream) : NULL;
    if (!stream)
        return false;
    work_end(stream, EXPOSES_NOTHING);
    if (++held_count == LAUNCHES_IN_A_GRAPH)
        launch_full_graph();
    return true;
}

// No other thread could make a launch in this one's own default stream.
bool graphs_hold_launch(const struct plain_launch *launch, void **arguments)
{
    if (run_length < LAUNCHES_BEFORE_GRAPHS || launch->stream == CU_STREAM_PER_THREAD)
        return false;
    struct site *site = site_for(FIX_GRAPHS);
    if (!site)
        return false;
    spin_lock(&lock);
    bool is_held = hold(launch, arguments, site);
    spin_unlock(&lock);
    return is_held;
}

size_t graphs_run_length(void)
{
    return run_length;
}

void graphs_note_launched(const struct plain_launch *launch, size_t length_before)
{
    if (!fix_is_on(FIX_GRAPHS))
        return;
    run_length = length_before + 1;
    if (length_before < LAUNCHES_BEFORE_GRAPHS)
        return;
    spin_lock(&lock);
    drop_changed_kernels();
    *place_of(launch) = *launch;
    spin_unlock(&lock);
}

void graphs_forget_kernels(void)
{
    are_kernels_changed = true;
}

void graphs_forget(void)
{
    graph = NULL;
    instance = NULL;
    graphs_forget_kernels();
}
