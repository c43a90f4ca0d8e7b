// What the environment says about the device that is modelled. ../README.md lists the variables.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum schedule {
    SCHEDULE_TIMED,   // work runs at once, and the clocks show when a device would have run it: for recording
    SCHEDULE_AT_ONCE, // work runs in the call that gives it
    SCHEDULE_LATE,    // only what a wait covers runs, oldest first
    SCHEDULE_REVERSED, // the same, but of the streams that are free to go on, the newest work comes first
    SCHEDULE_MIXED,    // the seed picks work that runs at once, and the rest is reversed
};

struct settings {
    enum schedule schedule;
    uint64_t seed;
    size_t memory_bytes;
    bool has_pools;
    bool has_slow_launches;
    bool has_silent_kernels;
};

const struct settings *settings(void);

// For what the model cannot do. A test must not mistake that for an error of CUDA's.
_Noreturn void give_up(const char *reason);
