#include "transfers.h"

#include <string.h>

#include "clock.h"
#include "memory.h"
#include "reads.h"
#include "streams.h"

struct queued_copy {
    void *destination;
    const void *source; // NULL if the bytes are staged
    unsigned char staged[];
};

struct queued_fill {
    void *destination;
    unsigned char byte;
};

static void run_copy(struct work *work)
{
    const struct queued_copy *copy = (const struct queued_copy *)work->details;
    memmove(copy->destination, copy->source ? copy->source : copy->staged, work->moved_bytes);
}

static bool is_on_host(const void *address)
{
    enum memory_kind kind = memory_kind_of(address, 1);
    return kind == MEMORY_PAGEABLE || kind == MEMORY_PINNED || kind == MEMORY_REGISTERED;
}

enum work_kind transfer_direction(const void *destination, const void *source)
{
    if (is_on_host(destination))
        return WORK_DOWNLOAD;
    return is_on_host(source) ? WORK_UPLOAD : WORK_DEVICE_COPY;
}

static CUresult add_copy(const struct copy *copy, bool is_staged, uint64_t byte_ns)
{
    size_t detail_bytes = sizeof(struct queued_copy) + (is_staged ? copy->bytes : 0);
    struct work *work = work_new(copy->direction, run_copy, detail_bytes);
    struct queued_copy *queued = (struct queued_copy *)work->details;
    queued->destination = copy->destination;
    if (is_staged)
        memcpy(queued->staged, copy->source, copy->bytes);
    else
        queued->source = copy->source;
    work->moved_bytes = copy->bytes;
    work->duration_ns = LEAST_COPY_NS + copy->bytes * byte_ns;
    return stream_add(copy->stream, work);
}

static CUresult stage_upload(const struct copy *copy)
{
    CUresult status = copy->is_blocking ? stream_wait(copy->stream) : CUDA_SUCCESS;
    if (status == CUDA_SUCCESS)
        status = add_copy(copy, true, PAGEABLE_BYTE_NS);
    clock_spend(copy->bytes * PAGEABLE_BYTE_NS + (copy->is_blocking ? LEAST_COPY_NS : 0));
    return status;
}

CUresult transfer_copy(struct copy copy)
{
    if (copy.bytes == 0)
        return CUDA_SUCCESS;
    enum memory_kind to = memory_kind_of(copy.destination, copy.bytes);
    enum memory_kind from = memory_kind_of(copy.source, copy.bytes);
    if (to == MEMORY_INVALID || from == MEMORY_INVALID)
        return CUDA_ERROR_INVALID_VALUE;
    if (copy.direction == WORK_DOWNLOAD)
        reads_watch(copy.destination, copy.bytes);
    if (from == MEMORY_PAGEABLE && copy.direction == WORK_UPLOAD)
        return stage_upload(&copy);
    bool is_pageable = to == MEMORY_PAGEABLE || from == MEMORY_PAGEABLE;
    bool waits = is_pageable || (copy.is_blocking && copy.direction != WORK_DEVICE_COPY);
    CUresult status = add_copy(&copy, false, is_pageable ? PAGEABLE_BYTE_NS : PINNED_BYTE_NS);
    return status == CUDA_SUCCESS && waits ? stream_wait(copy.stream) : status;
}

static void run_fill(struct work *work)
{
    const struct queued_fill *fill = (const struct queued_fill *)work->details;
    memset(fill->destination, fill->byte, work->moved_bytes);
}

CUresult transfer_fill(void *destination, unsigned char byte, size_t bytes, CUstream stream, bool is_blocking)
{
    if (bytes == 0)
        return CUDA_SUCCESS;
    enum memory_kind kind = memory_kind_of(destination, bytes);
    if (kind == MEMORY_INVALID || kind == MEMORY_PAGEABLE)
        return CUDA_ERROR_INVALID_VALUE;
    struct work *work = work_new(WORK_FILL, run_fill, sizeof(struct queued_fill));
    *(struct queued_fill *)work->details = (struct queued_fill){destination, byte};
    work->moved_bytes = bytes;
    work->duration_ns = LEAST_COPY_NS;
    CUresult status = stream_add(stream, work);
    bool waits = is_blocking && (kind == MEMORY_MANAGED || is_on_host(destination));
    return status == CUDA_SUCCESS && waits ? stream_wait(stream) : status;
}
