#include "fixer/fixes/blocks.h"

enum {
    MOST_BLOCKS = 512,
    MOST_KEPT_BLOCKS = 256,
    GRANULE_BYTES = 2 << 20, // in which the driver takes the device's memory
};

static struct block blocks[MOST_BLOCKS];
static atomic_size_t used_count;
static atomic_size_t kept_count;
static atomic_size_t kept_bytes;
static _Atomic uint64_t kept_order;

static bool take(struct block *block, enum block_state state)
{
    enum block_state expected = state;
    if (block->state != state || !atomic_compare_exchange_strong(&block->state, &expected, BLOCK_TAKEN))
        return false;
    if (state == BLOCK_KEPT) {
        kept_count--;
        kept_bytes -= block->capacity_bytes;
    }
    return true;
}

void block_put_back(struct block *block, enum block_state state)
{
    if (state == BLOCK_KEPT) {
        kept_count++;
        kept_bytes += block->capacity_bytes;
        block->kept_order = ++kept_order;
    }
    block->state = state;
}

struct block *blocks_take_empty(void)
{
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        if (!take(&blocks[i], BLOCK_EMPTY))
            continue;
        for (size_t used = used_count; used <= i && !atomic_compare_exchange_weak(&used_count, &used, i + 1);)
            continue;
        return &blocks[i];
    }
    return NULL;
}

static size_t granules_of(size_t bytes)
{
    return bytes / GRANULE_BYTES + (bytes % GRANULE_BYTES > 0);
}

// A larger block must not take more of the device than the driver would have, or only very little. Calls
// on managed memory may have to name its exact size.
static bool fits(const struct block *block, const struct block_request *request)
{
    size_t bytes = request->bytes;
    size_t capacity = block->capacity_bytes;
    if (block->kind != request->kind || block->flags != request->flags ||
        (request->kind == BLOCK_PITCHED && __builtin_mul_overflow(block->pitch_bytes, request->rows, &bytes)))
        return false;
    if (request->kind == BLOCK_MANAGED)
        return capacity == bytes;
    return capacity >= bytes && capacity / 2 < bytes && granules_of(capacity) == granules_of(bytes);
}

struct block *blocks_take_fitting(const struct block_request *request)
{
    struct block *best = NULL;
    for (struct block *block = blocks; kept_count > 0 && block < blocks + used_count; block++) {
        if (block->state == BLOCK_KEPT && fits(block, request) &&
            (!best || block->capacity_bytes < best->capacity_bytes))
            best = block;
    }
    if (!best || !take(best, BLOCK_KEPT))
        return NULL;
    if (fits(best, request))
        return best;
    block_put_back(best, BLOCK_KEPT);
    return NULL;
}

struct block *blocks_take_oldest_kept(void)
{
    for (;;) {
        struct block *oldest = NULL;
        for (struct block *block = blocks; kept_count > 0 && block < blocks + used_count; block++) {
            if (block->state == BLOCK_KEPT && (!oldest || block->kept_order < oldest->kept_order))
                oldest = block;
        }
        if (!oldest || take(oldest, BLOCK_KEPT))
            return oldest;
    }
}

struct block *blocks_take_at(uintptr_t address, enum block_state state)
{
    for (struct block *block = blocks; address && block < blocks + used_count; block++) {
        if (block->address != address || !take(block, state))
            continue;
        if (block->address == address)
            return block;
        block_put_back(block, state);
    }
    return NULL;
}

size_t blocks_kept_bytes(void)
{
    return kept_bytes;
}

size_t blocks_kept_device_bytes(void)
{
    size_t bytes = 0;
    for (const struct block *block = blocks; block < blocks + used_count; block++) {
        if (block->state == BLOCK_KEPT && block->kind <= BLOCK_PITCHED)
            bytes += block->capacity_bytes;
    }
    return bytes;
}

size_t blocks_most_releasable_bytes(void)
{
    return kept_bytes + (kept_count + 1) * GRANULE_BYTES;
}

bool blocks_are_crowded(void)
{
    return kept_count >= MOST_KEPT_BLOCKS;
}

const struct block *blocks_find(uintptr_t address)
{
    for (const struct block *block = blocks, *end = blocks + used_count; block < end; block++) {
        if (address - block->address < block->capacity_bytes && block->state >= BLOCK_LIVE)
            return block;
    }
    return NULL;
}

void blocks_spoil_at(uintptr_t address)
{
    const struct block *found = blocks_find(address);
    if (found)
        blocks[found - blocks].is_spoilt = true;
}

void blocks_spoil_on_host(void)
{
    for (struct block *block = blocks; block < blocks + used_count; block++) {
        if (block->kind >= BLOCK_PINNED)
            block->is_spoilt = true;
    }
}

void blocks_forget(void)
{
    for (struct block *block = blocks; block < blocks + used_count; block++) {
        if (take(block, BLOCK_LIVE) || take(block, BLOCK_KEPT))
            block_put_back(block, BLOCK_EMPTY);
    }
}
