// The driver's functions that copy and fill.
#include "../core/transfers.h"
#include "tracing.h"

static CUresult copy_blocking(enum work_kind direction, CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    return transfer_copy(
        (struct copy){(void *)to, (const void *)from, bytes, direction, or_default(NULL), true});
}

static CUresult copy_in(CUstream stream, enum work_kind direction, CUdeviceptr to, CUdeviceptr from,
                        size_t bytes)
{
    return transfer_copy(
        (struct copy){(void *)to, (const void *)from, bytes, direction, or_default(stream), false});
}

static enum work_kind direction_of(CUdeviceptr to, CUdeviceptr from)
{
    return transfer_direction((const void *)to, (const void *)from);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    return DRIVER_CALL(cuMemcpy, copy_blocking(direction_of(to, from), to, from, bytes), to, from, bytes);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes)
{
    return DRIVER_CALL(cuMemcpyHtoD_v2, copy_blocking(WORK_UPLOAD, to, (CUdeviceptr)from, bytes), to, from,
                       bytes);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes)
{
    return DRIVER_CALL(cuMemcpyDtoH_v2, copy_blocking(WORK_DOWNLOAD, (CUdeviceptr)to, from, bytes), to, from,
                       bytes);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    return DRIVER_CALL(cuMemcpyDtoD_v2, copy_blocking(WORK_DEVICE_COPY, to, from, bytes), to, from, bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return DRIVER_CALL(cuMemcpyAsync, copy_in(stream, direction_of(to, from), to, from, bytes), to, from,
                       bytes, stream);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    return DRIVER_CALL(cuMemcpyHtoDAsync_v2, copy_in(stream, WORK_UPLOAD, to, (CUdeviceptr)from, bytes), to,
                       from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return DRIVER_CALL(cuMemcpyDtoHAsync_v2, copy_in(stream, WORK_DOWNLOAD, (CUdeviceptr)to, from, bytes), to,
                       from, bytes, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return DRIVER_CALL(cuMemcpyDtoDAsync_v2, copy_in(stream, WORK_DEVICE_COPY, to, from, bytes), to, from,
                       bytes, stream);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char byte, size_t bytes)
{
    return DRIVER_CALL(cuMemsetD8_v2, transfer_fill((void *)to, byte, bytes, or_default(NULL), true), to,
                       byte, bytes);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream)
{
    return DRIVER_CALL(cuMemsetD8Async, transfer_fill((void *)to, byte, bytes, or_default(stream), false), to,
                       byte, bytes, stream);
}

PER_THREAD_NAME(cuMemcpy, _ptds);
PER_THREAD_NAME(cuMemcpyHtoD_v2, _ptds);
PER_THREAD_NAME(cuMemcpyDtoH_v2, _ptds);
PER_THREAD_NAME(cuMemcpyDtoD_v2, _ptds);
PER_THREAD_NAME(cuMemsetD8_v2, _ptds);
PER_THREAD_NAME(cuMemcpyAsync, _ptsz);
PER_THREAD_NAME(cuMemcpyHtoDAsync_v2, _ptsz);
PER_THREAD_NAME(cuMemcpyDtoHAsync_v2, _ptsz);
PER_THREAD_NAME(cuMemcpyDtoDAsync_v2, _ptsz);
PER_THREAD_NAME(cuMemsetD8Async, _ptsz);
