// The program whose spools the benchmark reads: a solver that repeats a step of about 20 calls. Each step
// allocates a buffer again, uploads a table that is there already, and waits once for no reason.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "launchers.h"

// What there is much of, beside calls.
struct shape {
    const char *name;
    uint32_t threads;
    uint32_t streams;     // a multiple of the threads. Each has its own buffers
    uint32_t arrays;      // that stay allocated, and of which each kernel is given one
    uint32_t step_copies; // in the source, each with its own call paths
    uint32_t reloads;     // of a library with kernels, in a million calls
    bool chains_streams;  // through events, the legacy stream and waits for the device
    bool shares_arrays;   // among the streams
    bool renews_streams;  // each step makes its own, and destroys it
    bool renews_threads;  // each step runs on a new one
};

// Ends with one that has no name.
extern const struct shape shapes[];

// Writes at least so many calls into a folder, whose path is absolute. Returns how many.
uint64_t solver_run(const struct shape *shape, uint64_t calls, const char *folder);

// The same for a rank of a job, whose steps end in an MPI_Allreduce. The last rank is the slowest. If
// `reads_early`, this one reads a result after the wait that is needless in the others. The source is written
// to `source_path`.
uint64_t solver_run_rank(struct launched_rank rank, bool reads_early, uint64_t calls, const char *folder,
                         const char *source_path);
