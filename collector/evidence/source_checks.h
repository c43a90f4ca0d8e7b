// Finds out whether the host changes the source of an asynchronous upload where no guard can stand: in a
// small buffer, or at the ends of a large one. The bytes are hashed again before each of the next few waits.
#pragma once

#include "inject/call.h"

// `guarded` is TOUCH_WATCHED_INSIDE or 0. Returns the flags that the source has with the checks.
unsigned source_checks_add(const struct call *call, const struct spool_touch *source, unsigned guarded);

// Records the changes so far, if this call may wait, or copies the same buffer again.
void source_checks_before_call(const struct call *call);
