#include "fixer/fixes/copies.h"

#include "fixer/fixes/memory_queries.h"
#include "fixer/fixes/pageable_copies.h"
#include "fixer/fixes/waits.h"
#include "fixer/fixes/work.h"
#include "fixer/reach/host_memory.h"

struct copy_end {
    uintptr_t address;
    enum memory_side side;
};

static bool is_blocking(const struct driver_call *call)
{
    return call->stream_word == NO_WORD;
}

static struct copy_end end_at(uintptr_t address)
{
    return (struct copy_end){address, memory_side_of(address)};
}

// The driver has read pageable memory when it returns, unless the GPU can do that later.
static unsigned exposure_of(struct copy_end destination, struct copy_end source)
{
    bool is_read_later =
        source.side == SIDE_BOTH || (source.side == SIDE_PAGEABLE && fixed_context.reaches_pageable_memory);
    return destination.side != SIDE_DEVICE || is_read_later ? EXPOSES_MEMORY : EXPOSES_NOTHING;
}

static bool may_be_held_up(const struct driver_call *call, struct copy_end source)
{
    return source.side == SIDE_BOTH && !is_blocking(call) && host_memory_is_hidden() &&
           streams_hold_unawaited_kernel();
}

// `has_ended`: CUDA promises that the copy has when the call returns, and so has the stream's earlier work.
static CUresult forward_copy(const struct driver_call *call, unsigned exposure, bool has_ended)
{
    struct stream *stream = work_begin(stream_of_call(call));
    uint64_t given = stream ? stream->given : 0;
    stream_expect_work(stream, exposure);
    CUresult status = call_forward(call);
    if (stream && has_ended && status == CUDA_SUCCESS)
        stream_note_awaited(stream, given);
    else
        work_end(stream, exposure);
    stream_end_expecting(stream, exposure);
    return status;
}

static bool try_as_pageable(const struct driver_call *call, struct copy_end destination,
                            struct copy_end source)
{
    bool is_upload = destination.side == SIDE_DEVICE && source.side == SIDE_PAGEABLE;
    bool is_download = destination.side == SIDE_PAGEABLE && source.side == SIDE_DEVICE;
    struct transfer transfer = {
        .host = (char *)(is_upload ? source : destination).address,
        .device = (is_upload ? destination : source).address,
        .bytes = call->words[2],
        .stream = stream_of_call(call),
    };
    return (is_upload || is_download) &&
           pageable_copy_try(&(struct pageable_copy){transfer, is_upload, is_blocking(call)});
}

enum direction {
    ANY_DIRECTION,
    TO_DEVICE,
    TO_HOST,
    ON_DEVICE,
};

// A call whose ends do not suit its name is the driver's to refuse. One of no bytes gives its stream no work,
// so nothing may be ordered by it.
static CUresult copy(const struct driver_call *call, enum direction direction)
{
    size_t bytes = call->words[2];
    if (bytes == 0)
        return call_forward(call);
    if (range_overruns_allocation(call->words[0], bytes) || range_overruns_allocation(call->words[1], bytes))
        return CUDA_ERROR_INVALID_VALUE;
    struct copy_end destination = end_at(call->words[0]);
    struct copy_end source = end_at(call->words[1]);
    bool suits = direction == ANY_DIRECTION || (direction == TO_DEVICE && destination.side == SIDE_DEVICE) ||
                 (direction == TO_HOST && source.side == SIDE_DEVICE);
    // Earlier work may still write the source, and then what it will hold is not known. In a capture, it may
    // not exist yet.
    if (host_memory_is_hidden() &&
        (fixes_are_paused() || (source.side == SIDE_BOTH && any_work_is_exposed())))
        host_memory_let_escape();
    bool is_download = source.side == SIDE_DEVICE && destination.side == SIDE_PAGEABLE;
    unsigned exposure =
        exposure_of(destination, source) | (may_be_held_up(call, source) ? EXPOSES_SOURCE : 0);
    CUresult status = suits && try_as_pageable(call, destination, source)
                          ? CUDA_SUCCESS
                          : forward_copy(call, exposure, is_blocking(call) && is_download);
    // Only now is it known that the source has that many bytes.
    if (status == CUDA_SUCCESS && source.side != SIDE_DEVICE &&
        (direction == TO_DEVICE || direction == ANY_DIRECTION || source.side == SIDE_BOTH))
        host_memory_search((const void *)source.address, bytes);
    return status;
}

