// The runtime's functions that allocate, free, copy and fill.
#include "../core/memory.h"
#include "calls.h"
#include "cuda/model_kernel.h"

cudaError_t cudaMalloc(void **address, size_t bytes)
{
    return RUNTIME_CALL(cudaMalloc, cuMemAlloc((CUdeviceptr *)address, bytes));
}

cudaError_t cudaMallocPitch(void **address, size_t *pitch, size_t row_bytes, size_t rows)
{
    const unsigned element_bytes = 4;
    return RUNTIME_CALL(cudaMallocPitch,
                        cuMemAllocPitch((CUdeviceptr *)address, pitch, row_bytes, rows, element_bytes));
}

cudaError_t cudaMallocManaged(void **address, size_t bytes, unsigned flags)
{
    return RUNTIME_CALL(cudaMallocManaged, cuMemAllocManaged((CUdeviceptr *)address, bytes, flags));
}

cudaError_t cudaMallocHost(void **address, size_t bytes)
{
    return RUNTIME_CALL(cudaMallocHost, cuMemAllocHost(address, bytes));
}

cudaError_t cudaHostAlloc(void **address, size_t bytes, unsigned flags)
{
    return RUNTIME_CALL(cudaHostAlloc, cuMemHostAlloc(address, bytes, flags));
}

cudaError_t cudaHostRegister(void *address, size_t bytes, unsigned flags)
{
    return RUNTIME_CALL(cudaHostRegister, cuMemHostRegister(address, bytes, flags));
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *address, unsigned flags)
{
    return RUNTIME_CALL(cudaHostGetDevicePointer,
                        cuMemHostGetDevicePointer((CUdeviceptr *)on_device, address, flags));
}

cudaError_t cudaMallocAsync(void **address, size_t bytes, cudaStream_t stream)
{
    return RUNTIME_CALL(cudaMallocAsync,
                        AS_BUILT(cuMemAllocAsync, _ptsz)((CUdeviceptr *)address, bytes, stream));
}

cudaError_t cudaFree(void *address)
{
    return RUNTIME_CALL(cudaFree, cuMemFree((CUdeviceptr)address));
}

cudaError_t cudaFreeHost(void *address)
{
    return RUNTIME_CALL(cudaFreeHost, cuMemFreeHost(address));
}

cudaError_t cudaHostUnregister(void *address)
{
    return RUNTIME_CALL(cudaHostUnregister, cuMemHostUnregister(address));
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t stream)
{
    return RUNTIME_CALL(cudaFreeAsync, AS_BUILT(cuMemFreeAsync, _ptsz)((CUdeviceptr)address, stream));
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes)
{
    return RUNTIME_CALL(cudaMemGetInfo, cuMemGetInfo(free_bytes, all_bytes));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    return RUNTIME_CALL(cudaDeviceGetMemPool, cuDeviceGetMemPool(pool, device));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    return RUNTIME_CALL(cudaDeviceGetDefaultMemPool, cuDeviceGetMemPool(pool, device));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return RUNTIME_CALL(cudaMemPoolSetAttribute,
                        cuMemPoolSetAttribute(pool, (CUmemPool_attribute)attribute, value));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return RUNTIME_CALL(cudaMemPoolGetAttribute,
                        cuMemPoolGetAttribute(pool, (CUmemPool_attribute)attribute, value));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes)
{
    return RUNTIME_CALL(cudaMemPoolTrimTo, cuMemPoolTrimTo(pool, kept_bytes));
}

static CUresult copy_blocking(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return AS_BUILT(cuMemcpyHtoD_v2, _ptds)((CUdeviceptr)to, from, bytes);
    case cudaMemcpyDeviceToHost:
        return AS_BUILT(cuMemcpyDtoH_v2, _ptds)(to, (CUdeviceptr)from, bytes);
    case cudaMemcpyDeviceToDevice:
        return AS_BUILT(cuMemcpyDtoD_v2, _ptds)((CUdeviceptr)to, (CUdeviceptr)from, bytes);
    default:
        return AS_BUILT(cuMemcpy, _ptds)((CUdeviceptr)to, (CUdeviceptr)from, bytes);
    }
}

static CUresult copy_in(CUstream stream, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return AS_BUILT(cuMemcpyHtoDAsync_v2, _ptsz)((CUdeviceptr)to, from, bytes, stream);
    case cudaMemcpyDeviceToHost:
        return AS_BUILT(cuMemcpyDtoHAsync_v2, _ptsz)(to, (CUdeviceptr)from, bytes, stream);
    case cudaMemcpyDeviceToDevice:
        return AS_BUILT(cuMemcpyDtoDAsync_v2, _ptsz)((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
    default:
        return AS_BUILT(cuMemcpyAsync, _ptsz)((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
    }
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return RUNTIME_CALL(cudaMemcpy, copy_blocking(to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return RUNTIME_CALL(cudaMemcpyAsync, copy_in(stream, to, from, bytes, kind));
}

void cudaModelSetVariables(void *start, size_t bytes)
{
    memory_set_variables(start, bytes);
}

// A variable has one address for the host and the device. The driver is asked so that the collector hears of
// it.
static char *address_in(const void *symbol, size_t offset)
{
    CUdeviceptr start;
    size_t bytes;
    return cuModuleGetGlobal(&start, &bytes, NULL, "") == CUDA_SUCCESS ? (char *)symbol + offset : NULL;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return RUNTIME_CALL(cudaMemcpyToSymbol, copy_blocking(address_in(symbol, offset), from, bytes, kind));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return RUNTIME_CALL(cudaMemcpyFromSymbol, copy_blocking(to, address_in(symbol, offset), bytes, kind));
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
    *address = address_in(symbol, 0);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes)
{
    return RUNTIME_CALL(cudaMemset,
                        AS_BUILT(cuMemsetD8_v2, _ptds)((CUdeviceptr)to, (unsigned char)byte, bytes));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream)
{
    return RUNTIME_CALL(cudaMemsetAsync, AS_BUILT(cuMemsetD8Async, _ptsz)(
                                             (CUdeviceptr)to, (unsigned char)byte, bytes, stream));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
    unsigned type;
    unsigned is_managed;
    cuPointerGetAttributes(2, asked, (void *[]){&type, &is_managed}, (CUdeviceptr)pointer);
    *attributes = (struct cudaPointerAttributes){.type = is_managed ? cudaMemoryTypeManaged : type};
    return cudaSuccess;
}
