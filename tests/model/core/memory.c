#include "memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "clock.h"
#include "hash.h"
#include "settings.h"
#include "stale_pins.h"
#include "streams.h"

enum {
    FRESH_BYTE = 0x3f, // as floats, both are ordinary numbers
    FREED_BYTE = 0x45,
    PATTERNED_END_BYTES = 64 << 10,
    GAP_BYTES = 4096, // so that one block's end is no other's start
};

enum block_state {
    BLOCK_IN_USE,
    BLOCK_BEING_FREED, // in a stream
    BLOCK_FREE,
};

struct block {
    struct block *next;
    char *start;
    size_t bytes;
    enum memory_kind kind;
    enum block_state state;
};

static struct block *blocks;
static struct block *variables;
static void *first_values;

static struct block *add_block(void *start, size_t bytes, enum memory_kind kind)
{
    struct block *block = malloc(sizeof *block);
    *block = (struct block){blocks, start, bytes, kind, BLOCK_IN_USE};
    blocks = block;
    return block;
}

static struct block *find_overlap(const char *start, size_t bytes)
{
    struct block *block = blocks;
    while (block && (start + bytes <= block->start || start >= block->start + block->bytes))
        block = block->next;
    return block;
}

static struct block *find_in_use(const void *start, enum memory_kind first_kind, enum memory_kind last_kind)
{
    struct block *block = find_overlap(start, 1);
    bool matches = block && block->start == start && block->state == BLOCK_IN_USE;
    return matches && block->kind >= first_kind && block->kind <= last_kind ? block : NULL;
}

enum memory_kind memory_kind_of(const void *start, size_t bytes)
{
    const char *first = start;
    const struct block *block = find_overlap(first, bytes);
    if (!block)
        return start ? MEMORY_PAGEABLE : MEMORY_INVALID;
    if (block->kind == MEMORY_REGISTERED && stale_pins_has(block->start))
        return MEMORY_INVALID;
    bool lies_inside = first >= block->start && first + bytes <= block->start + block->bytes;
    return lies_inside && block->state == BLOCK_IN_USE ? block->kind : MEMORY_INVALID;
}

CUresult memory_get_range(const void *address, CUdeviceptr *start, size_t *bytes)
{
    const struct block *block = find_overlap(address, 1);
    if (!block || block->state != BLOCK_IN_USE)
        return CUDA_ERROR_NOT_FOUND;
    *start = (CUdeviceptr)block->start;
    *bytes = block->bytes;
    return CUDA_SUCCESS;
}

static bool holds_device_memory(const struct block *block)
{
    return block->state == BLOCK_IN_USE && (block->kind == MEMORY_DEVICE || block->kind == MEMORY_POOLED);
}

size_t memory_free_bytes(void)
{
    size_t bytes = settings()->memory_bytes;
    for (const struct block *block = blocks; block; block = block->next)
        bytes -= holds_device_memory(block) ? block->bytes : 0;
    return bytes;
}

static void write_pattern(const struct block *block, int byte)
{
    size_t bytes = block->bytes < PATTERNED_END_BYTES ? block->bytes : PATTERNED_END_BYTES;
    memset(block->start, byte, bytes);
    memset(block->start + block->bytes - bytes, byte, bytes);
}

