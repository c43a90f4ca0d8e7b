// The driver's functions that allocate, free and describe memory.
#include "../core/memory.h"
#include "../core/device.h"
#include "../core/settings.h"
#include "tracing.h"

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    return DRIVER_CALL(cuMemAlloc_v2, memory_allocate((void **)address, bytes, MEMORY_DEVICE), address,
                       bytes);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t row_bytes, size_t rows,
                            unsigned element_bytes)
{
    int step;
    cuDeviceGetAttribute(&step, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 0);
    *pitch = (row_bytes + (size_t)step - 1) / (size_t)step * (size_t)step;
    return cuMemAlloc(address, *pitch * rows);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags)
{
    return DRIVER_CALL(cuMemAllocManaged, memory_allocate((void **)address, bytes, MEMORY_MANAGED), address,
                       bytes, flags);
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes)
{
    return DRIVER_CALL(cuMemAllocHost_v2, memory_allocate(address, bytes, MEMORY_PINNED), address, bytes);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags)
{
    return cuMemAllocHost(address, bytes);
}

CUresult cuMemHostRegister_v2(void *address, size_t bytes, unsigned flags)
{
    return DRIVER_CALL(cuMemHostRegister_v2, memory_register(address, bytes), address, bytes, flags);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream)
{
    return DRIVER_CALL(cuMemAllocAsync, memory_allocate_in_order((void **)address, bytes, or_default(stream)),
                       address, bytes, stream);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    return DRIVER_CALL(cuMemFree_v2, memory_free((void *)address), address);
}

CUresult cuMemFreeHost(void *address)
{
    return DRIVER_CALL(cuMemFreeHost, memory_free_pinned(address), address);
}

CUresult cuMemHostUnregister(void *address)
{
    return DRIVER_CALL(cuMemHostUnregister, memory_unregister(address), address);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    return DRIVER_CALL(cuMemFreeAsync, memory_free_in_order((void *)address, or_default(stream)), address,
                       stream);
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *all_bytes)
{
    device_lock();
    *free_bytes = memory_free_bytes();
    *all_bytes = settings()->memory_bytes;
    device_unlock();
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *on_device, void *address, unsigned flags)
{
    *on_device = (CUdeviceptr)address;
    return CUDA_SUCCESS;
}

static enum memory_kind kind_at(CUdeviceptr address)
{
    device_lock();
    enum memory_kind kind = memory_kind_of((const void *)address, 1);
    device_unlock();
    return kind;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    enum memory_kind kind = kind_at(address);
    if (kind == MEMORY_PAGEABLE || kind == MEMORY_INVALID)
        return CUDA_ERROR_INVALID_VALUE;
    if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        return cuCtxGetDevice(value);
    if (attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        return CUDA_ERROR_INVALID_VALUE;
    *(CUmemorytype *)value = kind >= MEMORY_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    for (unsigned i = 0; i < count; i++) {
        *(unsigned *)values[i] =
            attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED && kind_at(address) == MEMORY_MANAGED;
        cuPointerGetAttribute(values[i], attributes[i], address);
    }
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *start, size_t *bytes, CUdeviceptr address)
{
    device_lock();
    CUresult status = memory_get_range((const void *)address, start, bytes);
    device_unlock();
    return status;
}

// The pool's memory cannot be shared in this way.
CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address)
{
    return DRIVER_CALL(cuIpcGetMemHandle,
                       kind_at(address) == MEMORY_DEVICE ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE, handle,
                       address);
}

// All variables count as one.
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name)
{
    memory_get_variables((void **)address, bytes);
    return DRIVER_CALL(cuModuleGetGlobal_v2, *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND, address, bytes,
                       module, name);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device)
{
    *pool = (CUmemoryPool)&device_pool_threshold;
    return settings()->has_pools ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

static bool is_threshold(CUmemoryPool pool, CUmemPool_attribute attribute)
{
    return pool == (CUmemoryPool)&device_pool_threshold && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    if (!is_threshold(pool, attribute))
        return CUDA_ERROR_INVALID_VALUE;
    device_pool_threshold = *(const cuuint64_t *)value;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    if (!is_threshold(pool, attribute))
        return CUDA_ERROR_INVALID_VALUE;
    *(cuuint64_t *)value = device_pool_threshold;
    return CUDA_SUCCESS;
}

// The pool holds on to nothing.
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes)
{
    (void)kept_bytes;
    return pool == (CUmemoryPool)&device_pool_threshold ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

PER_THREAD_NAME(cuMemAllocAsync, _ptsz);
PER_THREAD_NAME(cuMemFreeAsync, _ptsz);
