// A stand-in for the CUDA driver and CUPTI, so that the collector can be tested without a GPU. It proves
// nothing about a real one. Its "device" finishes all work at once, unless a kernel is given a duration, and
// reaches host memory without faults, as DMA does.
#pragma once

#include <stdbool.h>

#include <cuda.h>

// Cast a pointer to one of these to CUfunction. Every parameter takes 8 bytes.
struct standin_kernel {
    const char *name;
    size_t parameter_count;
    void (*run)(void **arguments);
    uint64_t duration_ns; // its stream stays busy for this long, and calls that wait for it sleep
};

// Stores a value in any memory, as the device would.
void standin_store(CUdeviceptr address, unsigned value);

// Streams are the numbers below this. The last is being captured into a graph.
#define STANDIN_STREAMS 8
#define STANDIN_CAPTURING_STREAM ((CUstream)(STANDIN_STREAMS - 1))

// This one, and no other, is non-blocking.
#define STANDIN_NON_BLOCKING_STREAM ((CUstream)(STANDIN_STREAMS - 2))

// Events are the numbers from STANDIN_STREAMS on.
#define STANDIN_EVENTS 4
#define STANDIN_EVENT(index) ((CUevent)(uintptr_t)(STANDIN_STREAMS + (index)))

// When a stream's work ends, on CLOCK_MONOTONIC. 0 if it never had any that takes time.
uint64_t standin_busy_until_ns(CUstream stream);

// cuMemFree inside the runtime's cudaFree.
void standin_runtime_free(CUdeviceptr address);

// Reports a successful call of a function that the stand-in does not have. names.c lists those that it
// can.
void standin_report_call(const char *name, const void *parameters);

// The driver says from now on that this buffer, and no other, lies on a device that is never current.
void standin_move_to_second_device(CUdeviceptr buffer);

// Makes CUPTI say that it dropped records.
void standin_drop_records(size_t count);

// While this is off, the records of kernels have no times.
void standin_time_kernels(bool is_on);

// Whether work gets records now.
bool standin_is_timing(void);

// How often the collector's kernel has run.
size_t standin_hash_count(void);

// Reports the cubin in this file as loaded. cuModuleGetGlobal finds any name, in any module.
void standin_load_module(const char *path);

// The sum of the delays that were put in a stream. They take no time.
unsigned long long standin_delay_ns(CUstream stream);

// Launches nothing in the null stream, as code built with `--default-stream per-thread` would.
void standin_launch_per_thread(void);
