// Answers questions about memory as the driver would have, had none been kept or handed out again.
#pragma once

#include <stddef.h>

#include "fixer/base/call.h"

call_handler handle_free_memory_query;
call_handler handle_range_query;
call_handler handle_device_address;
call_handler handle_pinned_flags_query;
call_handler handle_attribute_query;
call_handler handle_attributes_query;

// Whether the range runs past what the program asked for, in a block that is larger than that.
bool range_overruns_allocation(uintptr_t address, size_t bytes);
