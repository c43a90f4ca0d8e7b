#include "fixer/reach/host_memory.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixer/base/driver.h"

enum {
    MOST_RANGES = 256,
    ALWAYS_SEARCHED_BYTES = 4 << 10,
    MOST_SEARCHED_BYTES = 16 << 20, // of all larger uploads together
    // A pointer just past a buffer leads to it too, and so does one just before it, for arrays that count
    // from 1.
    MARGIN_BYTES = 256,
    REGION_BYTE = 5, // the highest of an address. Few of its values occur, so a search looks for those first
    REGION_WORDS = 256 / 64,
};

// Stacks, mappings, and position-independent programs with their heaps.
#define LOWEST_HIGH_ADDRESS ((uintptr_t)1 << 40)
#define ADDRESS_END ((uintptr_t)1 << 48)

static struct range {
    _Atomic uintptr_t start; // or 0
    _Atomic uintptr_t end;
} ranges[MOST_RANGES];

static _Atomic uint64_t used_regions[REGION_WORDS];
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

static void note_regions(uintptr_t start, uintptr_t end)
{
    for (uintptr_t region = start >> 8 * REGION_BYTE; region <= end >> 8 * REGION_BYTE; region++)
        atomic_fetch_or(&used_regions[region / 64 % REGION_WORDS], (uint64_t)1 << region % 64);
}

void host_memory_add(uintptr_t address, size_t bytes)
{
    for (size_t i = 0; address && i < MOST_RANGES; i++) {
        uintptr_t none = 0;
        if (!atomic_compare_exchange_strong(&ranges[i].start, &none, address))
            continue;
        ranges[i].end = address + bytes;
        note_regions(address - MARGIN_BYTES, address + bytes + MARGIN_BYTES);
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

static bool leads_to_range(uintptr_t word)
{
    return word >= MARGIN_BYTES && host_memory_overlaps(word - MARGIN_BYTES, (size_t)2 * MARGIN_BYTES);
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

static bool is_host_address(const char *place)
{
    uintptr_t word;
    memcpy(&word, place, sizeof word);
    return word != 0 && word < ADDRESS_END &&
           (leads_to_range(word) || (fixed_context.reaches_pageable_memory && is_pageable_address(word)));
}

static bool has_address_in_region(const char *start, size_t place_count, int region)
{
    const char *end = start + REGION_BYTE + place_count;
    for (const char *next = start + REGION_BYTE; (next = memchr(next, region, (size_t)(end - next)));
         next++) {
        if (is_host_address(next - REGION_BYTE))
            return true;
    }
    return false;
}

static bool has_address(const char *start, size_t place_count)
{
    for (size_t i = 0; fixed_context.reaches_pageable_memory && i < place_count; i++) {
        if (is_host_address(start + i))
            return true;
    }
    for (int part = 0; part < REGION_WORDS; part++) {
        for (uint64_t rest = used_regions[part]; rest; rest &= rest - 1) {
            if (has_address_in_region(start, place_count, part * 64 + __builtin_ctzll(rest)))
                return true;
        }
    }
    return false;
}

void host_memory_search(const void *start, size_t bytes)
{
    if (bytes < sizeof(uintptr_t) || !host_memory_is_hidden())
        return;
    bool is_too_much = bytes > ALWAYS_SEARCHED_BYTES &&
                       atomic_fetch_add(&searched_bytes, bytes) + bytes > MOST_SEARCHED_BYTES;
    if (is_too_much || has_address(start, bytes - sizeof(uintptr_t) + 1))
        host_memory_let_escape();
}
