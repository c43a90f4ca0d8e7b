// The runtime's functions for the device and for errors.
#include "calls.h"

#include <pthread.h>

#include "../core/clock.h"
#include "../core/report.h"
#include "../core/scheduler.h"

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static CUcontext context;
static _Thread_local cudaError_t last_error;

CUpti_CallbackId runtime_enter(const struct traced_function *function)
{
    pthread_mutex_lock(&starting);
    if (!context && cuInit(0) == CUDA_SUCCESS)
        cuDevicePrimaryCtxRetain(&context, 0);
    pthread_mutex_unlock(&starting);
    trace_runtime(traced_id(function), CUPTI_API_ENTER, cudaSuccess);
    return traced_id(function);
}

cudaError_t runtime_leave(CUpti_CallbackId id, cudaError_t status)
{
    if (status != cudaSuccess && status != cudaErrorNotReady) {
        last_error = status;
        report_refused_call();
    }
    trace_runtime(id, CUPTI_API_EXIT, status);
    clock_spend(HOST_BETWEEN_CALLS_NS);
    return status;
}

static cudaError_t query_error(const struct traced_function *function)
{
    CUpti_CallbackId id = runtime_enter(function);
    cudaError_t status = scheduler_error() != CUDA_SUCCESS ? (cudaError_t)scheduler_error() : last_error;
    trace_runtime(id, CUPTI_API_EXIT, status);
    return status;
}

cudaError_t cudaPeekAtLastError(void)
{
    return query_error(TRACED_FUNCTION(cudaPeekAtLastError));
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t status = query_error(TRACED_FUNCTION(cudaGetLastError));
    last_error = cudaSuccess;
    return status;
}

const char *cudaGetErrorName(cudaError_t status)
{
    switch (status) {
    case cudaSuccess:
        return "cudaSuccess";
    case cudaErrorInvalidValue:
        return "cudaErrorInvalidValue";
    case cudaErrorMemoryAllocation:
        return "cudaErrorMemoryAllocation";
    case cudaErrorInvalidConfiguration:
        return "cudaErrorInvalidConfiguration";
    case cudaErrorInvalidResourceHandle:
        return "cudaErrorInvalidResourceHandle";
    case cudaErrorLaunchFailure:
        return "cudaErrorLaunchFailure";
    case cudaErrorNotSupported:
        return "cudaErrorNotSupported";
    default:
        return "another error";
    }
}

const char *cudaGetErrorString(cudaError_t status)
{
    return cudaGetErrorName(status);
}

cudaError_t cudaSetDevice(int device)
{
    return RUNTIME_CALL(cudaSetDevice, device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaGetDevice(int *device)
{
    return (cudaError_t)cuCtxGetDevice(device);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    return (cudaError_t)cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device);
}

cudaError_t cudaDeviceReset(void)
{
    cudaError_t status = RUNTIME_CALL(cudaDeviceReset, cuDevicePrimaryCtxReset(0));
    context = NULL;
    last_error = cudaSuccess;
    return status;
}
