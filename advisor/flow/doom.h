// Finds the error paths: the instructions from which the program can only go on to a failing exit, with no
// loop and no work for the GPU on the way. What their conditions look like does not matter.
#pragma once

#include "advisor/flow/flow.h"

// Sets IS_DOOMED.
void doom_mark(struct flow *flow);
