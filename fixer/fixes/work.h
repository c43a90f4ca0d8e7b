// The calls that give a stream work which no fix changes. They are followed, so that waits can be judged.
#pragma once

#include "fixer/base/call.h"
#include "fixer/streams/debts.h"

CUresult forward_as_work(const struct driver_call *call, unsigned exposure);
CUresult forward_as_work_in(CUstream handle, const struct driver_call *call, unsigned exposure);

call_handler handle_plain_work;  // it touches no memory of the host's
call_handler handle_opaque_work; // it may do anything that work can, also run on the host
call_handler handle_event_creation;
call_handler handle_event_record;
call_handler handle_stream_destruction;
call_handler handle_variable_address;
