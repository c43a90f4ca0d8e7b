// Why kernels did not run side by side, and what more streams could gain.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/replay/footprint.h"

// The launches of one kernel with one shape of block. Its grid may vary: those figures are averages over
// time.
struct kernel_total {
    const struct work *example;
    struct footprint footprint;
    double blocks;
    size_t launches;
    int64_t time_ns;
    int64_t kept_waiting_ns[RESOURCE_COUNT]; // launched, and first in its stream, with no room for a block
};

// What a GPU does between its first kernel and its last.
enum gpu_state {
    GPU_FULL,         // no room for more blocks
    GPU_STREAM_ORDER, // there is room, and the kernels that were launched are behind other work
    GPU_HOST,         // there is room, and the host has launched nothing
    GPU_STATE_COUNT
};

// Times are summed over the devices.
struct concurrency {
    ARRAY(struct kernel_total) kernels; // the longest first
    size_t launches;
    size_t streams;
    int64_t span_ns;
    int64_t busy_ns;     // with at least one kernel
    int64_t parallel_ns; // with several
    int64_t state_ns[GPU_STATE_COUNT];
    enum gpu_state limit; // the longest of them
    int64_t kept_waiting_ns[RESOURCE_COUNT];
    enum resource scarcest; // the one that kept kernels waiting longest, or else that filled the GPU longest
    int64_t stream_gain_ns; // at most, if all kernels that were launched could use the room that there was
};

void concurrency_find(struct concurrency *concurrency, const struct analysis *analysis);
void concurrency_free(struct concurrency *concurrency);

// The command that opens this kernel in Nsight Compute, quoted for a shell.
const char *nsight_compute_command(struct analysis *analysis, const struct kernel_total *kernel);
