#include "support/id_set.h"

#include <string.h>

bool id_set_has(const id_set *set, uint32_t id)
{
    size_t position = count_ids_below(set, id);
    return position < set->count && set->items[position] == id;
}

bool id_set_add(id_set *set, uint32_t id)
{
    size_t position = count_ids_below(set, id);
    if (position < set->count && set->items[position] == id)
        return false;
    array_reserve(set, set->count + 1);
    memmove(&set->items[position + 1], &set->items[position], (set->count - position) * sizeof id);
    set->items[position] = id;
    set->count++;
    return true;
}

static size_t count_missing(const id_set *set, const id_set *more)
{
    size_t missing = 0;
    array_each (id, more)
        missing += !id_set_has(set, *id);
    return missing;
}

// Merges from the back, so that no item moves twice.
bool id_set_add_all(id_set *set, const id_set *more)
{
    size_t missing = count_missing(set, more);
    if (missing == 0)
        return false;
    array_reserve(set, set->count + missing);
    size_t own = set->count;
    size_t other = more->count;
    set->count += missing;
    for (size_t end = set->count; other > 0; end--) {
        bool takes_own = own > 0 && set->items[own - 1] >= more->items[other - 1];
        uint32_t largest = takes_own ? set->items[--own] : more->items[other - 1];
        other -= largest == more->items[other - 1];
        set->items[end - 1] = largest;
    }
    return true;
}
