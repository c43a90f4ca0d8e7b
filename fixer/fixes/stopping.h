// Ends the fixes: for good, with their context, or for the length of a capture.
#pragma once

#include "fixer/base/call.h"

// Leaves the GPU where the program believes it to be.
void settle_everything(void);

// The reason is a clause for the user, and has to last.
void stop_fixing(const char *reason);

call_handler handle_primary_context_retain;
call_handler handle_primary_context_release;
call_handler handle_context_destruction;
call_handler handle_context_detachment;
call_handler handle_physical_allocation;
call_handler handle_pool_creation;
call_handler handle_capture_begin;
call_handler handle_capture_end;
