// The driver's functions for the device and its one context.
#include <stdio.h>

#include "../core/clock.h"
#include "../core/device.h"
#include "../core/memory.h"
#include "../core/settings.h"
#include "tracing.h"

static _Atomic bool has_context;

CUresult cuInit(unsigned flags)
{
    return trace_inject() ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device)
{
    snprintf(name, (size_t)bytes, "model");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    if (device != 0)
        return CUDA_ERROR_INVALID_DEVICE;
    if (attribute == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)
        *value = settings()->has_pools;
    else if (attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)
        *value = 512;
    else
        *value = attribute != CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = has_context ? STANDIN_CONTEXT : NULL;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active)
{
    *flags = 0;
    *is_active = has_context;
    return CUDA_SUCCESS;
}

// There is no device code to read. Of a module that it cannot read, the collector assumes that it has
// variables, so one is reported for a program that has some.
static CUresult create_context(void)
{
    void *variables;
    size_t bytes;
    memory_get_variables(&variables, &bytes);
    clock_spend(CONTEXT_NS);
    has_context = true;
    trace_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, NULL);
    if (variables)
        trace_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, &(CUpti_ModuleResourceData){.pCubin = ""});
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = STANDIN_CONTEXT;
    return DRIVER_CALL(cuDevicePrimaryCtxRetain, create_context(), context, device);
}

// This alone works after a kernel has failed.
CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    struct traced_call call;
    cuDevicePrimaryCtxReset_v2_params parameters = {device};
    driver_enter(&call, TRACED_FUNCTION(cuDevicePrimaryCtxReset_v2), &parameters);
    trace_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, NULL);
    has_context = false;
    return driver_leave(&call, device_reset());
}
