// A set of numbers, kept sorted. A zeroed one is empty, and array_free frees it.
#pragma once

#include <stdbool.h>

#include "support/array.h"

typedef id_array id_set;

// These return whether the set grew.
bool id_set_add(id_set *set, uint32_t id);
bool id_set_add_all(id_set *set, const id_set *more);

bool id_set_has(const id_set *set, uint32_t id);
