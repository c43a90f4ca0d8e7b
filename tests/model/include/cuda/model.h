// What nvcc gives a .cu file beyond the toolkit's headers. It is included in front of each one.
//
// cuadvise takes files under include/cuda, and functions whose names start with "cuda", for the toolkit's. So
// a launch has the program's own line, as it has with nvcc.
#pragma once
#pragma GCC system_header

#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "model_kernel.h"

// The model defines these too. A program asks for the C library's version, as it does beside the real driver.
#if defined(__x86_64__)
__asm__(".symver time, time@GLIBC_2.2.5; .symver clock, clock@GLIBC_2.2.5");
#else
__asm__(".symver time, time@GLIBC_2.17; .symver clock, clock@GLIBC_2.17");
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cudaModelLaunch cudaModelLaunch_ptsz
#endif

#define clock64 cudaModelClock
#define __trap cudaModelTrap
#define __builtin_ia32_rdtsc cudaModelCycles

// Threads run one after the other, so a kernel whose threads exchange data gives other results than on a GPU.
// With no __shared__ memory, most such kernels do not compile.
#define __syncthreads() ((void)0)
#define __threadfence_system() ((void)0)
#undef __shared__

template <class Item, class Step> Item atomicAdd(Item *sum, Step step)
{
    Item before = *sum;
    *sum += step;
    return before;
}

template <class Item> Item __ldcv(const Item *place)
{
    return *static_cast<const volatile Item *>(place);
}

#define CUDA_MODEL_MIN_AND_MAX(Number)             \
    inline Number min(Number first, Number second) \
    {                                              \
        return second < first ? second : first;    \
    }                                              \
    inline Number max(Number first, Number second) \
    {                                              \
        return first < second ? second : first;    \
    }
CUDA_MODEL_MIN_AND_MAX(int)
CUDA_MODEL_MIN_AND_MAX(unsigned)
CUDA_MODEL_MIN_AND_MAX(float)
CUDA_MODEL_MIN_AND_MAX(double)

template <class Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Kernel *kernel)
{
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <size_t... Indices> struct cudaModelIndices {
};

template <class... Parameters> struct cudaModelLauncher {
    const char *name;
    void (*kernel)(Parameters...);
    dim3 grid;
    dim3 block;
    size_t shared_bytes;
    cudaStream_t stream;

    template <size_t... Indices>
    static void unpack(void (*function)(), void **arguments, cudaModelIndices<Indices...>)
    {
        ((void (*)(Parameters...))function)(*(Parameters *)arguments[Indices]...);
    }

    static void call(void (*function)(), void **arguments)
    {
        unpack(function, arguments, cudaModelIndices<__integer_pack(sizeof...(Parameters))...>());
    }

    void operator()(Parameters... values) const
    {
        static const size_t bytes[] = {sizeof values..., 0};
        void *arguments[] = {(void *)__builtin_addressof(values)..., nullptr};
        cudaModelKernel described = {name, (void (*)())kernel, call, sizeof...(values), bytes};
        cudaModelLaunch(&described, grid, block, shared_bytes, stream, arguments);
    }
};

// `kernel<<<grid, block>>>(values)` becomes `cudaModelConfigure("kernel", kernel, grid, block)(values)`. So a
// template needs its arguments, and a kernel can have neither overloads nor default arguments.
template <class... Parameters>
cudaModelLauncher<Parameters...> cudaModelConfigure(const char *name, void (*kernel)(Parameters...),
                                                    dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                    cudaStream_t stream = 0)
{
    return {name, kernel, grid, block, shared_bytes, stream};
}
