// Declares the commonest part of the CUDA runtime, so that sources can be read on a machine without the
// toolkit. Code that needs more fails to parse, and is then left alone.
#pragma once
#pragma clang system_header

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define CUADVISE_DEFAULT(value) = value
extern "C" {
#else
#define CUADVISE_DEFAULT(value)
#endif

typedef enum cudaError {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorNotReady = 600,
} cudaError_t;

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault,
};

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;

enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed,
};

enum cudaMemoryType {
    cudaMemoryTypeDevice = 2,
};

struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
};

typedef struct cudaGraphExecUpdateResultInfo_st {
    int result;
} cudaGraphExecUpdateResultInfo;

enum cudaMemPoolAttr {
    cudaMemPoolAttrReleaseThreshold = 4,
};

enum cudaDeviceAttr {
    cudaDevAttrTextureAlignment = 14,
    cudaDevAttrMemoryPoolsSupported = 115,
};

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocMapped 2
#define cudaHostRegisterPortable 1

cudaError_t cudaSetDevice(int);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorString(cudaError_t);
const char *cudaGetErrorName(cudaError_t);
cudaError_t cudaMalloc(void **, size_t);
cudaError_t cudaMallocPitch(void **, size_t *, size_t, size_t);
cudaError_t cudaMallocHost(void **, size_t);
cudaError_t cudaHostAlloc(void **, size_t, unsigned);
cudaError_t cudaMallocManaged(void **, size_t, unsigned CUADVISE_DEFAULT(1));
cudaError_t cudaFree(void *);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaHostRegister(void *, size_t, unsigned);
cudaError_t cudaHostUnregister(void *);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *, int);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, enum cudaMemPoolAttr, void *);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t);
cudaError_t cudaDeviceGetAttribute(int *, enum cudaDeviceAttr, int);
cudaError_t cudaMemGetInfo(size_t *, size_t *);
cudaError_t cudaLaunchHostFunc(cudaStream_t, void (*)(void *), void *);
cudaError_t cudaMallocAsync(void **, size_t, cudaStream_t);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaMemcpy(void *, const void *, size_t, enum cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *, const void *, size_t, enum cudaMemcpyKind,
                            cudaStream_t CUADVISE_DEFAULT(0));
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t CUADVISE_DEFAULT(0));
cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned);
cudaError_t cudaStreamDestroy(cudaStream_t);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaStreamBeginCapture(cudaStream_t, enum cudaStreamCaptureMode);
cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t *);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, unsigned long long CUADVISE_DEFAULT(0));
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t, cudaGraph_t, cudaGraphExecUpdateResultInfo *);
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t);
cudaError_t cudaGraphDestroy(cudaGraph_t);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *, const void *);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned CUADVISE_DEFAULT(0));
cudaError_t cudaEventCreate(cudaEvent_t *);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned);
cudaError_t cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t CUADVISE_DEFAULT(0));
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);

#ifdef __cplusplus
}

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __managed__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline
#define __launch_bounds__(...)

struct int4 {
    int x, y, z, w;
};

struct dim3 {
    unsigned x, y, z;
    __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
};

extern const __device__ dim3 threadIdx, blockIdx, blockDim, gridDim;

// Clang turns <<<…>>> into a call of one of these.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);

template <class Item> cudaError_t cudaMalloc(Item **, size_t);
template <class Item> cudaError_t cudaMallocPitch(Item **, size_t *, size_t, size_t);
template <class Item> cudaError_t cudaMallocHost(Item **, size_t, unsigned = 0);
template <class Item> cudaError_t cudaHostAlloc(Item **, size_t, unsigned);
template <class Item> cudaError_t cudaMallocManaged(Item **, size_t, unsigned = 1);
template <class Item> cudaError_t cudaMallocAsync(Item **, size_t, cudaStream_t);
template <class Symbol> cudaError_t cudaGetSymbolAddress(void **, const Symbol &);
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void *, const Symbol &, size_t, size_t = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class Symbol>
cudaError_t cudaMemcpyToSymbol(const Symbol &, const void *, size_t, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);

extern "C" __device__ int printf(const char *, ...);
__device__ void __syncthreads();
__device__ void __trap();
__device__ long long clock64();
template <class Item, class Step> __device__ Item atomicAdd(Item *, Step);
template <class Left, class Right>
__host__ __device__ auto min(Left left, Right right) -> decltype(left + right);
template <class Left, class Right>
__host__ __device__ auto max(Left left, Right right) -> decltype(left + right);
extern "C" {
__device__ float sqrtf(float), expf(float), logf(float), sinf(float), cosf(float), fabsf(float);
__device__ float fminf(float, float), fmaxf(float, float), powf(float, float);
}
#endif
