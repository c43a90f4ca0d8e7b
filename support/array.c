#include "support/array.h"

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = GREATER(wanted, *capacity + *capacity / 2 + 4);
    return reallocate(items, *capacity, item_bytes);
}
