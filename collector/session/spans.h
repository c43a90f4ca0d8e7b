// Stretches of a thread's time that are no recorded call: the driver's start, and the unloading of libraries.
#pragma once

#include "collector/spool/thread_state.h"

// A span of the calling thread, which ends now.
void spans_write(struct thread_state *thread, enum span_kind kind, uint64_t start_ns, uint64_t stack_key,
                 const char *name);

// The driver injects us in the middle of cuInit. The rest of that lasts until this thread's next callback.
void spans_end_injection(struct thread_state *thread, uint64_t start_ns);
void spans_end_driver_start(struct thread_state *thread);

// The C library's dlclose, with a span if that unloads anything.
int spans_close_library(void *library);
