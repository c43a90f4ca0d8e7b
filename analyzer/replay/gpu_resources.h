// What work from different streams competes for in a replay: each device's multiprocessors and copy engines.
#pragma once

#include "store/recording.h"

struct gpu_resources {
    const struct recording *recording;
    int64_t gap_ns; // between works that were queued in one stream
    struct device_resources *devices;
    struct block_shape *recent_shapes;
};

void gpu_resources_init(struct gpu_resources *resources, const struct recording *recording, int64_t gap_ns);
void gpu_resources_free(struct gpu_resources *resources);

// Books room for work that is ready at `ready_ns`, and returns when it starts.
int64_t gpu_resources_book(struct gpu_resources *resources, const struct work *work, int64_t ready_ns,
                           int64_t duration_ns);

// How much of its engine the work holds, up to 1.
double gpu_resources_share(struct gpu_resources *resources, const struct work *work);
