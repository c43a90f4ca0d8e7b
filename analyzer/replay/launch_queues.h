// The kernels that each stream holds. The driver makes a launch wait while its stream's queue is full.
#pragma once

#include "store/recording.h"

enum {
    // With this many launches outstanding, the time of another may be spent waiting for room in the queue.
    LONG_QUEUE = 256
};

// Only the streams with enough launches for a long queue have one. The others count as empty.
struct queue_numbers {
    uint32_t *of_streams; // from 1, or 0
    size_t count;
};

struct queue_numbers queue_numbers_find(const struct recording *recording);
void queue_numbers_free(struct queue_numbers *numbers);

struct launch_queues {
    struct queue_numbers numbers; // borrowed
    struct launch_queue *queues;
};

void launch_queues_init(struct launch_queues *queues, struct queue_numbers numbers);
void launch_queues_free(struct launch_queues *queues);

void launch_queues_add(struct launch_queues *queues, uint32_t stream, int64_t end_ns);

// How many of the stream's kernels have not ended by then. Later questions must not go back in time.
size_t launch_queues_length(struct launch_queues *queues, uint32_t stream, int64_t now_ns);

// When a queue of this depth has room for one more. 0 if it always had. Later questions must not be about a
// deeper one, nor about its length.
int64_t launch_queues_room_ns(struct launch_queues *queues, uint32_t stream, size_t depth);
