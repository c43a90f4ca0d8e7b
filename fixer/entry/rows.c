#include "fixer/entry/rows.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "fixer/entry/lookups.h"
#include "fixer/fixes/allocations.h"
#include "fixer/fixes/copies.h"
#include "fixer/fixes/graphs.h"
#include "fixer/fixes/launches.h"
#include "fixer/fixes/memory_queries.h"
#include "fixer/fixes/stopping.h"
#include "fixer/fixes/waits.h"
#include "fixer/fixes/work.h"
#include "fixer/reach/kernels.h"
#include "inject/api_families.h"
#include "inject/macros.h"

enum {
    USUAL_VERSION = 12000
};

static const struct row handled[] = {
    {"cuLaunchKernel", handle_launch, KEEPS_HELD, 9},
    {"cuLaunchCooperativeKernel", handle_cooperative_launch, 0, 9},
    {"cuLaunchKernelEx", handle_configured_launch},
    {"cuGraphLaunch", handle_opaque_work, 0, 2},
    {"cuLaunchHostFunc", handle_opaque_work, 0, 1},
    {"cuStreamAddCallback", handle_opaque_work, 0, 1},
    {"cuStreamAttachMemAsync", handle_opaque_work, CHANGES_SECOND_BLOCK, 1},
    {"cuGraphUpload", handle_plain_work, 0, 2},
    {"cuMemPrefetchAsync", handle_plain_work, CHANGES_BLOCK, 4},
    {"cuMemPrefetchAsync_v2", handle_plain_work, CHANGES_BLOCK, 5, 12020},

    {"cuCtxSynchronize", handle_device_wait},
    {"cuCtxSynchronize_v2", handle_wait_for_context, .version = 13000},
    {"cuStreamSynchronize", handle_stream_wait, 0, 1},
    {"cuStreamWaitEvent", handle_plain_work, 0, 1},
    {"cuEventCreate", handle_event_creation, KEEPS_HELD},
    {"cuEventRecord", handle_event_record, 0, 2},
    {"cuEventRecordWithFlags", handle_event_record, 0, 2},
    {"cuStreamCreate", call_forward},
    {"cuStreamCreateWithPriority", call_forward},
    {"cuStreamDestroy_v2", handle_stream_destruction, ANY_CONTEXT},
    {"cuStreamBeginCapture_v2", handle_capture_begin, ANY_CONTEXT},
    {"cuStreamBeginCaptureToGraph", handle_capture_begin, ANY_CONTEXT, .version = 12030},
    {"cuStreamEndCapture", handle_capture_end, ANY_CONTEXT},

    {"cuMemcpy", handle_unified_copy},
    {"cuMemcpyAsync", handle_unified_copy, 0, 4},
    {"cuMemcpyHtoD_v2", handle_upload},
    {"cuMemcpyHtoDAsync_v2", handle_upload, 0, 4},
    {"cuMemcpyDtoH_v2", handle_download},
    {"cuMemcpyDtoHAsync_v2", handle_download, 0, 4},
    {"cuMemcpyDtoD_v2", handle_device_copy},
    {"cuMemcpyDtoDAsync_v2", handle_device_copy, 0, 4},
    {"cuMemcpy2D_v2", handle_copy_2d},
    {"cuMemcpy2DUnaligned_v2", handle_copy_2d},
    {"cuMemcpy2DAsync_v2", handle_copy_2d, 0, 2},
    {"cuMemcpy3D_v2", handle_copy_3d},
    {"cuMemcpy3DAsync_v2", handle_copy_3d, 0, 2},
    {"cuMemcpyHtoA_v2", handle_other_copy},
    {"cuMemcpyHtoAAsync_v2", handle_other_copy, 0, 5},
    {"cuMemcpyAtoH_v2", handle_other_copy},
    {"cuMemcpyAtoHAsync_v2", handle_other_copy, 0, 5},
    {"cuMemcpyAtoA_v2", handle_other_copy},
    {"cuMemcpyAtoD_v2", handle_other_copy},
    {"cuMemcpyDtoA_v2", handle_other_copy},
    {"cuMemsetD8_v2", handle_fill, .element_bytes = 1},
    {"cuMemsetD16_v2", handle_fill, .element_bytes = 2},
    {"cuMemsetD32_v2", handle_fill, .element_bytes = 4},
    {"cuMemsetD8Async", handle_fill, 0, 4, .element_bytes = 1},
    {"cuMemsetD16Async", handle_fill, 0, 4, .element_bytes = 2},
    {"cuMemsetD32Async", handle_fill, 0, 4, .element_bytes = 4},
    {"cuMemsetD2D8_v2", handle_fill_2d, .element_bytes = 1},
    {"cuMemsetD2D16_v2", handle_fill_2d, .element_bytes = 2},
    {"cuMemsetD2D32_v2", handle_fill_2d, .element_bytes = 4},
    {"cuMemsetD2D8Async", handle_fill_2d, 0, 6, .element_bytes = 1},
    {"cuMemsetD2D16Async", handle_fill_2d, 0, 6, .element_bytes = 2},
    {"cuMemsetD2D32Async", handle_fill_2d, 0, 6, .element_bytes = 4},

    {"cuMemAlloc_v2", handle_device_allocation, .demand = DEMAND_DEVICE},
    {"cuMemAllocPitch_v2", handle_pitched_allocation, .demand = DEMAND_ROWS},
    {"cuMemAllocHost_v2", handle_pinned_allocation, .demand = DEMAND_HOST},
    {"cuMemHostAlloc", handle_pinned_allocation_with_flags, .demand = DEMAND_HOST},
    {"cuMemAllocManaged", handle_managed_allocation, .demand = DEMAND_HOST},
    {"cuMemAllocAsync", handle_ordered_allocation, 0, 3, .demand = DEMAND_POOL},
    {"cuMemAllocFromPoolAsync", handle_ordered_allocation, 0, 4, .demand = DEMAND_POOL},
    {"cuMemCreate", handle_physical_allocation, ANY_CONTEXT, .demand = DEMAND_DEVICE},
    {"cuMemPoolCreate", handle_pool_creation, ANY_CONTEXT},
    {"cuMemHostRegister_v2", handle_registration},
    {"cuMemFree_v2", handle_device_free, FREES},
    {"cuMemFreeHost", handle_pinned_free, FREES},
    {"cuMemFreeAsync", handle_ordered_free, FREES, 2},
    {"cuMemHostUnregister", handle_unregistration, ANY_CONTEXT},
    {"cuMemHostGetDevicePointer_v2", handle_device_address, KEEPS_HELD},
    {"cuMemHostGetFlags", handle_pinned_flags_query, ANY_CONTEXT | KEEPS_HELD},
    {"cuMemGetInfo_v2", handle_free_memory_query},
    {"cuMemGetAddressRange_v2", handle_range_query, ANY_CONTEXT},
    {"cuPointerGetAttribute", handle_attribute_query, ANY_CONTEXT},
    {"cuPointerGetAttributes", handle_attributes_query, ANY_CONTEXT},
    {"cuModuleGetGlobal_v2", handle_variable_address, ANY_CONTEXT},
    {"cuLibraryGetGlobal", handle_variable_address, ANY_CONTEXT},

    {"cuModuleLoadData", handle_module_load, ANY_CONTEXT | NEEDS_MEMORY},
    {"cuModuleLoadDataEx", handle_module_load, ANY_CONTEXT | NEEDS_MEMORY},
    {"cuModuleLoadFatBinary", handle_module_load, ANY_CONTEXT | NEEDS_MEMORY},
    {"cuLibraryLoadData", handle_library_load, ANY_CONTEXT},
    {"cuModuleLoad", handle_load_from_file, ANY_CONTEXT | NEEDS_MEMORY},
    {"cuLibraryLoadFromFile", handle_load_from_file, ANY_CONTEXT},
    {"cuLibraryGetModule", handle_derived_function, ANY_CONTEXT | KEEPS_HELD},
    {"cuModuleGetFunction", handle_derived_function, ANY_CONTEXT | KEEPS_HELD},
    {"cuKernelGetFunction", handle_derived_function, ANY_CONTEXT | KEEPS_HELD},
    {"cuLibraryGetKernel", handle_derived_kernel, ANY_CONTEXT | KEEPS_HELD},
    {"cuFuncGetModule", handle_derived_function, ANY_CONTEXT | KEEPS_HELD},
    {"cuKernelGetLibrary", handle_derived_function, ANY_CONTEXT | KEEPS_HELD, .version = 12050},
    {"cuFuncSetAttribute", handle_function_attribute, ANY_CONTEXT},
    {"cuKernelSetAttribute", handle_kernel_attribute, ANY_CONTEXT},

    {"cuDevicePrimaryCtxRetain", handle_primary_context_retain, ANY_CONTEXT},
    {"cuDevicePrimaryCtxRelease_v2", handle_primary_context_release, ANY_CONTEXT},
    {"cuDevicePrimaryCtxRelease", handle_primary_context_release, ANY_CONTEXT, .version = 7000},
    {"cuDevicePrimaryCtxReset_v2", handle_primary_context_release, ANY_CONTEXT},
    {"cuDevicePrimaryCtxReset", handle_primary_context_release, ANY_CONTEXT, .version = 7000},
    {"cuCtxDestroy_v2", handle_context_destruction, ANY_CONTEXT},
    {"cuGetProcAddress", handle_function_lookup, ANY_CONTEXT | KEEPS_HELD, .version = 11030},
    {"cuGetProcAddress_v2", handle_function_lookup, ANY_CONTEXT | KEEPS_HELD},
};

