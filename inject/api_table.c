#include "inject/api_table.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "inject/api_families.h"
#include "inject/api_readers.h"
#include "inject/macros.h"

// CUDA 13 makes these the names of the next versions, but programs built with CUDA 12 call the first.
#undef cuGraphAddNode
#undef cuMemPrefetchAsync

#define AT_OFFSET(offset) ((offset) + 1)
#define AT(function, field) AT_OFFSET(offsetof(function##_params, field))

#define ROW(function, ...)             \
    {                                  \
        .name = #function, __VA_ARGS__ \
    }
#define PLAIN(function, class) ROW(function, .operation = (class))
#define ON_STREAM(function, class, ...) \
    ROW(function, .operation = (class), .stream = AT(function, hStream), __VA_ARGS__)
#define ON_EVENT(function, class) ROW(function, .operation = (class), .object = AT(function, hEvent))
#define ON_ADDRESS(function, class, field, ...) \
    ROW(function, .operation = (class), .read = read_address, .address = AT(function, field), __VA_ARGS__)
#define ALLOCATES(function, kind, result, ...)                                          \
    ROW(function, .operation = OP_ALLOCATE, .memory = (kind), .traits = API_READ_AFTER, \
        .address = AT(function, result), __VA_ARGS__)
#define SIZED(function, field) .read = read_allocation, .bytes = AT(function, field)
#define ORDERED(function) .stream = AT(function, hStream), .event_flags = EVENT_STREAM_ORDERED
#define BLOCKING_COPY(function, ...) \
    ROW(function, .operation = OP_COPY, .event_flags = EVENT_BLOCKING, __VA_ARGS__)
#define ASYNC_COPY(function, ...) ON_STREAM(function, OP_COPY, __VA_ARGS__)
#define LINEAR(function, to, from)                                                       \
    .read = read_linear_copy, .address = AT(function, to), .source = AT(function, from), \
    .bytes = AT(function, ByteCount)
#define ARRAY(function, to, from)                                                       \
    .read = read_array_copy, .address = AT(function, to), .source = AT(function, from), \
    .bytes = AT(function, ByteCount)
#define MEMSET(function, reader, size, ...)                                                     \
    ROW(function, .operation = OP_MEMSET, .read = (reader), .address = AT(function, dstDevice), \
        .element_bytes = (size), __VA_ARGS__)
#define FILL(function, size, ...) MEMSET(function, read_memset, size, .bytes = AT(function, N), __VA_ARGS__)
#define FILL_ROWS(function, size, ...) MEMSET(function, read_memset_2d, size, __VA_ARGS__)
#define SYMBOL(function, reader) \
    ROW(function, .operation = OP_SYMBOL, .memory = MEMORY_SYMBOL, .traits = API_READ_AFTER, .read = (reader))
#define GIVES_GRAPH_EVENT(function) \
    ROW(function, .operation = OP_EVENT_RECORD, .event_flags = EVENT_CAPTURED, .object = AT(function, event))
#define DESCRIBES_NODE(function, offset, ...) \
    ROW(function, .operation = OP_OTHER, .read = read_graph_node, .address = AT_OFFSET(offset), __VA_ARGS__)
