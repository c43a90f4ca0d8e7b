// The streams that a change gives to threads which shared the legacy one, and the GPU that they then share.
//
// Such threads drift far from the recorded order of their calls, so a list of recent bookings would not do.
// Time is cut into slots instead, and each piece of work takes what the others have left of them.
#pragma once

#include "analyzer/replay/gpu_clock.h"
#include "analyzer/replay/gpu_resources.h"
#include "support/map.h"

struct own_streams {
    struct gpu_clock *clock;
    struct gpu_resources *resources;
    int64_t *ends_ns; // for each thread
    int64_t slot_ns;
    struct map used; // of each slot of each engine
};

// `typical_ns` is the mean duration of the work that will be booked.
void own_streams_init(struct own_streams *streams, struct gpu_clock *clock, struct gpu_resources *resources,
                      int64_t typical_ns);
void own_streams_free(struct own_streams *streams);

// When the stream of the event's thread can start its next work. It takes turns with the legacy stream.
int64_t own_streams_ready_ns(const struct own_streams *streams, const struct event *event);

// Returns when the work ends, if it starts at `start_ns` and goes as fast as there is room.
int64_t own_streams_book(struct own_streams *streams, const struct work *work, int64_t start_ns,
                         int64_t duration_ns);

void own_streams_add(struct own_streams *streams, const struct event *event, int64_t end_ns);
