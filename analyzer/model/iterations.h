// The loops that launch kernels, found from how the recorded calls repeat. They need no NVTX range.
#pragma once

#include "analyzer/model/paths.h"

// Has only the iterations of about the usual length: those that set up, log or save are left out.
struct recorded_loop {
    id_array events;       // of all iterations, in order
    id_array starts;       // of each iteration in `events`, and then the end of the last
    size_t typical;        // an iteration of the usual length, from the middle of the run
    id_array launch_paths; // with 2% or more of its launches, the busiest first
    size_t launches;
};

typedef ARRAY(struct recorded_loop) recorded_loops;

// The loops with the most calls come first. No launch is in two of them.
recorded_loops recorded_loops_find(const struct recording *recording, const struct call_paths *paths);
void recorded_loop_free(struct recorded_loop *loop);

static inline size_t loop_iteration_count(const struct recorded_loop *loop)
{
    return loop->starts.count - 1;
}

// What a count for the whole loop comes to in one iteration, rounded.
size_t loop_mean_count(const struct recorded_loop *loop, size_t count);

// A part of the loop's own array.
static inline id_array loop_iteration(const struct recorded_loop *loop, size_t number)
{
    uint32_t start = loop->starts.items[number];
    return (id_array){loop->events.items + start, loop->starts.items[number + 1] - start};
}