#define TWO_VERSIONS(function, ...)          \
    {.name = #function, __VA_ARGS__},        \
    {                                        \
        .name = #function "_v2", __VA_ARGS__ \
    }
#define WORD(index) AT_OFFSET((index) * sizeof(uint64_t))
#define ON_VALUE(class, size)                                                               \
    .operation = (class), .read = read_stream_value, .stream = WORD(0), .address = WORD(1), \
    .element_bytes = (size)
#define OPAQUE_IN_STREAM(class, position) \
    .operation = (class), .stream = (position), .event_flags = EVENT_REACHES_ALL
#define CREATES_STREAM(function) \
    ROW(function, .operation = OP_STREAM_CREATE, .traits = API_READ_AFTER, .read = read_new_stream)

static const struct api_function functions[] = {
    ON_STREAM(cuLaunchKernel, OP_LAUNCH, .read = read_launch),
    ON_STREAM(cuLaunchCooperativeKernel, OP_LAUNCH, .read = read_cooperative_launch),
    ROW(cuLaunchKernelEx, .operation = OP_LAUNCH, .read = read_configured_launch),
    ON_STREAM(cuGraphLaunch, OP_GRAPH_LAUNCH, .event_flags = EVENT_REACHES_ALL),
    TWO_VERSIONS(cuLaunchHostFunc, OPAQUE_IN_STREAM(OP_HOST_FUNCTION, WORD(0))),
    ON_STREAM(cuStreamAddCallback, OP_HOST_FUNCTION, .event_flags = EVENT_REACHES_ALL),
    ON_STREAM(cuMemPrefetchAsync, OP_STREAM_WORK, .read = read_address,
              .address = AT(cuMemPrefetchAsync, devPtr)),
    ROW(cuMemPrefetchAsync_v2, .operation = OP_STREAM_WORK, .stream = AT_OFFSET(PREFETCH_V2_STREAM_OFFSET),
        .read = read_address, .address = AT(cuMemPrefetchAsync, devPtr)),
    ROW(cuMemPrefetchBatchAsync, .operation = OP_STREAM_WORK, .stream = WORD(PREFETCH_BATCH_STREAM_WORD),
        .read = read_prefetch_batch),
    ROW(cuMemDiscardBatchAsync, .operation = OP_STREAM_WORK, .stream = WORD(DISCARD_BATCH_STREAM_WORD),
        .read = read_discard_batch),
    ROW(cuMemDiscardAndPrefetchBatchAsync, .operation = OP_STREAM_WORK,
        .stream = WORD(PREFETCH_BATCH_STREAM_WORD), .read = read_discard_batch),
    ON_STREAM(cuStreamAttachMemAsync, OP_STREAM_WORK, .read = read_attachment),
    ON_STREAM(cuGraphUpload, OP_STREAM_WORK),
    ON_STREAM(cuMemMapArrayAsync, OP_STREAM_WORK, .event_flags = EVENT_REACHES_ALL),
    ROW(cuMemBatchDecompressAsync, OPAQUE_IN_STREAM(OP_STREAM_WORK, WORD(DECOMPRESS_STREAM_WORD))),

    TWO_VERSIONS(cuStreamWriteValue32, ON_VALUE(OP_STREAM_SIGNAL, 4)),
    TWO_VERSIONS(cuStreamWriteValue64, ON_VALUE(OP_STREAM_SIGNAL, 8)),
    TWO_VERSIONS(cuStreamWaitValue32, ON_VALUE(OP_STREAM_HOLD, 4)),
    TWO_VERSIONS(cuStreamWaitValue64, ON_VALUE(OP_STREAM_HOLD, 8)),
    TWO_VERSIONS(cuStreamBatchMemOp, .operation = OP_STREAM_HOLD, .stream = WORD(0),
                 .read = read_value_batch),
    ROW(cuSignalExternalSemaphoresAsync, .operation = OP_STREAM_SIGNAL,
        .stream = AT(cuSignalExternalSemaphoresAsync, stream)),
    ROW(cuWaitExternalSemaphoresAsync, .operation = OP_STREAM_HOLD,
        .stream = AT(cuWaitExternalSemaphoresAsync, stream)),
    ON_STREAM(cuGraphicsMapResources, OP_STREAM_HOLD, .traits = API_HIDES_MEMORY),
    ON_STREAM(cuGraphicsUnmapResources, OP_STREAM_SIGNAL, .event_flags = EVENT_REACHES_ALL),

    BLOCKING_COPY(cuMemcpy, LINEAR(cuMemcpy, dst, src), .traits = API_UNIFIED),
    BLOCKING_COPY(cuMemcpyHtoD_v2, LINEAR(cuMemcpyHtoD_v2, dstDevice, srcHost), .traits = API_FROM_HOST),
    BLOCKING_COPY(cuMemcpyDtoH_v2, LINEAR(cuMemcpyDtoH_v2, dstHost, srcDevice), .traits = API_TO_HOST),
    BLOCKING_COPY(cuMemcpyDtoD_v2, LINEAR(cuMemcpyDtoD_v2, dstDevice, srcDevice)),
    BLOCKING_COPY(cuMemcpyPeer, LINEAR(cuMemcpyPeer, dstDevice, srcDevice)),
    BLOCKING_COPY(cuMemcpyHtoA_v2, ARRAY(cuMemcpyHtoA_v2, dstArray, srcHost), .traits = API_FROM_HOST),
    BLOCKING_COPY(cuMemcpyAtoH_v2, ARRAY(cuMemcpyAtoH_v2, dstHost, srcArray), .traits = API_TO_HOST),
    BLOCKING_COPY(cuMemcpyDtoA_v2, ARRAY(cuMemcpyDtoA_v2, dstArray, srcDevice)),
    BLOCKING_COPY(cuMemcpyAtoD_v2, ARRAY(cuMemcpyAtoD_v2, dstDevice, srcArray)),
    BLOCKING_COPY(cuMemcpyAtoA_v2, ARRAY(cuMemcpyAtoA_v2, dstArray, srcArray)),
    BLOCKING_COPY(cuMemcpy2D_v2, .read = read_copy_2d),
    BLOCKING_COPY(cuMemcpy2DUnaligned_v2, .read = read_copy_2d),
    BLOCKING_COPY(cuMemcpy3D_v2, .read = read_copy_3d),
    BLOCKING_COPY(cuMemcpy3DPeer, .read = read_copy_3d),
    ASYNC_COPY(cuMemcpyAsync, LINEAR(cuMemcpyAsync, dst, src), .traits = API_UNIFIED),
    ASYNC_COPY(cuMemcpyHtoDAsync_v2, LINEAR(cuMemcpyHtoDAsync_v2, dstDevice, srcHost),
               .traits = API_FROM_HOST),
    ASYNC_COPY(cuMemcpyDtoHAsync_v2, LINEAR(cuMemcpyDtoHAsync_v2, dstHost, srcDevice), .traits = API_TO_HOST),
    ASYNC_COPY(cuMemcpyDtoDAsync_v2, LINEAR(cuMemcpyDtoDAsync_v2, dstDevice, srcDevice)),
    ASYNC_COPY(cuMemcpyPeerAsync, LINEAR(cuMemcpyPeerAsync, dstDevice, srcDevice)),
    ASYNC_COPY(cuMemcpyHtoAAsync_v2, ARRAY(cuMemcpyHtoAAsync_v2, dstArray, srcHost), .traits = API_FROM_HOST),
    ASYNC_COPY(cuMemcpyAtoHAsync_v2, ARRAY(cuMemcpyAtoHAsync_v2, dstHost, srcArray), .traits = API_TO_HOST),
    ASYNC_COPY(cuMemcpy2DAsync_v2, .read = read_copy_2d),
    ASYNC_COPY(cuMemcpy3DAsync_v2, .read = read_copy_3d),
    ASYNC_COPY(cuMemcpy3DPeerAsync, .read = read_copy_3d),
    ROW(cuMemcpyBatchAsync, .operation = OP_COPY, .stream = AT_OFFSET(BATCH_STREAM_OFFSET),
        .read = read_copy_batch),
    ROW(cuMemcpyBatchAsync_v2, .operation = OP_COPY, .stream = AT_OFFSET(BATCH_V2_STREAM_OFFSET),
        .read = read_copy_batch),
    ROW(cuMemcpy3DBatchAsync, .operation = OP_COPY, .stream = AT_OFFSET(BATCH_3D_STREAM_OFFSET),
        .read = read_copy_3d_batch),
    ROW(cuMemcpy3DBatchAsync_v2, .operation = OP_COPY, .stream = AT_OFFSET(BATCH_3D_V2_STREAM_OFFSET),
        .read = read_copy_3d_batch),
    ROW(cuMemcpyWithAttributesAsync, .operation = OP_COPY, .stream = WORD(ATTRIBUTED_COPY_STREAM_WORD),
        .read = read_attributed_copy),
    ROW(cuMemcpy3DWithAttributesAsync, .operation = OP_COPY, .stream = WORD(ATTRIBUTED_3D_STREAM_WORD),
        .read = read_attributed_copy_3d),

    FILL(cuMemsetD8_v2, 1),
    FILL(cuMemsetD16_v2, 2),
    FILL(cuMemsetD32_v2, 4),
    FILL(cuMemsetD8Async, 1, .stream = AT(cuMemsetD8Async, hStream)),
    FILL(cuMemsetD16Async, 2, .stream = AT(cuMemsetD16Async, hStream)),
    FILL(cuMemsetD32Async, 4, .stream = AT(cuMemsetD32Async, hStream)),
    FILL_ROWS(cuMemsetD2D8_v2, 1),
    FILL_ROWS(cuMemsetD2D16_v2, 2),
    FILL_ROWS(cuMemsetD2D32_v2, 4),
    FILL_ROWS(cuMemsetD2D8Async, 1, .stream = AT(cuMemsetD2D8Async, hStream)),
    FILL_ROWS(cuMemsetD2D16Async, 2, .stream = AT(cuMemsetD2D16Async, hStream)),
    FILL_ROWS(cuMemsetD2D32Async, 4, .stream = AT(cuMemsetD2D32Async, hStream)),

    PLAIN(cuCtxSynchronize, OP_DEVICE_WAIT),
    ROW(cuCtxSynchronize_v2, .operation = OP_DEVICE_WAIT, .read = read_context),
    ON_STREAM(cuStreamSynchronize, OP_STREAM_WAIT),
    ON_STREAM(cuStreamQuery, OP_STREAM_QUERY),
    ON_EVENT(cuEventSynchronize, OP_EVENT_WAIT),
    ON_EVENT(cuEventQuery, OP_EVENT_QUERY),
    ON_STREAM(cuEventRecord, OP_EVENT_RECORD, .object = AT(cuEventRecord, hEvent)),
    ON_STREAM(cuEventRecordWithFlags, OP_EVENT_RECORD, .object = AT(cuEventRecordWithFlags, hEvent)),
    ON_STREAM(cuStreamWaitEvent, OP_STREAM_JOIN, .object = AT(cuStreamWaitEvent, hEvent)),
    ROW(cuCtxRecordEvent, .operation = OP_CONTEXT_RECORD, .object = WORD(1), .read = read_context),
    ROW(cuCtxWaitEvent, .operation = OP_CONTEXT_JOIN, .object = WORD(1), .read = read_context),
    ROW(cuEventElapsedTime, .operation = OP_EVENT_TIME, .object = AT(cuEventElapsedTime, hStart),
        .other = AT(cuEventElapsedTime, hEnd)),
    ROW(cuEventElapsedTime_v2, .operation = OP_EVENT_TIME, .object = AT(cuEventElapsedTime, hStart),
        .other = AT(cuEventElapsedTime, hEnd)),

    ALLOCATES(cuMemAlloc_v2, MEMORY_DEVICE, dptr, SIZED(cuMemAlloc_v2, bytesize)),
    ALLOCATES(cuMemAllocPitch_v2, MEMORY_DEVICE, dptr, .read = read_pitched_allocation),
    ALLOCATES(cuMemAllocAsync, MEMORY_DEVICE, dptr, SIZED(cuMemAllocAsync, bytesize),
              ORDERED(cuMemAllocAsync)),
    ALLOCATES(cuMemAllocFromPoolAsync, MEMORY_DEVICE, dptr, .read = read_pooled_allocation,
              .bytes = AT(cuMemAllocFromPoolAsync, bytesize), ORDERED(cuMemAllocFromPoolAsync)),
    ALLOCATES(cuMemAllocHost_v2, MEMORY_PINNED, pp, SIZED(cuMemAllocHost_v2, bytesize)),
    ALLOCATES(cuMemHostAlloc, MEMORY_PINNED, pp, SIZED(cuMemHostAlloc, bytesize)),
    ALLOCATES(cuMemAllocManaged, MEMORY_MANAGED, dptr, SIZED(cuMemAllocManaged, bytesize)),
    ALLOCATES(cuArrayCreate_v2, MEMORY_ARRAY, pHandle, .read = read_allocation),
    ALLOCATES(cuArray3DCreate_v2, MEMORY_ARRAY, pHandle, .read = read_allocation),
    TWO_VERSIONS(cuIpcOpenMemHandle, .operation = OP_ALLOCATE, .memory = MEMORY_IMPORTED,
                 .traits = API_READ_AFTER, .address = WORD(0), .read = read_imported_allocation),
    ALLOCATES(cuMemPoolImportPointer, MEMORY_IMPORTED, ptr_out, .read = read_imported_allocation),
    ALLOCATES(cuExternalMemoryGetMappedBuffer, MEMORY_IMPORTED, devPtr, .read = read_external_allocation),
    TWO_VERSIONS(cuMemHostRegister, .operation = OP_ALLOCATE, .memory = MEMORY_REGISTERED,
                 .read = read_address, .address = WORD(0), .bytes = WORD(1)),
    ON_ADDRESS(cuMemMap, OP_ALLOCATE, ptr, .memory = MEMORY_MAPPED, .bytes = AT(cuMemMap, size)),
    ON_ADDRESS(cuMemFree_v2, OP_FREE, dptr),
    ON_ADDRESS(cuMemFreeAsync, OP_FREE, dptr, ORDERED(cuMemFreeAsync)),
    ON_ADDRESS(cuMemFreeHost, OP_FREE, p),
    ON_ADDRESS(cuMemHostUnregister, OP_FREE, p),
    ON_ADDRESS(cuArrayDestroy, OP_FREE, hArray),
    ON_ADDRESS(cuIpcCloseMemHandle, OP_FREE, dptr),
    ON_ADDRESS(cuMemUnmap, OP_FREE, ptr, .bytes = AT(cuMemUnmap, size)),
    PLAIN(cuTexObjectDestroy, OP_RELEASE),
    PLAIN(cuSurfObjectDestroy, OP_RELEASE),
    PLAIN(cuTexRefDestroy, OP_RELEASE),
    PLAIN(cuSurfRefDestroy, OP_RELEASE),
    PLAIN(cuMipmappedArrayDestroy, OP_RELEASE),
    PLAIN(cuDestroyExternalMemory, OP_RELEASE),
    PLAIN(cuDestroyExternalSemaphore, OP_RELEASE),
    PLAIN(cuGraphicsUnregisterResource, OP_RELEASE),
    PLAIN(cuMulticastUnbind, OP_RELEASE),
    PLAIN(cuCtxDisablePeerAccess, OP_RELEASE),
    PLAIN(cuMemPoolSetAccess, OP_RELEASE),
    PLAIN(cuMemPoolTrimTo, OP_RELEASE), // it gives back only memory whose free a wait has seen done
    PLAIN(cuDeviceGraphMemTrim, OP_RELEASE),
    SYMBOL(cuModuleGetGlobal_v2, read_module_symbol),
    SYMBOL(cuLibraryGetGlobal, read_library_symbol),

    ON_ADDRESS(cuIpcGetMemHandle, OP_SHARE, dptr),
    ON_ADDRESS(cuMemGetHandleForAddressRange, OP_SHARE, dptr),
    ON_ADDRESS(cuMemPoolExportPointer, OP_SHARE, ptr),
    ON_ADDRESS(cuPointerSetAttribute, OP_SHARE, ptr), // its one use is to prepare memory for RDMA
    ROW(cuIpcGetEventHandle, .operation = OP_SHARE, .object = AT(cuIpcGetEventHandle, event)),
    PLAIN(cuMemExportToShareableHandle, OP_SHARE),
    PLAIN(cuMemImportFromShareableHandle, OP_SHARE),
    TWO_VERSIONS(cuMulticastBindMem, .operation = OP_SHARE),
    TWO_VERSIONS(cuMulticastBindAddr, .traits = API_NOT_MODELLED), // any memory may get a second address
    ON_ADDRESS(cuPointerGetAttribute, OP_INSPECT, ptr),
    ON_ADDRESS(cuPointerGetAttributes, OP_INSPECT, ptr),
    ON_ADDRESS(cuMemGetAddressRange_v2, OP_INSPECT, dptr),
    ROW(cuTexObjectCreate, .operation = OP_PUBLISH, .read = read_resource),
    ROW(cuSurfObjectCreate, .operation = OP_PUBLISH, .read = read_resource),
    ON_ADDRESS(cuTexRefSetAddress_v2, OP_PUBLISH, dptr),
    ON_ADDRESS(cuTexRefSetAddress2D_v2, OP_PUBLISH, dptr),
    ON_ADDRESS(cuTexRefSetAddress2D_v3, OP_PUBLISH, dptr),
    ROW(cuMemHostGetDevicePointer_v2, .operation = OP_PUBLISH, .traits = API_READ_AFTER, .read = read_alias),
    ROW(cuGraphicsResourceGetMappedPointer_v2, .operation = OP_OTHER, .traits = API_HIDES_MEMORY),
    ROW(cuMipmappedArrayCreate, .operation = OP_OTHER, .traits = API_HIDES_MEMORY),
    ROW(cuGraphAddMemAllocNode, .operation = OP_OTHER, .traits = API_HIDES_MEMORY),
    ROW(cuMemSetAccess, .operation = OP_OTHER, .read = read_access_rights),
    ROW(cuExternalMemoryGetMappedMipmappedArray, .traits = API_NOT_MODELLED), // another API reads it unseen
    ROW(cuGreenCtxCreate, .traits = API_NOT_MODELLED), // a wait for one context covers another's work

    CREATES_STREAM(cuStreamCreate),
    CREATES_STREAM(cuStreamCreateWithPriority),
    TWO_VERSIONS(cuStreamDestroy, .operation = OP_STREAM_DESTROY, .stream = WORD(0)),
    ROW(cuEventCreate, .operation = OP_EVENT_CREATE, .traits = API_READ_AFTER, .read = read_new_event),
    TWO_VERSIONS(cuEventDestroy, .operation = OP_EVENT_DESTROY, .object = WORD(0)),
    TWO_VERSIONS(cuStreamBeginCapture, .operation = OP_CAPTURE_BEGIN, .stream = WORD(0)),
    ROW(cuStreamBeginCaptureToGraph, .operation = OP_CAPTURE_BEGIN, .stream = WORD(0)),
    ROW(cuStreamBeginRecaptureToGraph, .operation = OP_CAPTURE_BEGIN, .stream = WORD(0)),
    ROW(cuStreamBeginCaptureToCig, .operation = OP_CAPTURE_BEGIN, .stream = WORD(0)),
    ON_STREAM(cuStreamEndCapture, OP_CAPTURE_END),
    ROW(cuStreamEndCaptureToCig, .operation = OP_CAPTURE_END, .stream = WORD(0), .traits = API_NOT_MODELLED),
    GIVES_GRAPH_EVENT(cuGraphAddEventRecordNode),
    GIVES_GRAPH_EVENT(cuGraphEventRecordNodeSetEvent),
    GIVES_GRAPH_EVENT(cuGraphExecEventRecordNodeSetEvent),
    ROW(cuGraphAddHostNode, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
    ROW(cuGraphAddMemcpyNode, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
    ROW(cuGraphAddBatchMemOpNode, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
    ROW(cuGraphAddExternalSemaphoresSignalNode, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
    ROW(cuGraphAddExternalSemaphoresWaitNode, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
    DESCRIBES_NODE(cuGraphAddNode, ADDED_NODE_OFFSET, .traits = API_GRAPH_HOST | API_HIDES_MEMORY),
    DESCRIBES_NODE(cuGraphAddNode_v2, ADDED_NODE_V2_OFFSET, .traits = API_GRAPH_HOST | API_HIDES_MEMORY),
    DESCRIBES_NODE(cuGraphNodeSetParams, CHANGED_NODE_OFFSET, .traits = API_GRAPH_HOST),
    DESCRIBES_NODE(cuGraphExecNodeSetParams, CHANGED_EXEC_NODE_OFFSET, .traits = API_GRAPH_HOST),
    ROW(cuGraphExecMemcpyNodeSetParams, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
    ROW(cuGraphMemcpyNodeSetParams, .operation = OP_OTHER, .traits = API_GRAPH_HOST),
};

static const char *stream_suffix(const char *name)
{
    const char *suffix = strrchr(name, '_');
    return suffix && (strcmp(suffix, "_ptsz") == 0 || strcmp(suffix, "_ptds") == 0) ? suffix : NULL;
}

bool api_uses_per_thread_stream(const char *name)
{
    return stream_suffix(name) != NULL;
}

const struct api_function *api_table_find(const char *name)
{
    char plain[128];
    const char *suffix = stream_suffix(name);
    snprintf(plain, sizeof plain, "%.*s", (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, plain) == 0)
            return &functions[i];
    }
    return api_families_find(plain);
}

bool api_starts_async_work(const struct api_function *function)
{
    switch (function->operation) {
    case OP_LAUNCH:
    case OP_GRAPH_LAUNCH:
    case OP_HOST_FUNCTION:
    case OP_MEMSET:
        return true;
    case OP_COPY: // of those without "Async", the ones within the device do not block
        return !(function->event_flags & EVENT_BLOCKING && function->traits & (API_FROM_HOST | API_TO_HOST));
    default:
        return false;
    }
}

bool api_is_error_query(const char *runtime_name)
{
    return fnmatch("cudaGetLastError*", runtime_name, 0) == 0 ||
           fnmatch("cudaPeekAtLastError*", runtime_name, 0) == 0;
}