// NULL if the device is full.
static struct block *take_block(size_t bytes, enum memory_kind kind)
{
    bool is_on_device = kind == MEMORY_DEVICE || kind == MEMORY_POOLED;
    if (bytes > (is_on_device ? memory_free_bytes() : settings()->memory_bytes))
        return NULL;
    for (struct block *block = blocks; block; block = block->next) {
        if (block->state == BLOCK_FREE && block->bytes == bytes && block->kind == kind) {
            block->state = BLOCK_IN_USE;
            return block;
        }
    }
    void *start = mmap(NULL, bytes + GAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : add_block(start, bytes, kind);
}

CUresult memory_allocate(void **start, size_t bytes, enum memory_kind kind)
{
    struct block *block = bytes > 0 ? take_block(bytes, kind) : NULL;
    *start = block ? block->start : NULL;
    if (block)
        write_pattern(block, FRESH_BYTE);
    clock_spend(kind == MEMORY_PINNED ? PIN_NS : ALLOCATE_NS);
    return block || bytes == 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult memory_register(void *start, size_t bytes)
{
    if (!start || bytes == 0)
        return CUDA_ERROR_INVALID_VALUE;
    if (find_overlap(start, bytes))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    add_block(start, bytes, MEMORY_REGISTERED);
    stale_pins_watch(start);
    clock_spend(PIN_NS);
    return CUDA_SUCCESS;
}

static void release(struct block *block)
{
    if (block->kind != MEMORY_REGISTERED) {
        write_pattern(block, FREED_BYTE);
        block->state = BLOCK_FREE;
        return;
    }
    stale_pins_forget(block->start);
    struct block **link = &blocks;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    free(block);
}

static CUresult wait_and_release(struct block *block, uint64_t cost_ns)
{
    CUresult status = block->kind == MEMORY_POOLED ? CUDA_SUCCESS : streams_wait_for_all();
    if (status == CUDA_SUCCESS)
        release(block);
    clock_spend(cost_ns);
    return status;
}

CUresult memory_free(void *start)
{
    struct block *block = find_in_use(start, MEMORY_DEVICE, MEMORY_MANAGED);
    if (!start)
        return CUDA_SUCCESS;
    return block && block != variables ? wait_and_release(block, ALLOCATE_NS) : CUDA_ERROR_INVALID_VALUE;
}

CUresult memory_free_pinned(void *start)
{
    struct block *block = find_in_use(start, MEMORY_PINNED, MEMORY_PINNED);
    if (!start)
        return CUDA_SUCCESS;
    return block ? wait_and_release(block, PIN_NS) : CUDA_ERROR_INVALID_VALUE;
}

CUresult memory_unregister(void *start)
{
    struct block *block = find_in_use(start, MEMORY_REGISTERED, MEMORY_REGISTERED);
    return block ? wait_and_release(block, PIN_NS) : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

// What another stream has written too early is lost. A cudaFree that came too early still shows.
static void run_allocation(struct work *work)
{
    const struct block *block = *(struct block **)work->details;
    write_pattern(block, block->state == BLOCK_FREE ? FREED_BYTE : FRESH_BYTE);
}

static void run_free(struct work *work)
{
    release(*(struct block **)work->details);
}

static CUresult add_to_stream(CUstream stream, void (*run)(struct work *work), struct block *block)
{
    struct work *work = work_new(WORK_MARKER, run, sizeof block);
    *(struct block **)work->details = block;
    return stream_add(stream, work);
}

CUresult memory_allocate_in_order(void **start, size_t bytes, CUstream stream)
{
    if (!settings()->has_pools)
        return CUDA_ERROR_NOT_SUPPORTED;
    struct block *block = bytes > 0 ? take_block(bytes, MEMORY_POOLED) : NULL;
    *start = block ? block->start : NULL;
    if (!block)
        return bytes == 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    return add_to_stream(stream, run_allocation, block);
}

CUresult memory_free_in_order(void *start, CUstream stream)
{
    struct block *block = find_in_use(start, MEMORY_DEVICE, MEMORY_POOLED);
    if (!settings()->has_pools)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (!block)
        return start ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    block->state = BLOCK_BEING_FREED;
    return add_to_stream(stream, run_free, block);
}

void memory_set_variables(void *start, size_t bytes)
{
    variables = add_block(start, bytes, MEMORY_VARIABLES);
    first_values = memcpy(malloc(bytes), start, bytes);
}

void memory_get_variables(void **start, size_t *bytes)
{
    *start = variables ? variables->start : NULL;
    *bytes = variables ? variables->bytes : 0;
}

void memory_reset(void)
{
    for (struct block *block = blocks, *next; block; block = next) {
        next = block->next;
        if (block == variables)
            memcpy(block->start, first_values, block->bytes);
        else if (block->state != BLOCK_FREE)
            release(block);
    }
}

uint64_t memory_digest(void)
{
    uint64_t digest = 0;
    for (const struct block *block = blocks; block; block = block->next) {
        if (holds_device_memory(block) || block == variables)
            digest += hash_memory(block->bytes, block->start, block->bytes);
    }
    return digest;
}
