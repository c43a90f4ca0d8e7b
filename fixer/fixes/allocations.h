// Keeps memory that the program frees, and hands it out again.
#pragma once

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

// For a call that may need memory: if there is too little, it is made again without any kept.
CUresult forward_with_room(const struct driver_call *call);

// Gives all kept memory back, which waits for the device. False if there was none.
bool kept_memory_release(void);

// The same, unless that would wait for work which the program has not waited for.
void kept_memory_release_if_idle(void);

// If the address lies in kept memory, that goes back, so that the driver sees what the program would.
void kept_memory_release_at(uintptr_t address);