// The first that matches counts. They are matched without a version's suffix, and before the queries and
// settings that inject/api_families.c knows to be harmless.
static const struct row patterns[] = {
    // Another process, a network card or another API may use memory, and count on a wait.
    {"cuIpc*|cuMem?(Pool)@(Export|Import)*|cuMemGetHandleForAddressRange|cuPointerSetAttribute",
     .precautions = STOPS_FIXES},
    {"cu*External*|cu@(Graphics|GL|EGL|VDPAU|Multicast|GreenCtx|Checkpoint)*|cuCtxFromGreenCtx",
     .precautions = STOPS_FIXES},
    // These pools may lie on the host.
    {"cuMem@(Get|GetDefault|Set)MemPool", .precautions = STOPS_FIXES},
    // Another version of a function that has a handler.
    {"cuMemGet@(Info|AddressRange)|cuMemHostGetDevicePointer|cu@(Module|Library)GetGlobal|cuPointerGet*|"
     "cuDevicePrimaryCtxRe*|cuGetProcAddress|cu@(Module|Library|Kernel)Get@(Function|Kernel|Module)|"
     "cuGraphUpload",
     .precautions = STOPS_FIXES},

    {"cuLibraryGetManaged", .precautions = HIDES_HOST_MEMORY | SETTLES},
    {"cu@(Module|Library)Enumerate*|cuLibraryGetUnifiedFunction", .precautions = HIDES_KERNELS},
    {"cu@(Module|Library)Unload", .precautions = SETTLES | CHANGES_KERNELS},
    {"cuTexRefSetAddress*", .precautions = PUBLISHES | CHANGES_KERNELS},
    {"cu@(Func|Kernel|TexRef|SurfRef)Set*", .precautions = CHANGES_KERNELS},
    {"cuCtxSet@(Limit|CacheConfig|SharedMemConfig|Flags)", call_forward,
     ANY_CONTEXT | SETTLES | NEEDS_MEMORY | CHANGES_KERNELS},
    {"cuMemAdvise", .precautions = CHANGES_BLOCK},
    {"cu@(Tex|Surf)ObjectCreate|cuTensorMap*", .precautions = PUBLISHES},
    {"cu@(Array|Array3D|MipmappedArray|Ctx)Create|cuGraphInstantiate*", call_forward,
     ANY_CONTEXT | NEEDS_MEMORY},
    {"cu@(Stream|Event)Query|cuEventElapsedTime", call_forward, ANY_CONTEXT | SETTLES},
    {"cuCtxDetach", handle_context_detachment, ANY_CONTEXT | STOPS_FIXES},
    {"cuProfiler*|cuMemRangeGet*|cuCtxResetPersistingL2Cache", .precautions = SETTLES},
    {"cu@(TexObject|SurfObject|TexRef|Array|MipmappedArray|MemPool)Destroy|cuDevice*GraphMem*|"
     "cuMem@(Map|Unmap|Release|SetAccess|AddressFree)|cuMemPool@(GetAttribute|TrimTo|SetAccess)",
     .precautions = SETTLES},
    {"cuEventSynchronize", call_forward, ANY_CONTEXT},
    {"cuEventDestroy|cuLink*"},
};

