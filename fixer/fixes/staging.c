#include "fixer/fixes/staging.h"

#include <string.h>

#include "fixer/fixes/copiers.h"
#include "inject/spin_lock.h"
#include "run_protocol.h"

enum {
    LEAST_BUFFER_BYTES = 64 << 10,
};

static struct spin_lock turn;

static struct {
    char *buffer;
    size_t buffer_bytes;
    CUevent events[MOST_PIECES];

    CUdeviceptr held_start;
    size_t held_bytes;
    bool is_mirror;
    uint64_t mirrored_epoch;
} staging;

bool staging_take(void)
{
    return spin_try_lock(&turn);
}

void staging_give_back(void)
{
    spin_unlock(&turn);
}

// A smaller buffer is left as it is, since freeing it would wait for the whole device. Each is at most half
// the next.
bool staging_prepare(size_t bytes)
{
    size_t wanted = LEAST_BUFFER_BYTES;
    while (wanted < bytes && wanted < MOST_STAGED_BYTES)
        wanted *= 2;
    for (size_t i = 0; i < MOST_PIECES; i++) {
        if (!staging.events[i] &&
            driver.cuEventCreate(&staging.events[i], CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
            return false;
    }
    void *larger;
    if (wanted <= staging.buffer_bytes)
        return true;
    if (driver.cuMemHostAlloc(&larger, wanted, 0) != CUDA_SUCCESS)
        return false;
    staging.buffer = larger;
    staging.buffer_bytes = wanted;
    staging.is_mirror = false;
    return true;
}

static size_t bytes_from(size_t offset, size_t most_bytes, size_t all_bytes)
{
    return all_bytes - offset < most_bytes ? all_bytes - offset : most_bytes;
}

static void run_job(struct copy_job job)
{
    copiers_begin(job);
    copiers_offer(MOST_PIECES - 1);
    for (size_t piece = 0; piece < MOST_PIECES; piece++)
        copiers_finish(piece);
}

// An event, since a wait for the stream could take in another thread's later work.
static CUresult await(CUstream stream)
{
    CUresult status = driver.cuEventRecord(staging.events[0], stream);
    return status == CUDA_SUCCESS ? driver.cuEventSynchronize(staging.events[0]) : status;
}

static CUresult upload_once(struct transfer transfer)
{
    CUresult status = CUDA_SUCCESS;
    size_t piece_bytes = copiers_begin(
        (struct copy_job){staging.buffer, transfer.host, transfer.bytes, transfer.is_one_piece});
    copiers_offer(MOST_PIECES - 1);
    for (size_t offset = 0; offset < transfer.bytes; offset += piece_bytes) {
        copiers_finish(offset / piece_bytes);
        if (status == CUDA_SUCCESS)
            status =
                driver.cuMemcpyHtoDAsync_v2(transfer.device + offset, staging.buffer + offset,
                                            bytes_from(offset, piece_bytes, transfer.bytes), transfer.stream);
    }
    CUresult awaited = await(transfer.stream);
    return status == CUDA_SUCCESS ? awaited : status;
}

static CUresult download_in_pieces(struct transfer transfer)
{
    CUresult status = CUDA_SUCCESS;
    size_t piece_bytes =
        copiers_begin((struct copy_job){transfer.host, staging.buffer, transfer.bytes, transfer.is_one_piece,
                                        .writes_programs_memory = true});
    size_t count = 0;
    for (size_t offset = 0; status == CUDA_SUCCESS && offset < transfer.bytes; offset += piece_bytes) {
        status =
            driver.cuMemcpyDtoHAsync_v2(staging.buffer + offset, transfer.device + offset,
                                        bytes_from(offset, piece_bytes, transfer.bytes), transfer.stream);
        if (status == CUDA_SUCCESS)
            status = driver.cuEventRecord(staging.events[count++], transfer.stream);
    }
    size_t arrived = 0;
    while (status == CUDA_SUCCESS && arrived < count &&
           (status = driver.cuEventSynchronize(staging.events[arrived])) == CUDA_SUCCESS)
        copiers_offer(arrived++);
    for (size_t piece = 0; piece < arrived; piece++)
        copiers_finish(piece);
    return status;
}

static CUresult download_once(struct transfer transfer)
{
    if (transfer.host)
        return download_in_pieces(transfer);
    CUresult status =
        driver.cuMemcpyDtoHAsync_v2(staging.buffer, transfer.device, transfer.bytes, transfer.stream);
    return status == CUDA_SUCCESS ? await(transfer.stream) : status;
}

static CUresult move_in_turns(struct transfer transfer, CUresult (*move_once)(struct transfer))
{
    CUresult status = CUDA_SUCCESS;
    staging.is_mirror = false;
    for (size_t offset = 0; status == CUDA_SUCCESS && offset < transfer.bytes;
         offset += staging.buffer_bytes) {
        staging.held_start = transfer.device + offset;
        staging.held_bytes = bytes_from(offset, staging.buffer_bytes, transfer.bytes);
        status =
            move_once((struct transfer){transfer.host ? transfer.host + offset : NULL, staging.held_start,
                                        staging.held_bytes, transfer.stream, transfer.is_one_piece});
    }
    return status;
}

CUresult staging_upload(struct transfer transfer)
{
    return move_in_turns(transfer, upload_once);
}

CUresult staging_download(struct transfer transfer)
{
    return move_in_turns(transfer, download_once);
}

void staging_mirror_until_after(uint64_t epoch)
{
    staging.is_mirror = true;
    staging.mirrored_epoch = epoch;
}

static char *held_bytes_of(struct transfer transfer)
{
    return staging.buffer + (transfer.device - staging.held_start);
}

static bool is_mirrored(struct transfer transfer, uint64_t epoch)
{
    return staging.is_mirror && staging.mirrored_epoch == epoch && transfer.bytes <= staging.held_bytes &&
           transfer.device - staging.held_start <= staging.held_bytes - transfer.bytes;
}

void staging_read(struct transfer transfer)
{
    if (transfer.bytes < LEAST_STAGED_BYTES)
        memcpy(transfer.host, held_bytes_of(transfer), transfer.bytes);
    else
        run_job((struct copy_job){transfer.host, held_bytes_of(transfer), transfer.bytes,
                                  .writes_programs_memory = true});
}

bool mirror_read(struct transfer transfer, uint64_t epoch)
{
    if (!is_mirrored(transfer, epoch))
        return false;
    staging_read(transfer);
    return true;
}

bool mirror_equals(struct transfer transfer, uint64_t epoch)
{
    if (!is_mirrored(transfer, epoch))
        return false;
    if (transfer.bytes < LEAST_STAGED_BYTES)
        return memcmp(held_bytes_of(transfer), transfer.host, transfer.bytes) == 0;
    run_job((struct copy_job){held_bytes_of(transfer), transfer.host, transfer.bytes, .only_compares = true});
    return !copiers_found_difference();
}

void staging_forget(void)
{
    memset(&staging, 0, sizeof staging);
}
