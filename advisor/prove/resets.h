// What a program may rely on a reset of the device for.
#pragma once

#include "advisor/prove/gpu_usage.h"

// That a device variable gets its first value again, or a setting its default. No recording shows these, so
// no tier can excuse them. NULL if neither can matter.
const char *find_state_that_reset_clears(struct arena *arena, const struct flow *flow,
                                         const struct node *reset);

// That it frees what the program does not. NULL if there is no such thing.
const char *find_leak_before_reset(struct arena *arena, const struct flow *flow, const struct node *reset);
