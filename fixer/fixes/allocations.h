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

// After any call has run out of memory. `device_bytes` is what it asked for, or 0 if that is not known. True
// if memory has gone back to the driver, so that the call is worth making again.
bool room_make(size_t device_bytes);

// Gives all kept memory back, unless that would wait for work which the program has not waited for.
void kept_memory_release_if_idle(void);

// If the address lies in kept memory, that goes back, so that the driver sees what the program would.
void kept_memory_release_at(uintptr_t address);
