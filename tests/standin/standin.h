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
