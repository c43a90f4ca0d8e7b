// Runs kernels and host functions. A kernel's threads run one after the other.
#pragma once

#include "cuda/model_kernel.h"
#include "work.h"

// What the driver loads. The text stands for the kernel's PTX.
struct kernel_image {
    char text[32];
    struct cudaModelKernel kernel;
};

// The values of the arguments are copied.
struct work *kernel_work(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, void **arguments,
                         uint64_t least_duration_ns);
CUresult kernel_launch(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, void **arguments,
                       CUstream stream, uint64_t least_duration_ns);
CUresult kernel_launch_host_function(CUhostFn function, void *argument, CUstream stream);
