#include "fixer/fixes/work.h"

#include "fixer/reach/host_memory.h"

enum {
    EVENT_PLACES = 1021
};

// An event that is not here may be timed.
static _Atomic(CUevent) untimed_events[EVENT_PLACES];

CUresult forward_as_work_in(CUstream handle, const struct driver_call *call, unsigned exposure)
{
    struct stream *stream = work_begin(handle);
    stream_expect_work(stream, exposure);
    CUresult status = call_forward(call);
    work_end(stream, exposure);
    stream_end_expecting(stream, exposure);
    return status;
}

CUresult forward_as_work(const struct driver_call *call, unsigned exposure)
{
    return forward_as_work_in(stream_of_call(call), call, exposure);
}

CUresult handle_plain_work(const struct driver_call *call)
{
    return forward_as_work(call, EXPOSES_NOTHING);
}

// A host function that reads a clock could not pay.
CUresult handle_opaque_work(const struct driver_call *call)
{
    debts_pay();
    host_memory_let_escape();
    return forward_as_work(call, EXPOSES_MEMORY | EXPOSES_OUTPUT);
}

static _Atomic(CUevent) *place_of(CUevent event)
{
    return &untimed_events[(uintptr_t)event % EVENT_PLACES];
}

CUresult handle_event_creation(const struct driver_call *call)
{
    CUresult status = call_forward(call);
    if (status != CUDA_SUCCESS)
        return status;
    CUevent event = *(CUevent *)call_pointer(call, 0);
    if (call_unsigned(call, 1) & CU_EVENT_DISABLE_TIMING)
        *place_of(event) = event;
    else if (*place_of(event) == event)
        *place_of(event) = NULL;
    return status;
}

// A timed event is a clock.
CUresult handle_event_record(const struct driver_call *call)
{
    CUevent event = call_pointer(call, 0);
    if (*place_of(event) != event)
        debts_pay();
    return handle_plain_work(call);
}

// The stream is noted first, as its handle may be another's as soon as the call has returned.
CUresult handle_stream_destruction(const struct driver_call *call)
{
    stream_note_destroyed(call_pointer(call, 0));
    return call_forward(call);
}

CUresult handle_variable_address(const struct driver_call *call)
{
    CUresult status = call_forward(call);
    const CUdeviceptr *address = call_pointer(call, 0);
    if (status == CUDA_SUCCESS && address && memory_side_of(*address) == SIDE_BOTH) {
        host_memory_lose_track();
        debts_pay();
    }
    return status;
}
