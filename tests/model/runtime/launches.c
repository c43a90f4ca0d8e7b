// The runtime's functions for kernels and host functions.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../core/clock.h"
#include "../core/device.h"
#include "../core/kernels.h"
#include "../core/settings.h"
#include "../core/streams.h"
#include "calls.h"
#include "cuda/model_kernel.h"

enum {
    MOST_THREADS = 1024,
    MOST_SHARED_BYTES = 48 << 10,
};

struct known_kernel {
    struct known_kernel *next;
    struct kernel_image image;
    CUkernel handle;
};

static struct known_kernel *load(const struct cudaModelKernel *kernel, struct known_kernel *next)
{
    struct known_kernel *known = malloc(sizeof *known);
    *known = (struct known_kernel){next, {".version", *kernel}};
    if (!settings()->has_silent_kernels)
        known->image = (struct kernel_image){".version vprintf", *kernel};
    CUlibrary library;
    cuLibraryLoadData(&library, &known->image, NULL, NULL, 0, NULL, NULL, 0);
    cuLibraryGetKernel(&known->handle, library, kernel->name);
    return known;
}

// The driver knows a kernel by its address, which has to last.
static CUfunction function_of(const struct cudaModelKernel *kernel)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct known_kernel *first;
    pthread_mutex_lock(&lock);
    struct known_kernel *known = first;
    while (known && known->image.kernel.function != kernel->function)
        known = known->next;
    if (!known)
        known = first = load(kernel, first);
    pthread_mutex_unlock(&lock);
    return (CUfunction)known->handle;
}

static cudaError_t launch(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, size_t shared_bytes,
                          cudaStream_t stream, void **arguments)
{
    uint64_t blocks = (uint64_t)grid.x * grid.y * grid.z;
    uint64_t threads = (uint64_t)block.x * block.y * block.z;
    if (blocks == 0 || threads == 0 || threads > MOST_THREADS || shared_bytes > MOST_SHARED_BYTES) {
        device_lock();
        capture_spoil(or_default(stream));
        device_unlock();
        return cudaErrorInvalidConfiguration;
    }
    return (cudaError_t)AS_BUILT(cuLaunchKernel, _ptsz)(function_of(kernel), grid.x, grid.y, grid.z, block.x,
                                                        block.y, block.z, (unsigned)shared_bytes, stream,
                                                        arguments, NULL);
}

void cudaModelLaunch(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, size_t shared_bytes,
                     cudaStream_t stream, void **arguments)
{
    RUNTIME_CALL(cudaLaunchKernel, launch(kernel, grid, block, shared_bytes, stream, arguments));
}

static void call_without_arguments(void (*function)(void), void **arguments)
{
    function();
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    struct cudaModelKernel kernel = {"kernel", (void (*)(void))function, call_without_arguments};
    if (arguments)
        give_up("cudaLaunchKernel does not know the parameters of a kernel");
    return RUNTIME_CALL(cudaLaunchKernel, launch(&kernel, grid, block, shared_bytes, stream, NULL));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *argument)
{
    return RUNTIME_CALL(cudaLaunchHostFunc, AS_BUILT(cuLaunchHostFunc, _ptsz)(stream, function, argument));
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function)
{
    *attributes = (struct cudaFuncAttributes){.maxThreadsPerBlock = MOST_THREADS};
    return cudaSuccess;
}

unsigned long long cudaModelCycles(void)
{
    const unsigned cycles_per_ns = 2;
    return clock_read_ns() * cycles_per_ns;
}
