#include "inject/api_families.h"

#include <fnmatch.h>

#include "inject/macros.h"

#define LEFT_UNKNOWN .operation = OP_UNKNOWN, .event_flags = EVENT_REACHES_ALL

// The first that matches counts. Patterns are the shell's, with @(this|that).
static const struct api_function families[] = {
    {"cu@(Module|Library)Load*", .operation = OP_MODULE_LOAD},
    {"cu@(Module|Library)Unload", .operation = OP_MODULE_UNLOAD},
    // A context's birth and death are told by callbacks of their own, during one of these calls.
    {"cuCtx@(Create|Destroy|Detach)*", .operation = OP_OTHER},
    {"cu@(GL|VDPAU)CtxCreate*", .operation = OP_OTHER},
    {"cuDevicePrimaryCtxRe*", .operation = OP_OTHER},
    // An event that was not seen to be created counts as another process's.
    {"cuIpcOpenEventHandle", .operation = OP_OTHER},
    {"cuEventCreateFrom*Sync", .operation = OP_OTHER},
    {"cuGraphInstantiate*", .operation = OP_OTHER},
    {"cuMem@(Create|Release)", .operation = OP_OTHER},
    {"cuMulticast@(Create|AddDevice)", .operation = OP_OTHER},
    {"cuImportExternal@(Memory|Semaphore)", .operation = OP_OTHER},
    {"cuGraphics@(GL|EGL|VDPAU)Register*", .operation = OP_OTHER},
    {"cuFlushGPUDirectRDMAWrites", .operation = OP_OTHER},
    {"cuLink*", .operation = OP_OTHER},

    // With the 32-bit addresses of CUDA 3.1 and earlier.
    {"cu64*", LEFT_UNKNOWN},
    {"cuArray?(3D)Create", LEFT_UNKNOWN},
    {"cuMem@(Alloc|AllocHost|AllocPitch|Free)", LEFT_UNKNOWN},
    {"cuMemcpy@([ADH]to[ADH]|[23]D)?(Async|Unaligned)", LEFT_UNKNOWN},
    {"cuMemset?(D2)D@(8|16|32)", LEFT_UNKNOWN},
    {"cuTexRefSetAddress?(2D)", LEFT_UNKNOWN},
    // Launches whose arguments were set by earlier calls, or that go to several devices.
    {"cuLaunch?(Grid|GridAsync|CooperativeKernelMultiDevice)", LEFT_UNKNOWN},
    // They hand memory to another API, in ways that name no stream of ours or are deprecated.
    {"cuEGLStream*", LEFT_UNKNOWN},
    {"cuGL@(Map|Unmap|Register|Unregister)BufferObject*", LEFT_UNKNOWN},
    {"cu?(Graphics)D3D*", LEFT_UNKNOWN},
    // Nothing is judged once a green context exists.
    {"cuGreenCtx@(Destroy|RecordEvent|StreamCreate|WaitEvent)", LEFT_UNKNOWN},
    // They stop the process's GPU work, or move all of its memory.
    {"cuCheckpointProcess@(Lock|Unlock|Checkpoint|Restore)", LEFT_UNKNOWN},
    // CUPTI names these, and CUDA does not document them.
    {"cuGraphLaunch*", LEFT_UNKNOWN},
    {"cu@(Subgrid|Semaphore|MultiKernelCooperativeDomain|MemPeer|NN|NVN)*", LEFT_UNKNOWN},
    {"cu@(BinaryFree|CompilePtx|MemHostAlloc_v2|Memcpy_v2)", LEFT_UNKNOWN},
    {"cuStream@(SetFlags|CreateForCaptureToCig)", LEFT_UNKNOWN},
};

// Queries, and settings that only change speed or what later calls mean.
static const char *const inert_patterns[] = {
    "cuInit",
    "cuGLInit",
    "cu*Get*",
    "cuDevice*",
    "cuDevResourceGenerateDesc",
    "cuDevSmResourceSplit*",
    "cuOccupancy*",
    "cuFunc*",
    "cuKernel*",
    "cuParamSet*",
    "cuGraph[A-Z]*",
    "cuGraphicsResourceSetMapFlags*",
    "cuGLSetBufferObjectMapFlags",
    "cuMemPool*",
    "cuMemSetMemPool",
    "cuMemAddress*",
    "cuMemAdvise*",
    "cuMemRetainAllocationHandle",
    "cuCtx*Current*",
    "cuCtxSet*",
    "cuCtxAttach",
    "cuCtxFromGreenCtx",
    "cuCtxEnablePeerAccess",
    "cuCtxResetPersistingL2Cache",
    "cuStreamIsCapturing",
    "cuStream*Attribute*",
    "cuStreamUpdateCaptureDependencies*",
    "cuThreadExchangeStreamCaptureMode",
    "cu@(Tex|Surf)Ref@(Create|Set*)",
    "cuUserObject*",
    "cuTensorMap*",
    "cuProfiler*",
    "cuLogs*",
    "cuCoredump*",
    "cu*Enumerate*",
};

const struct api_function *api_families_find(const char *name)
{
    static const struct api_function missing = {"", LEFT_UNKNOWN};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (fnmatch(families[i].name, name, FNM_EXTMATCH) == 0)
            return &families[i];
    }
    for (size_t i = 0; i < COUNT_OF(inert_patterns); i++) {
        if (fnmatch(inert_patterns[i], name, FNM_EXTMATCH) == 0)
            return NULL;
    }
    return &missing;
}
