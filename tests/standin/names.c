// The functions that the stand-in CUPTI knows by name.
#include <stdlib.h>
#include <string.h>

#include "profiler.h"
#include "standin.h"

// Their IDs lie past those of the headers, as with a newer CUPTI.
static const char *const reported_names[] = {
    "cuCtxDisablePeerAccess",
    "cuCtxRecordEvent",
    "cuCtxWaitEvent",
    "cuEventCreate",
    "cuExternalMemoryGetMappedBuffer",
    "cuGraphAddNode",
    "cuGraphAddNode_v2",
    "cuGraphExecNodeSetParams",
    "cuGraphLaunch",
    "cuGraphLaunchWithArguments",
    "cuGraphNodeSetParams",
    "cuGreenCtxCreate",
    "cuImportExternalMemory",
    "cuLaunchHostFunc_v2",
    "cuLaunchKernelEx",
    "cuMemAllocAsync",
    "cuMemAllocFromPoolAsync",
    "cuMemAllocManaged",
    "cuMemDiscardBatchAsync",
    "cuMemMap",
    "cuMemPoolImportPointer",
    "cuMemPoolSetAccess",
    "cuMemPoolTrimTo",
    "cuMemPrefetchAsync",
    "cuMemPrefetchAsync_v2",
    "cuMemPrefetchBatchAsync",
    "cuMemSetAccess",
    "cuMemcpy3DBatchAsync",
    "cuMemcpy3DBatchAsync_v2",
    "cuMemcpy3DWithAttributesAsync",
    "cuMemcpyBatchAsync",
    "cuMemcpyBatchAsync_v2",
    "cuMemcpyWithAttributesAsync",
    "cuModuleUnload",
    "cuSignalExternalSemaphoresAsync",
    "cuStreamBatchMemOp_v2",
    "cuStreamBeginCaptureToGraph",
    "cuStreamBeginRecaptureToGraph",
    "cuStreamEndCapture",
    "cuStreamWaitValue32_v2",
    "cuStreamWriteValue32_v2",
    "cuStreamWriteValue64_v2",
    "cuSurfObjectDestroy",
    "cuTexObjectDestroy",
    "cuTexRefSetFilterMode",
    "cuWaitExternalSemaphoresAsync",
    "cuWorkOfTheFuture",
};

enum {
    FIRST_REPORTED_ID = CUPTI_DRIVER_TRACE_CBID_SIZE,
    DRIVER_IDS = FIRST_REPORTED_ID + sizeof reported_names / sizeof reported_names[0],
};

void standin_report_call(const char *name, const void *parameters)
{
    struct traced_call call;
    CUpti_CallbackId id = FIRST_REPORTED_ID;
    while (strcmp(reported_names[id - FIRST_REPORTED_ID], name) != 0) {
        if (++id == DRIVER_IDS)
            abort();
    }
    trace_enter(&call, id, name, parameters);
    trace_exit(&call);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function
    static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
        NAMED(cuMemAlloc_v2),        NAMED(cuMemFree_v2),         NAMED(cuMemAllocHost_v2),
        NAMED(cuMemFreeHost),        NAMED(cuMemcpyHtoD_v2),      NAMED(cuMemcpyDtoH_v2),
        NAMED(cuMemcpyHtoDAsync_v2), NAMED(cuMemcpyDtoHAsync_v2), NAMED(cuLaunchKernel),
        NAMED(cuCtxSynchronize),     NAMED(cuLaunchKernel_ptsz),  NAMED(cuStreamSynchronize),
        NAMED(cuEventRecord),        NAMED(cuEventSynchronize),   NAMED(cuStreamWaitEvent),
        NAMED(cuProfilerStart),      NAMED(cuProfilerStop),       NAMED(cuModuleGetGlobal_v2),
    };
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE ? names[id] : NULL;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id >= FIRST_REPORTED_ID && id < DRIVER_IDS)
        *name = reported_names[id - FIRST_REPORTED_ID];
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && id == CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020)
        *name = "cudaFree_v3020";
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
