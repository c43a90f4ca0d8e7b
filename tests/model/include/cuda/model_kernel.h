// What the model and a program's kernels agree on.
#pragma once

#include <stddef.h>
#include <vector_types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

// A CUfunction points to one of these.
struct cudaModelKernel {
    const char *name;
    void (*function)(void);
    // Runs one thread.
    void (*call)(void (*function)(void), void **arguments);
    size_t parameter_count;
    const size_t *parameter_bytes;
};

// Of the thread that runs.
extern uint3 threadIdx, blockIdx, blockDim, gridDim;

// Each call takes 100 microseconds, so that a loop that waits for a time ends soon.
long long cudaModelClock(void);
__attribute__((noreturn)) void cudaModelTrap(void);

void cudaModelLaunch(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, size_t shared_bytes,
                     struct CUstream_st *stream, void **arguments);
void cudaModelLaunch_ptsz(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, size_t shared_bytes,
                          struct CUstream_st *stream, void **arguments);
void cudaModelSetVariables(void *start, size_t bytes);

// The host's clock, in cycles.
unsigned long long cudaModelCycles(void);

#ifdef __cplusplus
}
#endif
