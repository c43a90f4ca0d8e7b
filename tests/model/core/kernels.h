// Runs kernels and host functions. A kernel's threads run one after the other.
#pragma once

#include "cuda/model_kernel.h"
#include "work.h"

// The values of the arguments are copied.
CUresult kernel_launch(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, void **arguments,
                       CUstream stream, uint64_t least_duration_ns);
CUresult kernel_launch_host_function(CUhostFn function, void *argument, CUstream stream);
