// Records what the program does on the host: accesses to guarded memory, and clock reads.
// These keep errno, and may be called from anywhere, a signal handler too.
#pragma once

#include <stddef.h>

#include "collector/guard/guard.h"
#include "spool_format.h"

// The program is about to access these bytes in a way that cannot fault, such as a system call.
// `touch_flags` is TOUCH_READ, TOUCH_WRITE, or TOUCH_WRITE with TOUCH_RELEASED.
void host_events_access(uintptr_t address, size_t bytes, unsigned touch_flags);

// The same for a caller within the collector, which has set inside_collector.
void host_events_access_for_call(uintptr_t address, uintptr_t bytes, unsigned touch_flags);

// Within the collector: a watchpoint or a hash has shown an access since the thread's last call. With
// TOUCH_UNCERTAIN, the bytes go out of sight.
void host_events_probed(uintptr_t address, uintptr_t bytes, unsigned touch_flags);

struct fault {
    uintptr_t address;
    uintptr_t instruction;
    bool is_write;
    bool on_small_stack;
};

// Lifts the guard that caused a fault. False if there is none.
bool host_events_fault(const struct fault *fault);

void host_events_clock_read(const void *caller);

// MPI begins or ends using a buffer. That is recorded whether or not it is guarded.
void host_events_message(struct spool_touch buffer);
