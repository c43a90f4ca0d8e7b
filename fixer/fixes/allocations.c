#include "fixer/fixes/allocations.h"

#include <string.h>
#include <unistd.h>

#include "fixer/base/own_calls.h"
#include "fixer/base/sites.h"
#include "fixer/fixes/blocks.h"
#include "fixer/fixes/waits.h"
#include "fixer/fixes/work.h"
#include "fixer/reach/host_memory.h"

static atomic_bool has_used_pools;

static bool is_on_host(enum block_kind kind)
{
    return kind == BLOCK_PINNED || kind == BLOCK_MANAGED;
}

static void release(struct block *block)
{
    debts_pay();
    if (block->kind == BLOCK_PINNED)
        driver.cuMemFreeHost((void *)block->address);
    else
        driver.cuMemFree_v2(block->address);
    block_put_back(block, BLOCK_EMPTY);
}

// It waits for the device.
static void kept_memory_release(void)
{
    for (struct block *block; (block = blocks_take_oldest_kept());)
        release(block);
}

static bool is_idle(void)
{
    return !streams_hold_output() && debts_cover_all_but(NULL);
}

void kept_memory_release_if_idle(void)
{
    own_calls_begin();
    if (blocks_kept_bytes() > 0 && !fixes_are_paused() && is_idle())
        kept_memory_release();
    own_calls_end();
}

void kept_memory_release_at(uintptr_t address)
{
    const struct block *found = blocks_kept_bytes() > 0 && !fixes_are_paused() ? blocks_find(address) : NULL;
    struct block *block = found ? blocks_take_at(found->address, BLOCK_KEPT) : NULL;
    if (block)
        release(block);
}

static size_t bytes_asked_for(const struct driver_call *call, enum demand demand)
{
    size_t bytes = call->words[1];
    if (demand == DEMAND_ROWS && __builtin_mul_overflow(call->words[2], call->words[3], &bytes))
        return SIZE_MAX;
    return bytes;
}

