#include "support/range_map.h"

#include <search.h>

// Ranges that overlap compare as equal, so a search finds one of those that overlap its key.
static int compare_ranges(const void *left_pointer, const void *right_pointer)
{
    const struct range *left = left_pointer;
    const struct range *right = right_pointer;
    return left->end <= right->start ? -1 : left->start >= right->end;
}

static struct range *any_overlap(const struct range_map *map, uint64_t start, uint64_t end)
{
    struct range key = {start, end, 0};
    struct range *const *node = start < end ? tfind(&key, &map->root, compare_ranges) : NULL;
    return node ? *node : NULL;
}

static void insert(struct range_map *map, struct range range)
{
    if (range.start >= range.end || range.value == 0)
        return;
    struct range *stored = allocate(1, sizeof *stored);
    *stored = range;
    if (!tsearch(stored, &map->root, compare_ranges))
        abort();
}

void range_map_set(struct range_map *map, struct range range)
{
    struct range *old;
    while ((old = any_overlap(map, range.start, range.end))) {
        if (old->start == range.start && old->end == range.end && range.value != 0) {
            old->value = range.value;
            return;
        }
        tdelete(old, &map->root, compare_ranges);
        insert(map, (struct range){old->start, range.start, old->value});
        insert(map, (struct range){range.end, old->end, old->value});
        free(old);
    }
    insert(map, range);
}

uint32_t range_map_get(const struct range_map *map, uint64_t address)
{
    const struct range *range = any_overlap(map, address, address + 1);
    return range ? range->value : 0;
}

// Each search meets the overlap nearest to the root, so this recurses no deeper than the tree.
static void find_into(const struct range_map *map, uint64_t start, uint64_t end, range_array *found)
{
    const struct range *range = any_overlap(map, start, end);
    if (!range)
        return;
    array_push(found, (struct range){GREATER(range->start, start), LESSER(range->end, end), range->value});
    find_into(map, start, range->start, found);
    find_into(map, range->end, end, found);
}

void range_map_find(const struct range_map *map, uint64_t start, uint64_t end, range_array *found)
{
    found->count = 0;
    find_into(map, start, end, found);
}

void range_map_free(struct range_map *map)
{
    tdestroy(map->root, free);
    map->root = NULL;
}
