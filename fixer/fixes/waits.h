// Skips the waits that nothing could notice yet.
#pragma once

#include "fixer/base/call.h"
#include "fixer/streams/debts.h"

call_handler handle_device_wait;
call_handler handle_wait_for_context; // which it names
call_handler handle_stream_wait;

// The wait that a free makes. It is skipped where it can be, and counted for the site.
CUresult wait_for_device_at(struct site *site);

bool any_work_is_exposed(void);
