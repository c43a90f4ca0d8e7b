#include "fixer/fixes/pageable_copies.h"

#include "fixer/base/sites.h"
#include "fixer/fixes/copiers.h"
#include "fixer/fixes/waits.h"
#include "fixer/reach/host_memory.h"

// All of the allocation that holds the device's end. Its size is 0 if the copy does not lie inside one.
static struct transfer allocation_of(struct transfer transfer)
{
    struct transfer whole = {.stream = transfer.stream};
    if (driver.cuMemGetAddressRange_v2(&whole.device, &whole.bytes, transfer.device) != CUDA_SUCCESS ||
        transfer.bytes > whole.bytes - (transfer.device - whole.device))
        whole.bytes = 0;
    return whole;
}

static struct transfer with_neighbours(struct transfer transfer, struct transfer whole)
{
    size_t before = transfer.device - whole.device;
    size_t after = whole.bytes - before - transfer.bytes;
    before = before < MIRRORED_NEIGHBOURS_BYTES ? before : MIRRORED_NEIGHBOURS_BYTES;
    after = after < MIRRORED_NEIGHBOURS_BYTES ? after : MIRRORED_NEIGHBOURS_BYTES;
    return (struct transfer){NULL, transfer.device - before, before + transfer.bytes + after,
                             transfer.stream};
}

static bool download_with_neighbours(struct transfer transfer, struct transfer whole)
{
    struct transfer wider = with_neighbours(transfer, whole);
    if (!staging_prepare(wider.bytes) || staging_download(wider) != CUDA_SUCCESS)
        return false;
    staging_read(transfer);
    return true;
}

// An upload reads its source before earlier work has ended, and an asynchronous one may not wait for that.
static bool may_upload(const struct pageable_copy *copy)
{
    if (copy->is_blocking && !any_work_is_exposed())
        return true;
    if (copy->is_blocking)
        return driver.cuStreamSynchronize(copy->transfer.stream) == CUDA_SUCCESS;
    return streams_are_idle();
}

static bool move(const struct pageable_copy *copy, bool will_mirror)
{
    struct transfer transfer = copy->transfer;
    bool is_small = transfer.bytes < LEAST_STAGED_BYTES;
    if (is_small && (copy->is_upload || !will_mirror))
        return false;
    struct transfer whole = allocation_of(transfer);
    if (whole.bytes == 0)
        return false;
    if (is_small)
        return download_with_neighbours(transfer, whole);
    // Another thread's work must not get between the parts of a copy.
    transfer.is_one_piece = streams_have_several_threads();
    if ((transfer.is_one_piece && transfer.bytes > MOST_STAGED_BYTES) || !copiers_are_available() ||
        !staging_prepare(transfer.bytes))
        return false;
    if (copy->is_upload)
        return may_upload(copy) && staging_upload(transfer) == CUDA_SUCCESS;
    return staging_download(transfer) == CUDA_SUCCESS;
}

// The buffer mirrors the device only if no work that could change the bytes runs beside the copy.
static bool stage(const struct pageable_copy *copy)
{
    struct stream *stream = work_begin(copy->transfer.stream);
    if (stream && copy->is_upload)
        streams_note_change();
    uint64_t epoch = streams_epoch();
    uint64_t given = stream ? stream->given : 0;
    bool will_mirror = stream && debts_cover_all_but(stream);
    if (!move(copy, will_mirror))
        return false;
    if (stream)
        stream_note_awaited(stream, given);
    if (will_mirror)
        staging_mirror_until_after(epoch);
    return true;
}

static bool avoid(const struct pageable_copy *copy)
{
    if (streams_problem() || streams_expect_work() || streams_hold_output())
        return false;
    if (copy->is_upload)
        return mirror_equals(copy->transfer, streams_epoch());
    return mirror_read(copy->transfer, streams_epoch());
}

// So that our calls do not spoil a capture that another thread begins meanwhile.
static void exchange_capture_mode(CUstreamCaptureMode *mode)
{
    if (driver.cuThreadExchangeStreamCaptureMode)
        driver.cuThreadExchangeStreamCaptureMode(mode);
}

// Our waits show what kernels have printed, as only a blocking copy does.
bool pageable_copy_try(const struct pageable_copy *copy)
{
    struct site *site = site_for(FIX_COPIES);
    if (!site || !copy->transfer.host || copy->transfer.bytes == 0 ||
        host_memory_overlaps((uintptr_t)copy->transfer.host, copy->transfer.bytes) ||
        (!copy->is_blocking && (streams_problem() || streams_hold_output())) || !staging_take())
        return false;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    exchange_capture_mode(&mode);
    bool is_avoided = avoid(copy);
    bool is_made = is_avoided || stage(copy);
    exchange_capture_mode(&mode);
    staging_give_back();
    if (is_made)
        site_count_deed(site, is_avoided ? DEED_AVOIDED_COPY : DEED_STAGED);
    return is_made;
}
