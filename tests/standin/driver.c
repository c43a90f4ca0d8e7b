#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "../../collector/hash_kernel/hash_kernel.h"
#include "../../delays/delay_kernel.h"
#include "../../inject/newer_cuda.h"
#include "profiler.h"
#include "standin.h"
#include "timeline.h"

#define ENTER(function, ...)                      \
    struct traced_call call;                      \
    function##_params parameters = {__VA_ARGS__}; \
    trace_enter(&call, CUPTI_DRIVER_TRACE_CBID_##function, #function, &parameters)

// Some toolkits come without cudaProfiler.h.
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

static int own_memory;

// The kernel reads and writes this file without regard to page protection.
static void transfer(CUdeviceptr destination, CUdeviceptr source, size_t bytes)
{
    void *staging = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (syscall(SYS_pread64, own_memory, staging, bytes, source) != (long)bytes ||
        syscall(SYS_pwrite64, own_memory, staging, bytes, destination) != (long)bytes)
        abort();
    syscall(SYS_munmap, staging, bytes);
}

void standin_store(CUdeviceptr address, unsigned value)
{
    transfer(address, (CUdeviceptr)&value, sizeof value);
}

static void *new_pages(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

CUresult cuInit(unsigned flags)
{
    if (getenv("STANDIN_HAS_NO_GPU"))
        return CUDA_ERROR_NO_DEVICE;
    own_memory = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    return trace_inject() ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

enum {
    KNOWN_ALLOCATIONS = 64
};

// Only the latest allocations can be asked about.
static struct known_allocation {
    CUdeviceptr start;
    size_t bytes;
    CUmemorytype type;
} known_allocations[KNOWN_ALLOCATIONS];
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static void remember(CUdeviceptr start, size_t bytes, CUmemorytype type)
{
    static size_t count;
    pthread_mutex_lock(&allocations_lock);
    known_allocations[count++ % KNOWN_ALLOCATIONS] = (struct known_allocation){start, bytes, type};
    pthread_mutex_unlock(&allocations_lock);
}

// 0 for an address in none of them.
static CUmemorytype type_at(CUdeviceptr address)
{
    CUmemorytype type = 0;
    pthread_mutex_lock(&allocations_lock);
    for (size_t i = 0; i < KNOWN_ALLOCATIONS && type == 0; i++) {
        if (address - known_allocations[i].start < known_allocations[i].bytes)
            type = known_allocations[i].type;
    }
    pthread_mutex_unlock(&allocations_lock);
    return type;
}

static CUdeviceptr on_second_device;

void standin_move_to_second_device(CUdeviceptr buffer)
{
    on_second_device = buffer;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    CUmemorytype type = type_at(address);
    if (type != 0 && attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *(CUmemorytype *)value = type;
    else if (type != 0 && attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        *(CUdevice *)value = address == on_second_device;
    else
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    ENTER(cuMemAlloc_v2, address, bytes);
    *address = (CUdeviceptr)new_pages(bytes);
    remember(*address, bytes, CU_MEMORYTYPE_DEVICE);
    return trace_exit(&call);
}

enum {
    SMALL_BYTES = 512,
    SMALL_BLOCKS = 8,
};

// Like the real driver, it packs small allocations into one page.
static void *next_small_block(void)
{
    static char *page;
    static size_t taken;
    if (taken % SMALL_BLOCKS == 0)
        page = new_pages((size_t)SMALL_BLOCKS * SMALL_BYTES);
    return page + taken++ % SMALL_BLOCKS * SMALL_BYTES;
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes)
{
    ENTER(cuMemAllocHost_v2, address, bytes);
    *address = bytes <= SMALL_BYTES ? next_small_block() : new_pages(bytes);
    remember((CUdeviceptr)*address, bytes, CU_MEMORYTYPE_HOST);
    return trace_exit(&call);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    ENTER(cuMemFree_v2, address);
    if (address != 0)
        timeline_wait_for_device();
    return trace_exit(&call);
}

void standin_runtime_free(CUdeviceptr address)
{
    trace_runtime(CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020, CUPTI_API_ENTER, cudaSuccess);
    cuMemFree_v2(address);
    trace_runtime(CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020, CUPTI_API_EXIT, cudaSuccess);
}

CUresult cuMemFreeHost(void *address)
{
    ENTER(cuMemFreeHost, address);
    timeline_wait_for_device();
    return trace_exit(&call);
}

// Blocking copies touch the host's pages from the calling thread, as the real driver does.
CUresult cuMemcpyHtoD_v2(CUdeviceptr destination, const void *source, size_t bytes)
{
    ENTER(cuMemcpyHtoD_v2, destination, source, bytes);
    timeline_wait_for_stream(NULL);
    memcpy((void *)destination, source, bytes);
    trace_copy(&call, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, bytes);
    return trace_exit(&call);
}

CUresult cuMemcpyDtoH_v2(void *destination, CUdeviceptr source, size_t bytes)
{
    ENTER(cuMemcpyDtoH_v2, destination, source, bytes);
    timeline_wait_for_stream(NULL);
    memcpy(destination, (const void *)source, bytes);
    trace_copy(&call, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, bytes);
    return trace_exit(&call);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr destination, const void *source, size_t bytes, CUstream stream)
{
    ENTER(cuMemcpyHtoDAsync_v2, destination, source, bytes, stream);
    transfer(destination, (CUdeviceptr)source, bytes);
    trace_copy(&call, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, bytes);
    return trace_exit(&call);
}

CUresult cuMemcpyDtoHAsync_v2(void *destination, CUdeviceptr source, size_t bytes, CUstream stream)
{
    ENTER(cuMemcpyDtoHAsync_v2, destination, source, bytes, stream);
    if (type_at((CUdeviceptr)destination) == 0)
        timeline_wait_for_stream(stream);
    transfer((CUdeviceptr)destination, source, bytes);
    trace_copy(&call, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, bytes);
    return trace_exit(&call);
}

static struct standin_kernel delay_kernel = {DELAY_KERNEL_NAME, 1};
static unsigned long long delays_ns[STANDIN_STREAMS];

unsigned long long standin_delay_ns(CUstream stream)
{
    return delays_ns[(uintptr_t)stream];
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status =
        stream == STANDIN_CAPTURING_STREAM ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags)
{
    *flags = stream == STANDIN_NON_BLOCKING_STREAM ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT;
    return CUDA_SUCCESS;
}

void standin_launch_per_thread(void)
{
    ENTER(cuLaunchKernel_ptsz, NULL);
    trace_exit(&call);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    ENTER(cuLaunchKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
          arguments, extra);
    const struct standin_kernel *kernel = (const struct standin_kernel *)function;
    if (kernel == &delay_kernel && getenv("STANDIN_REFUSES_DELAYS"))
        call.result = CUDA_ERROR_INVALID_HANDLE;
    else if (kernel == &delay_kernel)
        delays_ns[(uintptr_t)stream] += *(unsigned long long *)arguments[0];
    else if (kernel->run)
        kernel->run(arguments);
    if (kernel->duration_ns > 0) {
        call.end_ns = timeline_add_work(stream, kernel->duration_ns);
        call.start_ns = call.end_ns - kernel->duration_ns;
    }
    trace_kernel(&call, kernel->name);
    return trace_exit(&call);
}

CUresult cuCtxSynchronize(void)
{
    struct traced_call call;
    trace_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, "cuCtxSynchronize", NULL);
    timeline_wait_for_device();
    return trace_exit(&call);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    ENTER(cuStreamSynchronize, stream);
    timeline_wait_for_stream(stream);
    return trace_exit(&call);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER(cuEventRecord, event, stream);
    timeline_record(event, stream);
    return trace_exit(&call);
}

CUresult cuEventSynchronize(CUevent event)
{
    ENTER(cuEventSynchronize, event);
    timeline_wait_for_event(event);
    return trace_exit(&call);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER(cuStreamWaitEvent, stream, event, flags);
    timeline_join(stream, event);
    return trace_exit(&call);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes)
{
    *bytes = sizeof(CUdeviceptr);
    *offset = index * *bytes;
    return index < ((const struct standin_kernel *)function)->parameter_count ? CUDA_SUCCESS
                                                                              : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *bytes)
{
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, bytes);
}

static _Atomic size_t hash_count;

size_t standin_hash_count(void)
{
    return hash_count;
}

static void run_hash(void **arguments)
{
    hash_count++;
    struct hash_result *result = *(struct hash_result **)arguments[4] + *(unsigned *)arguments[3];
    XXH128_hash_t hash = XXH3_128bits(*(void **)arguments[0], *(size_t *)arguments[1]);
    *result = (struct hash_result){{hash.low64, hash.high64}, 1};
}

static void run_store(void **arguments)
{
    standin_store(*(CUdeviceptr *)arguments[0], (unsigned)*(size_t *)arguments[1]);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    static struct standin_kernel hash = {HASH_KERNEL_NAME, 0, run_hash};
    static struct standin_kernel store = {"store", 2, run_store};
    if (strcmp(name, store.name) == 0)
        *function = (CUfunction)&store;
    else
        *function = (CUfunction)(strcmp(name, DELAY_KERNEL_NAME) == 0 ? &delay_kernel : &hash);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    *module = NULL;
    return CUDA_SUCCESS;
}

CUresult cuMemHostRegister_v2(void *address, size_t bytes, unsigned flags)
{
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *on_device, void *address, unsigned flags)
{
    *on_device = (CUdeviceptr)address;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    if (attribute == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
        *value = getenv("STANDIN_REACHES_PAGEABLE") != NULL;
    else if (attribute == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)
        *value = getenv("STANDIN_LACKS_CONCURRENT_ACCESS") == NULL;
    else
        *value = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device)
{
    snprintf(name, (size_t)bytes, "stand-in");
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 12040;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = STANDIN_CONTEXT;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    return CUDA_SUCCESS;
}

static CUresult call_without_parameters(CUpti_CallbackId id)
{
    struct traced_call call;
    trace_enter(&call, id, "", NULL);
    return trace_exit(&call);
}

CUresult cuProfilerStart(void)
{
    return call_without_parameters(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
}

CUresult cuProfilerStop(void)
{
    return call_without_parameters(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
}
