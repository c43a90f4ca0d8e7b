// Keeps memory that the program frees, and hands it out again.
#pragma once

#include <stddef.h>

#include "fixer/base/call.h"

call_handler handle_device_allocation;
call_handler handle_pitched_allocation;
call_handler handle_pinned_allocation;
call_handler handle_pinned_allocation_with_flags;
call_handler handle_managed_allocation;
call_handler handle_device_free;
call_handler handle_pinned_free;
call_handler handle_ordered_allocation;
call_handler handle_ordered_free;
call_handler handle_registration;
call_handler handle_unregistration;

// What a call asks for. But for rows, its second argument is the size.
enum demand {
    DEMAND_UNKNOWN,
    DEMAND_DEVICE,
    DEMAND_ROWS,
    DEMAND_POOL, // which may have a limit of its own
    DEMAND_HOST,
};

// After any call has run out of memory. True if it is worth making again.
bool room_make(const struct driver_call *call, enum demand demand);

// Gives all kept memory back, unless that would wait for work which the program has not waited for.
void kept_memory_release_if_idle(void);

// If the address lies in kept memory, that goes back, so that the driver sees what the program would.
void kept_memory_release_at(uintptr_t address);
