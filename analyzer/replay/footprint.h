// How much of a GPU a kernel's blocks take, from its launch and the device's limits.
#pragma once

#include "store/recording.h"

enum resource {
    RESOURCE_THREADS,
    RESOURCE_REGISTERS,
    RESOURCE_SHARED_MEMORY,
    RESOURCE_BLOCKS,
    RESOURCE_COUNT
};

struct footprint {
    double block_shares[RESOURCE_COUNT]; // what one block takes of a multiprocessor
    uint32_t blocks_per_multiprocessor;  // that fit
    enum resource limit;                 // the one that lets no more fit
    double resident_blocks;              // on a multiprocessor, on average
    double waves;                        // the grid, over the blocks that the device has room for
    double share;                        // the same, up to 1
    double occupancy;                    // the share of the device's threads that it keeps resident
};

// NULL if the recording does not describe it.
static inline const struct device *device_of(const struct recording *recording, const struct work *work)
{
    array_each (device, &recording->devices) {
        if (device->ordinal == work->device && device->multiprocessors > 0)
            return device;
    }
    return NULL;
}

// All zero for a device that is not described.
struct footprint footprint_of(const struct recording *recording, const struct work *kernel);

const char *resource_name(enum resource resource);
