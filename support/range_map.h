// Maps ranges of addresses, [start, end), to values. Ranges never overlap. A zeroed map is empty.
#pragma once

#include <stdint.h>

#include "support/array.h"

struct range {
    uint64_t start;
    uint64_t end;
    uint32_t value;
};

typedef ARRAY(struct range) range_array;

struct range_map {
    void *root;
};

// Cuts back or removes whatever overlaps the range. A value of 0 leaves it empty.
void range_map_set(struct range_map *map, struct range range);

// The value at an address, or 0.
uint32_t range_map_get(const struct range_map *map, uint64_t address);

// Replaces the contents of `found` with the parts of ranges within [start, end), in no particular order.
void range_map_find(const struct range_map *map, uint64_t start, uint64_t end, range_array *found);

void range_map_free(struct range_map *map);
