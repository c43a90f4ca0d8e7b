#include "fixer/fixes/stopping.h"

#include <string.h>

#include "fixer/base/own_calls.h"
#include "fixer/fixes/allocations.h"
#include "fixer/fixes/blocks.h"
#include "fixer/fixes/graphs.h"
#include "fixer/fixes/staging.h"
#include "fixer/reach/host_memory.h"
#include "fixer/reach/kernels.h"
#include "fixer/streams/debts.h"

enum {
    MOST_DEVICES = 64
};

static _Atomic(CUcontext) primary_contexts[MOST_DEVICES];

void settle_everything(void)
{
    graphs_release_launches();
    debts_pay();
    streams_note_change();
}

void stop_fixing(const char *reason)
{
    fixes_turn_off(EVERY_FIX, reason);
    settle_everything();
    if (!streams_problem() && blocks_kept_bytes() > 0 && context_identify() == CONTEXT_FIXED)
        kept_memory_release_if_idle();
    streams_stop_following(reason);
}

// All that the fixes had made in it has ended with it.
static void forget_context(void)
{
    streams_forget();
    blocks_forget();
    host_memory_forget();
    staging_forget();
    graphs_forget();
    kernels_forget_handles();
    fixes_resume_all();
    context_forget();
}

CUresult handle_primary_context_retain(const struct driver_call *call)
{
    CUresult status = call_forward(call);
    unsigned device = call_unsigned(call, 1);
    if (status == CUDA_SUCCESS && device < MOST_DEVICES)
        primary_contexts[device] = *(CUcontext *)call_pointer(call, 0);
    return status;
}

// For a reset too. A release ends the context only if it was the last.
CUresult handle_primary_context_release(const struct driver_call *call)
{
    settle_everything();
    debts_pay_with_others();
    CUresult status = call_forward(call);
    unsigned device = call_unsigned(call, 0);
    unsigned flags;
    int is_active = true;
    if (device >= MOST_DEVICES || !fixed_context.handle || primary_contexts[device] != fixed_context.handle)
        return status;
    driver.cuDevicePrimaryCtxGetState((CUdevice)device, &flags, &is_active);
    if (!is_active || (status == CUDA_SUCCESS && strstr(call->name, "Reset")))
        forget_context();
    return status;
}

CUresult handle_context_destruction(const struct driver_call *call)
{
    settle_everything();
    debts_pay_with_others();
    CUresult status = call_forward(call);
    if (status == CUDA_SUCCESS && call_pointer(call, 0) == fixed_context.handle)
        forget_context();
    return status;
}

// It may end the context.
CUresult handle_context_detachment(const struct driver_call *call)
{
    blocks_forget();
    return call_forward(call);
}

// The driver calls such memory the device's.
static void stop_unless_on_device(const CUmemLocation *location)
{
    if (location->type != CU_MEM_LOCATION_TYPE_DEVICE)
        stop_fixing("the program maps host memory for the device");
}

CUresult handle_physical_allocation(const struct driver_call *call)
{
    const CUmemAllocationProp *properties = call_pointer(call, 2);
    if (properties)
        stop_unless_on_device(&properties->location);
    return call_forward(call);
}

CUresult handle_pool_creation(const struct driver_call *call)
{
    const CUmemPoolProps *properties = call_pointer(call, 1);
    if (properties)
        stop_unless_on_device(&properties->location);
    return call_forward(call);
}

// Kept memory cannot be given back during a capture.
CUresult handle_capture_begin(const struct driver_call *call)
{
    if (!streams_problem() && context_identify() == CONTEXT_FIXED)
        kept_memory_release_if_idle();
    fixes_pause();
    own_calls_await();
    debts_pay_with_others();
    CUresult status = call_forward(call);
    if (status != CUDA_SUCCESS)
        fixes_resume();
    return status;
}

CUresult handle_capture_end(const struct driver_call *call)
{
    CUresult status = call_forward(call);
    if (status == CUDA_SUCCESS || status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
        status == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
        fixes_resume();
    return status;
}
