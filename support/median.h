// The median of many numbers, without sorting them.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The one that would be at count / 2 in sorted order. There must be at least one. It overwrites the values.
int64_t median_of(int64_t *values, size_t count);

// Likewise the one that would be at `rank`, which is less than the count.
int64_t value_of_rank(int64_t *values, size_t count, size_t rank);
