// The runtime's functions that allocate, free, copy and fill.
#include "../core/memory.h"
#include "../core/device.h"
#include "calls.h"
#include "cuda/model_kernel.h"

cudaError_t cudaMalloc(void **address, size_t bytes)
{
    return RUNTIME_CALL(cudaMalloc, cuMemAlloc((CUdeviceptr *)address, bytes));
}

cudaError_t cudaMallocPitch(void **address, size_t *pitch, size_t row_bytes, size_t rows)
{
    int step;
    cudaDeviceGetAttribute(&step, cudaDevAttrTextureAlignment, 0);
    *pitch = (row_bytes + (size_t)step - 1) / (size_t)step * (size_t)step;
    return RUNTIME_CALL(cudaMallocPitch, cuMemAlloc((CUdeviceptr *)address, *pitch * rows));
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
    return RUNTIME_CALL(cudaHostAlloc, cuMemAllocHost(address, bytes));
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
    return RUNTIME_CALL(cudaMallocAsync, cuMemAllocAsync((CUdeviceptr *)address, bytes, stream));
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
    return RUNTIME_CALL(cudaFreeAsync, cuMemFreeAsync((CUdeviceptr)address, stream));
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
        return cuMemcpyHtoD((CUdeviceptr)to, from, bytes);
    case cudaMemcpyDeviceToHost:
        return cuMemcpyDtoH(to, (CUdeviceptr)from, bytes);
    case cudaMemcpyDeviceToDevice:
        return cuMemcpyDtoD((CUdeviceptr)to, (CUdeviceptr)from, bytes);
    default:
        return cuMemcpy((CUdeviceptr)to, (CUdeviceptr)from, bytes);
    }
}

static CUresult copy_in(CUstream stream, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return cuMemcpyHtoDAsync((CUdeviceptr)to, from, bytes, stream);
    case cudaMemcpyDeviceToHost:
        return cuMemcpyDtoHAsync(to, (CUdeviceptr)from, bytes, stream);
    case cudaMemcpyDeviceToDevice:
        return cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
    default:
        return cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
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
    return RUNTIME_CALL(cudaMemset, cuMemsetD8((CUdeviceptr)to, (unsigned char)byte, bytes));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream)
{
    return RUNTIME_CALL(cudaMemsetAsync,
                        cuMemsetD8Async((CUdeviceptr)to, (unsigned char)byte, bytes, stream));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    static const enum cudaMemoryType types[] = {
        [MEMORY_DEVICE] = cudaMemoryTypeDevice,        [MEMORY_POOLED] = cudaMemoryTypeDevice,
        [MEMORY_VARIABLES] = cudaMemoryTypeDevice,     [MEMORY_MANAGED] = cudaMemoryTypeManaged,
        [MEMORY_PINNED] = cudaMemoryTypeHost,          [MEMORY_REGISTERED] = cudaMemoryTypeHost,
        [MEMORY_INVALID] = cudaMemoryTypeUnregistered,
    };
    device_lock();
    *attributes = (struct cudaPointerAttributes){.type = types[memory_kind_of(pointer, 1)]};
    device_unlock();
    return cudaSuccess;
}
