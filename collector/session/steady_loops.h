// Has CUPTI time only some rounds of a loop in its steady state: timing adds a third to a short launch or
// copy.
//
// Timing pauses after a quick row of calls that have steady shapes (work_shapes.h) and share one stream. It
// goes on again before any other work, and now and then in any case. The calls are recorded all the same, and
// the import estimates the GPU times that they lack.
#pragma once

#include "collector/spool/thread_state.h"
#include "inject/call.h"

// Without this, all work is timed.
void steady_loops_allow_pauses(void);

// Around each driver call, once its arguments are read. A change takes effect for that very call.
void steady_loops_before_call(const struct thread_state *thread, struct call *call, uint64_t now_ns);
void steady_loops_after_call(struct call *call);
