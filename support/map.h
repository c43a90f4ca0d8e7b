// A hash map from 64-bit keys to 32-bit values. A zeroed one is empty. The value 0 means "absent".
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

uint32_t map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, uint32_t value);
void map_free(struct map *map);

// Keys for strings and for tuples. At 64 bits, they are taken to be unique.
uint64_t hash_string(const char *string);
uint64_t hash_pair(uint64_t first, uint64_t second);
