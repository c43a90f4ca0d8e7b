// Time in the model is virtual, so a run is the same on any machine and under any load. The library replaces
// the C library's clocks, for the program and for a collector inside it.
//
// Under the timed schedule they show the host's timeline. Under the others they show the time of the kernels
// that the host has waited for, which a patch that keeps the waits before a clock read does not change.
#pragma once

#include <stdint.h>

// The host is slow and so is the bus, so that waste shows in programs with a few rounds and small buffers.
enum cost {
    CALL_NS = 2000,
    SLOW_LAUNCH_NS = 1000000,
    HOST_BETWEEN_CALLS_NS = 100000,
    WAKE_UP_NS = 5000,
    QUERY_NS = 50000,
    LEAST_KERNEL_NS = 300000,
    LEAST_COPY_NS = 100000,
    PINNED_BYTE_NS = 1,
    PAGEABLE_BYTE_NS = 8,
    ALLOCATE_NS = 200000,
    PIN_NS = 400000,
    CONTEXT_NS = 2000000,
};

uint64_t clock_timeline_ns(void);
void clock_spend(uint64_t duration_ns);
void clock_wait_until(uint64_t time_ns);
void clock_count_awaited_kernel(uint64_t duration_ns);

// A read by the program.
uint64_t clock_read_ns(void);
