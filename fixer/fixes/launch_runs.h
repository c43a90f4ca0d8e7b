// Learns how long each run of launches is that comes again and again. A run ends at any other call, at a
// pause of the host, or when it would fill a graph. One thread at a time may call these.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fixer/base/driver.h"

struct plain_launch {
    CUfunction function;
    CUstream stream;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    unsigned zero; // so that there is no padding to compare
};

struct run_forecast {
    uint64_t key;  // the same for each return of the run
    size_t length; // or 0 if it is not known well enough
};

uint64_t hash_mix(uint64_t hash, uint64_t word);
uint64_t plain_launch_hash(const struct plain_launch *launch);

// Whether the launch would belong to the open run.
bool run_goes_on_with(const struct plain_launch *launch);

// Ends the open run, and begins one with this launch.
struct run_forecast run_begin(const struct plain_launch *first);

// After a launch has been made or held.
void run_add(const struct plain_launch *launch);

// Any thread may call this one.
void run_interrupt(void);

void runs_forget(void);
