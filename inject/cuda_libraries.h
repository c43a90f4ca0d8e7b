// The driver's and CUPTI's functions, looked up at run time. Nothing links either: the program may
// bring its own CUPTI, and the collector is preloaded into processes that never use CUDA.
#pragma once

#include <stdbool.h>

#include "inject/cupti_library.h"
#include "inject/newer_cuda.h"

#define CUPTI_FUNCTIONS(X)                    \
    X(cuptiSubscribe)                         \
    X(cuptiEnableCallback)                    \
    X(cuptiGetCallbackName)                   \
    X(cuptiGetContextId)                      \
    X(cuptiGetResultString)                   \
    X(cuptiActivityEnable)                    \
    X(cuptiActivityRegisterCallbacks)         \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiActivityGetNextRecord)             \
    X(cuptiActivityGetNumDroppedRecords)      \
    X(cuptiActivityFlushAll)

#define OPTIONAL_CUPTI_FUNCTIONS(X) \
    X(cuptiGetVersion)              \
    X(cuptiSetThreadIdType)         \
    X(cuptiActivityDisable)         \
    X(cuptiUnsubscribe)

// Any of these may be NULL with an old driver.
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuCtxGetDevice) \
    X(cuDeviceGetAttribute) \
    X(cuDeviceGetName) \
    X(cuFuncGetParamInfo) \
    X(cuKernelGetParamInfo) \
    X(cuLaunchKernel) \
    X(cuMemHostGetDevicePointer_v2) \
    X(cuMemHostRegister_v2) \
    X(cuModuleGetFunction) \
    X(cuModuleGetGlobal_v2) \
    X(cuLibraryGetGlobal) \
    X(cuModuleLoadData) \
    X(cuPointerGetAttribute) \
    X(cuStreamGetFlags) \
    X(cuStreamIsCapturing) \
    X(cuStreamQuery)
// clang-format on

#define DECLARE_POINTER(name) __typeof__(name) *name;

extern struct cuda_functions {
    CUPTI_FUNCTIONS(DECLARE_POINTER)
    OPTIONAL_CUPTI_FUNCTIONS(DECLARE_POINTER)
    DRIVER_FUNCTIONS(DECLARE_POINTER)
    int driver_version;
    uint32_t cupti_version; // or 0
    const char *cupti_path;
} cuda;

// Looks up only the driver's functions, which is all that the table and its readers need. Returns the
// driver's handle, or NULL if the process has not loaded it.
void *cuda_libraries_load_driver(void);

// Looks up all of them. Returns NULL, or a message for the user.
const char *cuda_libraries_load(void);
