// The driver's own functions, and the one context in which fixes are made.
#pragma once

#include <stdbool.h>

#include "inject/newer_cuda.h"

#define DRIVER_FILE "libcuda.so.1"

// clang-format off
#define NEEDED_DRIVER_FUNCTIONS(X) \
    X(cuCtxGetCurrent) \
    X(cuCtxGetDevice) \
    X(cuCtxSetCurrent) \
    X(cuCtxSynchronize) \
    X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxGetState) \
    X(cuEventCreate) \
    X(cuEventRecord) \
    X(cuEventSynchronize) \
    X(cuGraphAddKernelNode_v2) \
    X(cuGraphCreate) \
    X(cuGraphDestroy) \
    X(cuGraphExecDestroy) \
    X(cuGraphExecKernelNodeSetParams_v2) \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphLaunch) \
    X(cuLaunchKernel) \
    X(cuMemFreeHost) \
    X(cuMemFree_v2) \
    X(cuMemGetAddressRange_v2) \
    X(cuMemGetInfo_v2) \
    X(cuMemHostAlloc) \
    X(cuMemcpyDtoHAsync_v2) \
    X(cuMemcpyHtoDAsync_v2) \
    X(cuMemsetD8Async) \
    X(cuPointerGetAttributes) \
    X(cuStreamQuery) \
    X(cuStreamSynchronize) \
    X(cuStreamWaitEvent)

// These may be NULL. Those for parameters are before CUDA 12.4.
#define OPTIONAL_DRIVER_FUNCTIONS(X) \
    X(cuFuncGetAttribute) \
    X(cuFuncGetParamInfo) \
    X(cuKernelGetAttribute) \
    X(cuKernelGetParamInfo) \
    X(cuThreadExchangeStreamCaptureMode)
// clang-format on

#define DECLARE_DRIVER_POINTER(name) __typeof__(name) *name;

extern struct driver_functions {
    NEEDED_DRIVER_FUNCTIONS(DECLARE_DRIVER_POINTER)
    OPTIONAL_DRIVER_FUNCTIONS(DECLARE_DRIVER_POINTER)
} driver;

// NULL if the process has not loaded the driver, or that has no such function.
void *driver_function(const char *name);

// Fills in `driver`. False if it lacks a function that is needed.
bool driver_attach(void);

extern struct fixed_context {
    _Atomic(CUcontext) handle;
    CUdevice device;
    unsigned architecture; // 90 for sm_90
    bool reaches_pageable_memory;
    bool shares_managed_memory; // with the host, while kernels run
} fixed_context;

enum current_context {
    CONTEXT_NONE,
    CONTEXT_FIXED,
    CONTEXT_OTHER,
};

// The first context that it finds becomes the fixed one.
enum current_context context_identify(void);
void context_forget(void);

// Whether a wait that returns this has found failed work, and not a driver that is shutting down.
bool status_is_fault(CUresult status);

// Whether it is of a fault after which every call in the context fails.
bool status_is_lasting(CUresult status);
