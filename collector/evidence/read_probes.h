// Shows that the host reads a download which is too small for a guard, by a watchpoint on its first byte.
//
// A watchpoint costs as much as several such downloads, so a call path gets one for its first calls, and then
// ever more rarely. An access is recorded when the thread next calls CUDA.
#pragma once

#include "inject/call.h"

// Returns TOUCH_PROBED, TOUCH_SKIPPED, or 0 if the byte cannot be watched.
unsigned read_probes_add(const struct call *call, const struct spool_touch *destination);

// Records what the calling thread has accessed since its last call. `call` is NULL at the exit.
void read_probes_before_call(const struct call *call);

// What the driver and the collector touch during a call is no evidence.
void read_probes_after_call(void);
