#include "advisor/flow/id_set.h"

#include <string.h>

static size_t position_of(const id_set *set, uint32_t id)
{
    size_t position = 0;
    while (position < set->count && set->items[position] < id)
        position++;
    return position;
}

bool id_set_has(const id_set *set, uint32_t id)
{
    size_t position = position_of(set, id);
    return position < set->count && set->items[position] == id;
}

bool id_set_add(id_set *set, uint32_t id)
{
    if (id_set_has(set, id))
        return false;
    size_t position = position_of(set, id);
    array_reserve(set, set->count + 1);
    memmove(&set->items[position + 1], &set->items[position], (set->count - position) * sizeof id);
    set->items[position] = id;
    set->count++;
    return true;
}

bool id_set_add_all(id_set *set, const id_set *more)
{
    bool grew = false;
    for (size_t i = 0; set != more && i < more->count; i++)
        grew |= id_set_add(set, more->items[i]);
    return grew;
}

id_set id_set_without_zero(const id_set *set)
{
    return id_set_has(set, 0) ? (id_set){set->items + 1, set->count - 1} : *set;
}
