// The kernels that each stream holds. The driver makes a launch wait while its stream's queue is full.
#pragma once

#include "store/recording.h"

struct launch_queues {
    size_t stream_count;
    struct launch_queue *streams;
};

void launch_queues_init(struct launch_queues *queues, const struct recording *recording);
void launch_queues_free(struct launch_queues *queues);

void launch_queues_add(struct launch_queues *queues, uint32_t stream, int64_t end_ns);

// How many of the stream's kernels have not ended by then. Later questions must not go back in time.
size_t launch_queues_length(struct launch_queues *queues, uint32_t stream, int64_t now_ns);

// When a queue of this depth has room for one more. 0 if it always had. Later questions must not be about a
// deeper one, nor about its length.
int64_t launch_queues_room_ns(struct launch_queues *queues, uint32_t stream, size_t depth);
