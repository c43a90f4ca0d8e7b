// The names that the toolkit's headers use under `--default-stream per-thread`.
#include "calls.h"
#include "cuda/model_kernel.h"

#define PER_THREAD(function, suffix, parameters, ...) \
    cudaError_t function##suffix parameters;          \
    cudaError_t function##suffix parameters           \
    {                                                 \
        has_per_thread_default = true;                \
        cudaError_t status = function(__VA_ARGS__);   \
        has_per_thread_default = false;               \
        return status;                                \
    }

// clang-format off
PER_THREAD(cudaMemcpy, _ptds, (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind),
           to, from, bytes, kind)
PER_THREAD(cudaMemcpyAsync, _ptsz,
           (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream),
           to, from, bytes, kind, stream)
PER_THREAD(cudaMemcpyToSymbol, _ptds,
           (const void *symbol, const void *from, size_t bytes, size_t offset, enum cudaMemcpyKind kind),
           symbol, from, bytes, offset, kind)
PER_THREAD(cudaMemcpyFromSymbol, _ptds,
           (void *to, const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind),
           to, symbol, bytes, offset, kind)
PER_THREAD(cudaMemset, _ptds, (void *to, int byte, size_t bytes), to, byte, bytes)
PER_THREAD(cudaMemsetAsync, _ptsz, (void *to, int byte, size_t bytes, cudaStream_t stream),
           to, byte, bytes, stream)
PER_THREAD(cudaMallocAsync, _ptsz, (void **address, size_t bytes, cudaStream_t stream),
           address, bytes, stream)
PER_THREAD(cudaFreeAsync, _ptsz, (void *address, cudaStream_t stream), address, stream)
PER_THREAD(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), stream)
PER_THREAD(cudaStreamQuery, _ptsz, (cudaStream_t stream), stream)
PER_THREAD(cudaStreamIsCapturing, _ptsz, (cudaStream_t stream, enum cudaStreamCaptureStatus *capture),
           stream, capture)
PER_THREAD(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, enum cudaStreamCaptureMode mode), stream, mode)
PER_THREAD(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, cudaGraph_t *graph), stream, graph)
PER_THREAD(cudaGraphLaunch, _ptsz, (cudaGraphExec_t instance, cudaStream_t stream), instance, stream)
PER_THREAD(cudaStreamWaitEvent, _ptsz, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
           stream, event, flags)
PER_THREAD(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream), event, stream)
PER_THREAD(cudaLaunchHostFunc, _ptsz, (cudaStream_t stream, cudaHostFn_t function, void *argument),
           stream, function, argument)
// clang-format on

void cudaModelLaunch_ptsz(const struct cudaModelKernel *kernel, dim3 grid, dim3 block, size_t shared_bytes,
                          cudaStream_t stream, void **arguments)
{
    has_per_thread_default = true;
    cudaModelLaunch(kernel, grid, block, shared_bytes, stream, arguments);
    has_per_thread_default = false;
}
