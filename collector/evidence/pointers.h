// What 8 bytes may point to. Nothing tells their type, so a pointer is known only by its value, and may have
// been moved out of its buffer (`data - 1` for indexes from 1) or given a tag in its upper 16 bits.
#pragma once

#include <stddef.h>
#include <string.h>

#include "collector/evidence/address_map.h"
#include "inject/macros.h"

enum {
    ADDRESS_BITS = 48
};

RACES_BY_DESIGN static inline uint64_t word_at(uintptr_t address)
{
    uint64_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

// Must be called for each allocation, before a pointer to it can be read.
void pointers_note_allocation(const struct allocation *allocation);

// False for nearly all that is no pointer. It looks at no allocation.
bool may_be_pointer(uint64_t word, bool is_aligned);

// The first address from `from` on at which a word may be a pointer, or `limit`. Words may start at any byte
// before `limit`, and `start` is that of their buffer.
uintptr_t pointers_find_candidate(uintptr_t start, uintptr_t from, uintptr_t limit);

struct pointer_targets {
    size_t count;
    struct allocation allocations[2]; // the likelier first
    bool is_certain;                  // it points into the first, or just past its end. All else is a guess
    bool is_inner;                    // but not to its start, so it may have come from any other
    bool is_stray;                    // it points into none, and lies among them
};

// One allocation's start is often another's end. With `may_be_end`, that one is a guess too.
void pointer_find_targets(uint64_t word, bool may_be_end, struct pointer_targets *targets);

// For a word that has other bits beside its address. Random bits look like that too, so it never is certain
// or stray.
void pointer_find_tagged_targets(uint64_t word, struct pointer_targets *targets);
