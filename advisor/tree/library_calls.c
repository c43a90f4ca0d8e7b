#include "advisor/tree/library_calls.h"

#include <string.h>

#include "support/memory.h"
#include "support/path.h"

static const struct library_call by_name[] = {
    {"cudaDeviceSynchronize cudaThreadSynchronize cuCtxSynchronize", CALL_DEVICE_WAIT},
    {"cudaStreamSynchronize cuStreamSynchronize", CALL_STREAM_WAIT, .stream = 1},
    {"cudaEventSynchronize cuEventSynchronize", CALL_EVENT_WAIT},
    {"cudaGetLastError cudaPeekAtLastError", CALL_ERROR_QUERY},

    {"cudaMemcpy", CALL_COPY, 1, 2, .direction = 4},
    {"cudaMemcpy2D", CALL_COPY, 1, 3, .direction = 7},
    {"cudaMemcpyToSymbol cuMemcpyHtoD_v2 cuMemcpyDtoD_v2", CALL_COPY, 1, 2},
    {"cudaMemcpyFromSymbol cuMemcpyDtoH_v2", CALL_COPY, 1, 2, .is_download = true},
    {"cudaMemcpyAsync", CALL_COPY, 1, 2, .direction = 4, .stream = 5, .is_async = true},
    {"cudaMemcpy2DAsync", CALL_COPY, 1, 3, .direction = 7, .stream = 8, .is_async = true},
    {"cudaMemcpyToSymbolAsync cudaMemcpyFromSymbolAsync", CALL_COPY, 1, 2, .stream = 6, .is_async = true},
    {"cuMemcpy[HD]to[HD]Async_v2 cuMemcpyAsync", CALL_COPY, 1, 2, .stream = 4, .is_async = true},
    {"cudaMemset cudaMemset2D cuMemsetD8_v2 cuMemsetD16_v2 cuMemsetD32_v2", CALL_MEMSET, 1, .is_async = true},
    {"cudaMemsetAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async", CALL_MEMSET, 1, .stream = 4,
     .is_async = true},

    {"cudaMalloc cudaMallocHost cudaHostAlloc cudaMallocManaged", CALL_ALLOCATE, 1},
    {"cuMemAlloc_v2 cuMemAllocHost_v2 cuMemHostAlloc cuMemAllocManaged", CALL_ALLOCATE, 1},
    {"cudaFree cudaFreeHost cuMemFree_v2 cuMemFreeHost", CALL_FREE, 1},

    {"cudaStreamCreate", CALL_STREAM_CREATE, 1},
    {"cudaStreamCreateWith* cuStreamCreate*", CALL_STREAM_CREATE, 1, .flags = 2},
    {"cudaEventRecord cuEventRecord", CALL_STREAM_MARK, .stream = 2},
    {"cudaStreamWaitEvent cuStreamWaitEvent", CALL_STREAM_MARK, .stream = 1},
    {"cudaGetError* cuGetError* cudaGetDevice* cudaDeviceGetAttribute cudaOccupancy* cudaFuncSet* "
     "cudaFuncGet* "
     "cudaEventCreate* cudaEventDestroy cudaStreamDestroy cudaCreateChannelDesc* nvtx*",
     CALL_PLAIN},
    {"cudaIpc* cuIpc* cudaGraph* cuGraph* cudaLaunchHostFunc cudaStreamAddCallback nccl*", CALL_UNKNOWN},
    {"cuda[A-Z]* cu[A-Z]* cublas[A-Z]* cublasLt* cufft* curand[A-Z]* cusparse* cusolver* cudnn*",
     CALL_BARRIER},

    {"malloc calloc aligned_alloc valloc memalign", CALL_HEAP_ALLOCATE},
    {"free", CALL_HEAP_FREE, 1},
    {"exit _exit _Exit abort quick_exit __assert_fail terminate", CALL_EXIT},
    {"printf fprintf vprintf vfprintf puts fputs putchar putc fputc fwrite fflush perror", CALL_OUTPUT},
    {"clock clock_gettime gettimeofday time times timespec_get getrusage omp_get_wtime MPI_Wtime *rdtsc*",
     CALL_CLOCK},
    {"fork system popen exec* kill raise signal sigaction longjmp siglongjmp mmap shmat __sync_* __atomic_* "
     "__c11_atomic_*",
     CALL_BARRIER},
};

static const char plain_headers[] =
    "stdio*.h stdlib*.h string*.h math*.h cmath ctype.h errno.h inttypes.h byteswap.h unistd.h fcntl.h "
    "getopt*.h "
    "stat.h time.h malloc.h libgen.h *intrin.h __clang_cuda_* *_functions.h *_functions.hpp *_intrinsics.h* "
    "vector_types.h cuda_fp16.h* cuda_bf16.h* cuComplex.h curand_kernel.h cuda_runtime.h nvcc_builtins.h";

const struct library_call *library_call_of_class(enum call_class class)
{
    static struct library_call rows[CALL_STREAM_MARK + 1];
    rows[class].class = class;
    return &rows[class];
}

static bool mentions_any(const char *usr, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strstr(usr, words[i]))
            return true;
    }
    return false;
}

static enum call_class class_in_standard_library(const char *name, const char *usr)
{
    static const char *const hand_offs[] = {
        "thread", "mutex",        "atomic",  "condition_variable", "future", "promise", "_lock", "lock_",
        "@async", "@S@function>", "barrier", "semaphore",          "latch"};
    bool is_container = starts_with(usr, "c:@N@std@S@vector>") || starts_with(usr, "c:@N@std@S@array>");
    if (mentions_any(usr, hand_offs, COUNT_OF(hand_offs)))
        return CALL_BARRIER;
    if (same_string(name, "now"))
        return CALL_CLOCK;
    if (same_string(name, "operator<<") && strstr(usr, "basic_ostream"))
        return CALL_OUTPUT;
    if (matches_any(
            name,
            "operator[[]] operator[*] operator-> data begin end cbegin cend front back at size empty get"))
        return is_container                                   ? CALL_CONTAINER_ACCESSOR
               : strstr(usr, "stream") || strstr(usr, "map>") ? CALL_PLAIN
                                                              : CALL_ACCESSOR;
    return CALL_PLAIN;
}

const struct library_call *library_call_find(const char *name, const char *usr, const char *header)
{
    bool is_member = strstr(usr, "@S@") && strstr(usr, "@S@") < strstr(usr, "@F@");
    for (size_t i = 0; !is_member && i < COUNT_OF(by_name); i++) {
        if (matches_any(name, by_name[i].names))
            return &by_name[i];
    }
    if (strstr(usr, "@N@std@") == usr + strlen("c:") || starts_with(usr, "c:@N@__gnu_cxx@"))
        return library_call_of_class(class_in_standard_library(name, usr));
    if (matches_any(usr, "c:@N@cooperative_groups@* c:@N@nvcuda@*") ||
        (starts_with(usr, "c:@N@cuda@N@std@") &&
         matches_any(name, "less greater plus minus multiplies equal_to")) ||
        matches_any(path_name(header), plain_headers) || starts_with(name, "__builtin_") ||
        starts_with(name, "__nvvm_") || same_string(name, "__syncthreads"))
        return library_call_of_class(CALL_PLAIN);
    return library_call_of_class(strstr(usr, "@N@thrust@") || strstr(usr, "@N@cub@") ? CALL_BARRIER
                                                                                     : CALL_UNKNOWN);
}
