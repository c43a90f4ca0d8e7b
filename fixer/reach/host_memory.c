#include "fixer/reach/host_memory.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixer/base/driver.h"

enum {
    MOST_RANGES = 256,
    ALWAYS_SEARCHED_BYTES = 4 << 10,
    MOST_SEARCHED_BYTES = 16 << 20, // of all larger uploads together: a byte takes about 1 ns
};

// Stacks, mappings, and position-independent programs with their heaps.
#define LOWEST_HIGH_ADDRESS ((uintptr_t)1 << 40)
#define ADDRESS_END ((uintptr_t)1 << 48)

static struct range {
    _Atomic uintptr_t start; // or 0
    _Atomic uintptr_t end;
} ranges[MOST_RANGES];

static atomic_size_t used_count;
static atomic_size_t range_count;
static atomic_bool has_escaped;
static atomic_bool has_lost_track;
static atomic_size_t searched_bytes;

enum memory_side memory_side_of(uintptr_t address)
{
    unsigned type = 0;
    unsigned is_managed = 0;
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
    if (driver.cuPointerGetAttributes(2, attributes, (void *[]){&type, &is_managed}, address) !=
            CUDA_SUCCESS ||
        is_managed)
        return SIDE_BOTH;
    if (type == 0)
        return SIDE_PAGEABLE;
    return type == CU_MEMORYTYPE_DEVICE ? SIDE_DEVICE : SIDE_BOTH;
}

void host_memory_add(uintptr_t address, size_t bytes)
{
    for (size_t i = 0; address && i < MOST_RANGES; i++) {
        uintptr_t none = 0;
        if (!atomic_compare_exchange_strong(&ranges[i].start, &none, address))
            continue;
        ranges[i].end = address + bytes;
        for (size_t used = used_count; used <= i && !atomic_compare_exchange_weak(&used_count, &used, i + 1);)
            continue;
        range_count++;
        return;
    }
    if (address)
        host_memory_lose_track();
}

static void remove_range(struct range *range)
{
    range->end = 0;
    range->start = 0;
    range_count--;
}

void host_memory_remove(uintptr_t address)
{
    for (size_t i = 0; address && i < used_count; i++) {
        if (ranges[i].start == address) {
            remove_range(&ranges[i]);
            return;
        }
    }
}

bool host_memory_overlaps(uintptr_t address, size_t bytes)
{
    for (size_t i = 0; i < used_count; i++) {
        if (address < ranges[i].end && address + bytes > ranges[i].start)
            return true;
    }
    return false;
}

void host_memory_forget(void)
{
    for (size_t i = 0; i < used_count; i++) {
        if (ranges[i].start)
            remove_range(&ranges[i]);
    }
    has_escaped = false;
}

void host_memory_let_escape(void)
{
    if (fixed_context.reaches_pageable_memory)
        host_memory_lose_track();
    if (range_count > 0)
        has_escaped = true;
}

void host_memory_lose_track(void)
{
    has_lost_track = true;
}

bool host_memory_has_escaped(void)
{
    return has_lost_track || (has_escaped && range_count > 0);
}

bool host_memory_is_hidden(void)
{
    return !host_memory_has_escaped() && (range_count > 0 || fixed_context.reaches_pageable_memory);
}

// A pointer just past a buffer leads to it too, and so does one just before it, for arrays that count from 1.
static bool leads_to_range(uintptr_t word)
{
    const size_t margin_bytes = 256;
    return word >= margin_bytes && host_memory_overlaps(word - margin_bytes, 2 * margin_bytes);
}

static bool is_pageable_address(uintptr_t word)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    unsigned char is_resident;
    bool is_plausible = word >= LOWEST_HIGH_ADDRESS || (word >= page_bytes && word < (uintptr_t)sbrk(0) &&
                                                        (uintptr_t)sbrk(0) < LOWEST_HIGH_ADDRESS);
    return is_plausible && memory_side_of(word) == SIDE_PAGEABLE &&
           mincore((void *)(word & -page_bytes), 1, &is_resident) == 0;
}

static void search_words(const char *start, size_t bytes)
{
    for (size_t i = 0; i + sizeof(uintptr_t) <= bytes; i++) {
        uintptr_t word;
        memcpy(&word, start + i, sizeof word);
        if (word == 0 || word >= ADDRESS_END)
            continue;
        if (leads_to_range(word) || (fixed_context.reaches_pageable_memory && is_pageable_address(word))) {
            host_memory_let_escape();
            return;
        }
    }
}

void host_memory_search(const void *start, size_t bytes)
{
    if (!host_memory_is_hidden())
        return;
    if (bytes > ALWAYS_SEARCHED_BYTES && (searched_bytes += bytes) > MOST_SEARCHED_BYTES)
        host_memory_let_escape();
    else
        search_words(start, bytes);
}