CUresult handle_upload(const struct driver_call *call)
{
    return copy(call, TO_DEVICE);
}

CUresult handle_download(const struct driver_call *call)
{
    return copy(call, TO_HOST);
}

CUresult handle_device_copy(const struct driver_call *call)
{
    return copy(call, ON_DEVICE);
}

CUresult handle_unified_copy(const struct driver_call *call)
{
    return copy(call, ANY_DIRECTION);
}

static bool is_on_device(CUmemorytype type, CUdeviceptr address)
{
    return type == CU_MEMORYTYPE_ARRAY ||
           (type != CU_MEMORYTYPE_HOST && memory_side_of(address) == SIDE_DEVICE);
}

static CUresult copy_rows(const struct driver_call *call, bool is_to_device, bool is_from_device)
{
    if (!is_from_device)
        host_memory_let_escape();
    return forward_as_work(call, is_to_device && is_from_device ? EXPOSES_NOTHING : EXPOSES_MEMORY);
}

static bool rows_overrun(CUdeviceptr start, size_t pitch_bytes, size_t row_count, size_t row_bytes)
{
    return row_count > 0 && row_bytes > 0 &&
           range_overruns_allocation(start, (row_count - 1) * pitch_bytes + row_bytes);
}

static bool is_linear(CUmemorytype type)
{
    return type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED;
}

CUresult handle_copy_2d(const struct driver_call *call)
{
    const CUDA_MEMCPY2D *rows = call_pointer(call, 0);
    if (!rows || rows->Height == 0 || rows->WidthInBytes == 0)
        return call_forward(call);
    if ((is_linear(rows->dstMemoryType) &&
         rows_overrun(rows->dstDevice + rows->dstY * rows->dstPitch + rows->dstXInBytes, rows->dstPitch,
                      rows->Height, rows->WidthInBytes)) ||
        (is_linear(rows->srcMemoryType) &&
         rows_overrun(rows->srcDevice + rows->srcY * rows->srcPitch + rows->srcXInBytes, rows->srcPitch,
                      rows->Height, rows->WidthInBytes)))
        return CUDA_ERROR_INVALID_VALUE;
    return copy_rows(call, is_on_device(rows->dstMemoryType, rows->dstDevice),
                     is_on_device(rows->srcMemoryType, rows->srcDevice));
}

CUresult handle_copy_3d(const struct driver_call *call)
{
    const CUDA_MEMCPY3D *rows = call_pointer(call, 0);
    if (!rows || rows->Depth == 0 || rows->Height == 0 || rows->WidthInBytes == 0)
        return call_forward(call);
    size_t last_slice = rows->Depth - 1;
    size_t destination_row = (rows->dstZ + last_slice) * rows->dstHeight + rows->dstY;
    size_t source_row = (rows->srcZ + last_slice) * rows->srcHeight + rows->srcY;
    if ((is_linear(rows->dstMemoryType) &&
         rows_overrun(rows->dstDevice, rows->dstPitch, destination_row + rows->Height,
                      rows->dstXInBytes + rows->WidthInBytes)) ||
        (is_linear(rows->srcMemoryType) &&
         rows_overrun(rows->srcDevice, rows->srcPitch, source_row + rows->Height,
                      rows->srcXInBytes + rows->WidthInBytes)))
        return CUDA_ERROR_INVALID_VALUE;
    return copy_rows(call, is_on_device(rows->dstMemoryType, rows->dstDevice),
                     is_on_device(rows->srcMemoryType, rows->srcDevice));
}

static CUresult fill(const struct driver_call *call, size_t pitch_bytes, size_t row_count,
                     size_t row_elements)
{
    CUdeviceptr start = call->words[0];
    if (row_count == 0 || row_elements == 0)
        return call_forward(call);
    if (rows_overrun(start, pitch_bytes, row_count, row_elements * call->element_bytes))
        return CUDA_ERROR_INVALID_VALUE;
    return forward_as_work(call, memory_side_of(start) == SIDE_DEVICE ? EXPOSES_NOTHING : EXPOSES_MEMORY);
}

CUresult handle_fill(const struct driver_call *call)
{
    return fill(call, 0, 1, call->words[2]);
}

CUresult handle_fill_2d(const struct driver_call *call)
{
    return fill(call, call->words[1], call->words[4], call->words[3]);
}

CUresult handle_other_copy(const struct driver_call *call)
{
    return copy_rows(call, false, false);
}
