// Finds the allocations that GPU work can reach, and guards those that the host can reach too.
#pragma once

#include "inject/call.h"

// Adds a touch for each allocation that a kernel's arguments may point into, at any byte of them. The
// event's flags tell of addresses that may stand for others too.
void reach_read_arguments(struct call *call);

// Adds a touch for each allocation whose address is newly found in bytes that the device can read.
void reach_scan(struct call *call, uintptr_t address, uintptr_t bytes);

// Marks the allocation at the call's first touch as one that any kernel may reach.
void reach_publish(struct call *call);

// Looks for new addresses in the host-visible memory that kernels can reach. It comes before any guard is
// armed, since small allocations share their pages.
void reach_scan_exposed(struct call *call);

// Guards every host-visible allocation that a kernel has ever been able to reach: it may have kept the
// address. For a call that may reach anything, that is all of them.
void reach_guard_exposed(struct call *call);
