// The driver's functions for kernels. The only module that it can load is the collector's, and a library is
// one kernel.
#include <string.h>

#include "../../../collector/hash_kernel/hash_kernel.h"
#include "../core/clock.h"
#include "../core/graphs.h"
#include "../core/hash.h"
#include "../core/kernels.h"
#include "../core/settings.h"
#include "tracing.h"

static void run_hash(void (*unused)(void), void **arguments)
{
    if (blockIdx.x != 0 || threadIdx.x != 0)
        return;
    struct hash_result *result = *(struct hash_result **)arguments[4] + *(unsigned *)arguments[3];
    *result = (struct hash_result){{hash_memory(0, *(void **)arguments[0], *(size_t *)arguments[1])}, 1};
}

static const size_t hash_parameter_bytes[] = {8, 8, 8, 4, 8};
static const struct cudaModelKernel hash_kernel = {HASH_KERNEL_NAME, NULL, run_hash, 5, hash_parameter_bytes};

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    *module = NULL;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)&hash_kernel;
    return strcmp(name, hash_kernel.name) == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *compiler_options,
                           void **compiler_values, unsigned compiler_count, CUlibraryOption *options,
                           void **values, unsigned count)
{
    *library = (CUlibrary)image;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    *kernel = (CUkernel) & ((struct kernel_image *)library)->kernel;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes)
{
    const struct cudaModelKernel *kernel = (const struct cudaModelKernel *)function;
    if (index >= kernel->parameter_count)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = 0;
    for (size_t i = 0; i < index; i++)
        *offset += kernel->parameter_bytes[i];
    *bytes = kernel->parameter_bytes[index];
    return CUDA_SUCCESS;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *bytes)
{
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, bytes);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    const struct cudaModelKernel *kernel = (const struct cudaModelKernel *)function;
    dim3 grid = {grid_x, grid_y, grid_z};
    dim3 block = {block_x, block_y, block_z};
    uint64_t least_ns = kernel == &hash_kernel ? 0 : LEAST_KERNEL_NS;
    return DRIVER_CALL(
        cuLaunchKernel, kernel_launch(kernel, grid, block, arguments, or_default(stream), least_ns), function,
        grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, arguments, extra);
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument)
{
    return DRIVER_CALL(cuLaunchHostFunc, kernel_launch_host_function(function, argument, or_default(stream)),
                       stream, function, argument);
}

static struct work *work_of_node(const CUDA_KERNEL_NODE_PARAMS *node)
{
    return kernel_work(node->func ? (void *)node->func : (void *)node->kern,
                       (dim3){node->gridDimX, node->gridDimY, node->gridDimZ},
                       (dim3){node->blockDimX, node->blockDimY, node->blockDimZ}, node->kernelParams,
                       LEAST_KERNEL_NS);
}

// A node is its place in the row, counted from 1.
CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                                 size_t earlier_count, const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    size_t count = graph_node_count(graph);
    if (earlier_count != (count > 0) || (count > 0 && (size_t)*earlier != count))
        give_up("a graph is not one row");
    graph_add_node(graph, work_of_node(parameters));
    *node = (CUgraphNode)(count + 1);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec instance, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    graph_replace_node((CUgraph)instance, (size_t)node - 1, work_of_node(parameters));
    return CUDA_SUCCESS;
}

PER_THREAD_NAME(cuLaunchKernel, _ptsz);
PER_THREAD_NAME(cuLaunchHostFunc, _ptsz);
