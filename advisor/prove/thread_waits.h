// In the legacy stream, any thread's wait or blocking copy covers the work of all. In a thread's own stream,
// it covers only that thread's.
#pragma once

#include "advisor/prove/gpu_usage.h"

// Takes the calls that are to go to their threads' own streams. Returns why one may wait on another thread's
// behalf, or NULL.
const char *doubt_threads_wait_for_themselves(struct arena *arena, const struct flow *flow,
                                              const struct gpu_usage *usage, const node_array *calls);
