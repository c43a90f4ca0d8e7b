#include "support/map.h"

#include <stdbool.h>
#include <string.h>

#include <xxhash.h>

#include "support/memory.h"

struct map_slot {
    uint64_t key;
    uint32_t value;
    bool is_used;
};

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t mask = map->capacity - 1;
    size_t index = ((key ^ key >> 32) * golden_ratio) >> 32 & mask;
    while (map->slots[index].is_used && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void grow(struct map *map)
{
    struct map larger = {.capacity = map->capacity ? 2 * map->capacity : 16, .count = map->count};
    larger.slots = allocate(larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].is_used)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->value : 0;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    map->count += !slot->is_used;
    *slot = (struct map_slot){key, value, true};
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

uint64_t hash_string(const char *string)
{
    return XXH3_64bits(string, strlen(string));
}

uint64_t hash_pair(uint64_t first, uint64_t second)
{
    const uint64_t both[] = {first, second};
    return XXH3_64bits(both, sizeof both);
}
