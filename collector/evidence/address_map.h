// The program's live CUDA allocations, by address. Looking one up takes no lock.
#pragma once

#include "collector/guard/guard.h"
#include "vocabulary.h"

enum allocation_mark {
    MARK_EXPOSED = 1,    // a kernel has had its address, so any later kernel may have it
    MARK_PUBLISHED = 2,  // its address was put where the device can read it
    MARK_UNWATCHED = 4,  // the spool says that it cannot be guarded
    MARK_SCANNED = 8,    // it was searched for addresses once
    MARK_SHARED = 16,    // something out of sight may use it, which a window that opens later has to know
    MARK_POOLED = 32,    // it outlives its context
    MARK_CONSTANT = 256, // a __constant__ variable
    MARK_PASSED = 512,   // one whose address was a kernel's argument
};

struct allocation {
    uintptr_t start;
    uintptr_t end;
    struct page_range guardable;
    uint32_t context;
    uint32_t correlation; // of the call that made it
    uint16_t kind;        // enum memory_kind
    uint16_t marks;       // enum allocation_mark
};

static inline bool allocation_is_host_visible(const struct allocation *allocation)
{
    return allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_REGISTERED ||
           allocation->kind == MEMORY_MANAGED;
}

// Replaces any allocation at the same address. False if there is no room.
bool address_map_insert(const struct allocation *allocation);
void address_map_remove(uintptr_t start);

bool address_map_find(uintptr_t address, struct allocation *found);
bool address_map_find_kind(uintptr_t address, enum memory_kind *kind);

// The first allocation that ends after `address`, for walking through them.
bool address_map_next(uintptr_t address, struct allocation *found);

// The last one that ends at `address`, or before it.
bool address_map_previous(uintptr_t address, struct allocation *found);

// Sets a mark. True if the allocation did not have it.
bool address_map_mark(uintptr_t start, enum allocation_mark mark);