// What a pool holds does not count as free, though the driver could use it.
static bool is_release_worthwhile(size_t bytes, enum demand demand)
{
    const size_t most_pool_excess_bytes = 256 << 20; // that it takes of the device beyond a request
    size_t free_bytes;
    size_t all_bytes;
    if (demand == DEMAND_UNKNOWN || driver.cuMemGetInfo_v2(&free_bytes, &all_bytes) != CUDA_SUCCESS)
        return true;
    if (demand == DEMAND_HOST)
        return bytes <= all_bytes + (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    if (bytes > all_bytes)
        return false;
    bool has_room = demand == DEMAND_POOL && bytes + most_pool_excess_bytes < free_bytes;
    bool would_have_room = has_used_pools || bytes <= free_bytes + blocks_most_releasable_bytes();
    return (!has_room && would_have_room) || is_idle();
}

// Where a release would wait for the program's work, that work may be waiting for the program. A pool gives
// back only what it has seen a wait for. Without a release, another thread may have freed memory meanwhile.
bool room_make(const struct driver_call *call, enum demand demand)
{
    own_calls_begin();
    bool may_succeed = !fixes_are_paused() && (debts_exist() || blocks_kept_bytes() > 0);
    if (may_succeed) {
        debts_pay();
        if (is_release_worthwhile(bytes_asked_for(call, demand), demand))
            kept_memory_release();
    }
    own_calls_end();
    return may_succeed;
}

// The driver hands out zeros, though it does not promise to. Device memory was cleared as it was freed.
static void reuse(const struct driver_call *call, struct block *block, const struct block_request *request)
{
    block->bytes = request->kind == BLOCK_PITCHED ? block->pitch_bytes * request->rows : request->bytes;
    if (is_on_host(request->kind))
        memset((void *)block->address, 0, block->bytes);
    *(uintptr_t *)call_pointer(call, 0) = block->address;
    if (request->kind == BLOCK_PITCHED)
        *(size_t *)call_pointer(call, 1) = block->pitch_bytes;
}

static void describe(struct block *block, const struct driver_call *call, const struct block_request *request)
{
    block->kind = request->kind;
    block->flags = request->flags;
    block->address = *(uintptr_t *)call_pointer(call, 0);
    block->pitch_bytes = request->kind == BLOCK_PITCHED ? *(size_t *)call_pointer(call, 1) : 0;
    block->bytes = request->kind == BLOCK_PITCHED ? block->pitch_bytes * request->rows : request->bytes;
    block->capacity_bytes = block->bytes;
}

// After a fault the driver refuses to allocate, and any call may have told the program of one.
static CUresult allocate_at(struct site *site, const struct driver_call *call,
                            const struct block_request *request)
{
    struct block *block = streams_hold_untried_work() ? NULL : blocks_take_fitting(request);
    if (block) {
        reuse(call, block, request);
        site_count_deed(site, DEED_REUSED);
    } else {
        CUresult status = call_forward(call);
        block = status == CUDA_SUCCESS ? blocks_take_empty() : NULL;
        if (!block)
            return status;
        describe(block, call, request);
    }
    block->site = site;
    block->is_spoilt = false;
    block_put_back(block, BLOCK_LIVE);
    return CUDA_SUCCESS;
}

// The host clears managed memory, and for more than a few pages their moves cost more than an allocation.
static bool may_be_kept(const struct driver_call *call, const struct block_request *request)
{
    if (request->kind == BLOCK_MANAGED &&
        (request->bytes > LARGEST_KEPT_MANAGED_BYTES || !fixed_context.shares_managed_memory))
        return false;
    if (request->kind == BLOCK_PITCHED && !call_pointer(call, 1))
        return false;
    return call_pointer(call, 0) && request->bytes + request->rows > 0;
}

static CUresult allocate(const struct driver_call *call, struct block_request request)
{
    struct site *site = may_be_kept(call, &request) ? site_for(FIX_ALLOCATIONS) : NULL;
    CUresult status = site ? allocate_at(site, call, &request) : call_forward(call);
    if (status == CUDA_SUCCESS && is_on_host(request.kind))
        host_memory_add(*(uintptr_t *)call_pointer(call, 0), request.bytes);
    return status;
}

CUresult handle_device_allocation(const struct driver_call *call)
{
    return allocate(call, (struct block_request){BLOCK_DEVICE, .bytes = call->words[1]});
}

CUresult handle_pitched_allocation(const struct driver_call *call)
{
    uint64_t row_bytes = call->words[2];
    uint64_t element_bytes = call_unsigned(call, 4);
    if (row_bytes > UINT32_MAX)
        return call_forward(call);
    return allocate(call,
                    (struct block_request){BLOCK_PITCHED, row_bytes << 32 | element_bytes, call->words[3]});
}

CUresult handle_pinned_allocation(const struct driver_call *call)
{
    return allocate(call, (struct block_request){BLOCK_PINNED, .bytes = call->words[1]});
}

CUresult handle_pinned_allocation_with_flags(const struct driver_call *call)
{
    return allocate(call,
                    (struct block_request){BLOCK_PINNED, call_unsigned(call, 2), .bytes = call->words[1]});
}

// On some devices the host may not touch managed memory while any kernel runs.
CUresult handle_managed_allocation(const struct driver_call *call)
{
    if (!fixed_context.shares_managed_memory)
        debts_pay();
    CUresult status = allocate(
        call, (struct block_request){BLOCK_MANAGED, call_unsigned(call, 2), .bytes = call->words[1]});
    if (!fixed_context.shares_managed_memory)
        host_memory_let_escape();
    return status;
}

// The stream after whose work a free may come: all other work is done or owed. NULL if there is none.
static struct stream *last_working_stream(void)
{
    struct stream *last = NULL;
    each_stream (stream) {
        if (stream_is_usable(stream) && (!last || stream->given > stream->done))
            last = stream;
        if (last == stream && stream->given > stream->done && stream->given > stream->owed)
            break;
    }
    return last && debts_cover_all_but(last) ? last : NULL;
}

static CUresult clear_in(CUstream handle, const struct block *block)
{
    struct stream *stream = work_begin(handle);
    CUresult status = driver.cuMemsetD8Async(block->address, 0, block->capacity_bytes, handle);
    work_end(stream, EXPOSES_NOTHING);
    return status;
}

static CUresult clear_after(struct stream *last, const struct block *block)
{
    CUstream handle = last ? stream_borrow(last) : NULL;
    if (!handle) {
        CUresult status = wait_for_device_at(block->site);
        return status == CUDA_SUCCESS ? clear_in(CU_STREAM_LEGACY, block) : status;
    }
    CUresult status = clear_in(handle, block);
    stream_give_back(last);
    return status;
}

// Afterwards all work that could use the block is done or owed, so any stream may have it next.
static CUresult retire(const struct block *block)
{
    if (is_on_host(block->kind))
        return wait_for_device_at(block->site);
    CUresult status = clear_after(last_working_stream(), block);
    return status == CUDA_SUCCESS ? wait_for_device_at(block->site) : status;
}

static void make_room_for(size_t bytes)
{
    struct block *oldest;
    while ((blocks_are_crowded() || blocks_kept_bytes() + bytes > plan.most_kept_bytes) &&
           (oldest = blocks_take_oldest_kept()))
        release(oldest);
}

static bool keep(struct block *block)
{
    make_room_for(block->capacity_bytes);
    if (retire(block) != CUDA_SUCCESS)
        return false;
    host_memory_remove(block->address);
    block_put_back(block, BLOCK_KEPT);
    return true;
}

static CUresult forward_free(const struct driver_call *call)
{
    uintptr_t address = call->words[0];
    if (address)
        debts_pay();
    CUresult status = call_forward(call);
    if (status == CUDA_SUCCESS)
        host_memory_remove(address);
    return status;
}

static CUresult free_block(const struct driver_call *call, struct block *block)
{
    block_put_back(block, BLOCK_EMPTY);
    return forward_free(call);
}

static CUresult free_or_keep(const struct driver_call *call, bool is_for_pinned)
{
    kept_memory_release_at(call->words[0]);
    streams_note_change();
    struct block *block = blocks_take_at(call->words[0], BLOCK_LIVE);
    if (!block)
        return forward_free(call);
    own_calls_begin();
    if (!fix_is_on(FIX_ALLOCATIONS) || (block->kind == BLOCK_PINNED) != is_for_pinned || block->is_spoilt ||
        block->capacity_bytes > plan.most_kept_bytes) {
        own_calls_end();
        return free_block(call, block);
    }
    CUresult status = keep(block) ? CUDA_SUCCESS : free_block(call, block);
    own_calls_end();
    return status;
}

CUresult handle_device_free(const struct driver_call *call)
{
    return free_or_keep(call, false);
}

CUresult handle_pinned_free(const struct driver_call *call)
{
    return free_or_keep(call, true);
}

// A pool may lie in the host's memory.
CUresult handle_ordered_allocation(const struct driver_call *call)
{
    if (!has_used_pools)
        has_used_pools = true;
    struct stream *stream = work_begin(stream_of_call(call));
    CUresult status = call_forward(call);
    work_end(stream, EXPOSES_NOTHING);
    uintptr_t address = status == CUDA_SUCCESS ? *(CUdeviceptr *)call_pointer(call, 0) : 0;
    if (address && memory_side_of(address) == SIDE_BOTH)
        host_memory_lose_track();
    return status;
}

CUresult handle_ordered_free(const struct driver_call *call)
{
    kept_memory_release_at(call->words[0]);
    struct block *block = blocks_take_at(call->words[0], BLOCK_LIVE);
    if (block)
        block_put_back(block, BLOCK_EMPTY);
    return handle_plain_work(call);
}

// The device may have been given the address before.
CUresult handle_registration(const struct driver_call *call)
{
    debts_pay();
    kept_memory_release_at(call->words[0]);
    CUresult status = call_forward(call);
    if (status == CUDA_SUCCESS) {
        host_memory_add(call->words[0], call->words[1]);
        host_memory_let_escape();
    }
    return status;
}

CUresult handle_unregistration(const struct driver_call *call)
{
    return forward_free(call);
}
