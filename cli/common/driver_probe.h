// Asks the CUDA driver whether it starts, and what it has. A driver that crashes or hangs is an answer too.
#pragma once

#include <stdbool.h>

#include "support/error.h"

#define DRIVER_LIBRARY "libcuda.so.1"

enum {
    // Without persistence mode, a machine with many GPUs takes seconds for each.
    DRIVER_PATIENCE_SECONDS = 30,
    DRIVER_NAMED_GPUS = 16,
};

struct driver_facts {
    bool is_installed;
    int cuda_version; // the newest that it supports, as 13000 for 13.0
    int gpu_count;
    char gpu_names[DRIVER_NAMED_GPUS][256];
};

// False, with the cause and the way to mend it, if the driver is absent or does not start.
bool driver_probe(struct driver_facts *facts, unsigned limit_seconds, struct error *error);
