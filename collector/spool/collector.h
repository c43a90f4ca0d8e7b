// The state of the collector as a whole.
//
// One library is both preloaded, for the C library calls that it interposes, and injected by the CUDA driver.
// Until the driver calls InitializeInjection it records nothing and only passes calls on.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "inject/macros.h"

struct collector {
    atomic_bool recording;
    atomic_bool is_in_window; // outside it, calls are followed and not written

    bool takes_evidence; // false under `record --light`
    atomic_bool gpu_reaches_pageable_memory;
    uintptr_t page_bytes;
    atomic_uint_fast64_t first_range_ns; // a range may begin before the driver does
    // Counts calls that may have waited. Only the first clock read after each of them says anything new.
    atomic_uint_fast64_t wait_count;
    // Counts the times that the driver wrote to standard output.
    atomic_uint_fast64_t print_count;
};

extern struct collector collector;

// The monotonic clock, read without passing our own interposer.
uint64_t clock_now_ns(void);

static inline uintptr_t page_floor(uintptr_t address)
{
    return address & ~(collector.page_bytes - 1);
}

static inline uintptr_t page_ceiling(uintptr_t address)
{
    return page_floor(address + collector.page_bytes - 1);
}