static const struct row harmless = {""};
static const struct row unknown = {"", .precautions = STOPS_FIXES};

static size_t length_without_version(const char *symbol)
{
    return strcspn(symbol, "_");
}

const struct row *row_by_pattern(const char *symbol)
{
    char name[128];
    char pattern[256];
    snprintf(name, sizeof name, "%.*s", (int)length_without_version(symbol), symbol);
    for (const struct row *row = patterns; row < patterns + COUNT_OF(patterns); row++) {
        snprintf(pattern, sizeof pattern, "@(%s)", row->name);
        if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
            return row;
    }
    return api_families_find(name) ? &unknown : &harmless;
}

const struct row *row_of_symbol(const char *symbol)
{
    for (const struct row *row = handled; row < handled + COUNT_OF(handled); row++) {
        size_t length = strlen(row->name);
        if (strncmp(row->name, symbol, length) == 0 &&
            (symbol[length] == '\0' || fnmatch("_pt@(sz|ds)", symbol + length, FNM_EXTMATCH) == 0))
            return row;
    }
    return row_by_pattern(symbol);
}

const struct row *row_of_address(const char *name, const void *address,
                                 void *(*look_up)(const char *name, int version, uint64_t flags),
                                 uint64_t flags)
{
    for (const struct row *row = handled; row < handled + COUNT_OF(handled); row++) {
        size_t length = length_without_version(row->name);
        if (strncmp(row->name, name, length) == 0 && name[length] == '\0' &&
            look_up(name, row->version ? row->version : USUAL_VERSION, flags) == address)
            return row;
    }
    return NULL;
}
