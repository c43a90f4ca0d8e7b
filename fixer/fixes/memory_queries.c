#include "fixer/fixes/memory_queries.h"

#include "fixer/base/system_symbols.h"
#include "fixer/fixes/allocations.h"
#include "fixer/fixes/blocks.h"
#include "fixer/fixes/stopping.h"
#include "fixer/reach/host_memory.h"
#include "fixer/streams/debts.h"

CUresult handle_free_memory_query(const struct driver_call *call)
{
    debts_pay();
    kept_memory_release_if_idle();
    CUresult status = call_forward(call);
    size_t *free_bytes = call_pointer(call, 0);
    if (status == CUDA_SUCCESS && free_bytes)
        *free_bytes += blocks_kept_device_bytes();
    return status;
}

static void correct_size(uintptr_t address, size_t *bytes)
{
    const struct block *block = bytes ? blocks_find(address) : NULL;
    if (block && *bytes == block->capacity_bytes)
        *bytes = block->bytes;
}

// To the program, kept memory is freed. Giving it back would wait for the device.
static CUresult forward_about(const struct driver_call *call, int address_word)
{
    const uintptr_t unused_address = 4096;
    const struct block *block = blocks_find(call->words[address_word]);
    struct driver_call asked = *call;
    if (block && block->state == BLOCK_KEPT)
        asked.words[address_word] = unused_address;
    return call_forward(&asked);
}

CUresult handle_range_query(const struct driver_call *call)
{
    CUresult status = forward_about(call, 2);
    if (status == CUDA_SUCCESS)
        correct_size(call->words[2], call_pointer(call, 1));
    return status;
}

// On some systems the device knows host memory by another address, which is not searched for.
CUresult handle_device_address(const struct driver_call *call)
{
    CUresult status = forward_about(call, 1);
    if (status == CUDA_SUCCESS && *(CUdeviceptr *)call_pointer(call, 0) != call->words[1])
        host_memory_let_escape();
    return status;
}

CUresult handle_pinned_flags_query(const struct driver_call *call)
{
    return forward_about(call, 1);
}

// A buffer's ID tells one allocation from a later one at its address, and its tokens are for a network card.
static void prepare_for(CUpointer_attribute attribute, uintptr_t address)
{
    bool is_identity = attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID;
    if (attribute == CU_POINTER_ATTRIBUTE_P2P_TOKENS || (is_identity && has_network_library()))
        stop_fixing("a network card may use the GPU's memory");
    if (is_identity)
        blocks_spoil_at(address);
}

static CUresult query(const struct driver_call *call, int address_word, size_t count,
                      const CUpointer_attribute *attributes, void *const *values)
{
    uintptr_t address = call->words[address_word];
    for (size_t i = 0; attributes && i < count; i++)
        prepare_for(attributes[i], address);
    CUresult status = forward_about(call, address_word);
    for (size_t i = 0; attributes && status == CUDA_SUCCESS && i < count; i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            correct_size(address, values[i]);
    }
    return status;
}

CUresult handle_attribute_query(const struct driver_call *call)
{
    CUpointer_attribute attribute = call_unsigned(call, 1);
    return query(call, 2, 1, &attribute, (void *[]){call_pointer(call, 0)});
}

CUresult handle_attributes_query(const struct driver_call *call)
{
    return query(call, 3, call_unsigned(call, 0), call_pointer(call, 1), call_pointer(call, 2));
}

bool range_overruns_allocation(uintptr_t address, size_t bytes)
{
    const struct block *block = blocks_find(address);
    if (block && block->state == BLOCK_KEPT)
        kept_memory_release_at(address);
    return block && block->state == BLOCK_LIVE && block->bytes < block->capacity_bytes && bytes > 0 &&
           address - block->address + bytes > block->bytes;
}
