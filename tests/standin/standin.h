// A stand-in for the CUDA driver and CUPTI, so that the collector can be tested without a GPU. It proves
// nothing about a real one. Its "device" finishes all work at once, and reaches host memory without faults,
// as DMA does.
#pragma once

#include <cuda.h>

// Cast a pointer to one of these to CUfunction. Every parameter takes 8 bytes.
struct standin_kernel {
    const char *name;
    size_t parameter_count;
    void (*run)(void **arguments);
};

// Stores a value in any memory, as the device would.
void standin_store(CUdeviceptr address, unsigned value);

// Streams are the numbers below this. The last is being captured into a graph.
#define STANDIN_STREAMS 8
#define STANDIN_CAPTURING_STREAM ((CUstream)(STANDIN_STREAMS - 1))

// The sum of the delays that were put in a stream. They take no time.
unsigned long long standin_delay_ns(CUstream stream);

// Launches nothing in the null stream, as code built with `--default-stream per-thread` would.
void standin_launch_per_thread(void);
