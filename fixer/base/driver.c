#include "fixer/base/driver.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "fixer/base/system_symbols.h"
#include "inject/spin_lock.h"

struct driver_functions driver;
struct fixed_context fixed_context;

void *driver_function(const char *name)
{
    static _Atomic(void *) library;
    if (!library)
        library = dlopen(DRIVER_FILE, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? system_symbol(library, name) : NULL;
    if (!function)
        dlerror();
    return function;
}

bool driver_attach(void)
{
    bool is_complete = true;
#define LOOK_UP(name) driver.name = (__typeof__(driver.name))driver_function(#name);
#define LOOK_UP_NEEDED(name) LOOK_UP(name) is_complete &= driver.name != NULL;
    NEEDED_DRIVER_FUNCTIONS(LOOK_UP_NEEDED)
    OPTIONAL_DRIVER_FUNCTIONS(LOOK_UP)
    return is_complete;
}

static int attribute_or(CUdevice_attribute attribute, int fallback)
{
    int value;
    return driver.cuDeviceGetAttribute(&value, attribute, fixed_context.device) == CUDA_SUCCESS ? value
                                                                                                : fallback;
}

static void adopt(CUcontext context)
{
    static struct spin_lock lock;
    spin_lock(&lock);
    if (!fixed_context.handle && driver.cuCtxGetDevice(&fixed_context.device) == CUDA_SUCCESS) {
        fixed_context.architecture = 10 * attribute_or(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0) +
                                     attribute_or(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
        fixed_context.reaches_pageable_memory =
            attribute_or(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, true);
        fixed_context.shares_managed_memory =
            attribute_or(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, false);
        fixed_context.handle = context;
    }
    spin_unlock(&lock);
}

enum current_context context_identify(void)
{
    CUcontext current = NULL;
    if (driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS || !current)
        return CONTEXT_NONE;
    if (!fixed_context.handle)
        adopt(current);
    if (!fixed_context.handle)
        return CONTEXT_NONE;
    return current == fixed_context.handle ? CONTEXT_FIXED : CONTEXT_OTHER;
}

void context_forget(void)
{
    fixed_context.handle = NULL;
}

bool status_is_fault(CUresult status)
{
    switch (status) {
    case CUDA_SUCCESS:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
        return false;
    default:
        return true;
    }
}

bool status_is_lasting(CUresult status)
{
    switch (status) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR ... CUDA_ERROR_LAUNCH_FAILED:
        return true;
    default:
        return false;
    }
}
