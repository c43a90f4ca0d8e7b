#include "support/median.h"

// With the sign turned over, the bytes are in the order of the numbers.
static unsigned byte_at(int64_t value, int shift)
{
    return ((uint64_t)value ^ 1ULL << 63) >> shift & 0xff;
}

// Byte by byte from the top, only those values stay that agree with the one that is sought.
int64_t value_of_rank(int64_t *values, size_t count, size_t rank)
{
    for (int shift = 56; shift >= 0; shift -= 8) {
        size_t counts[256] = {0};
        for (size_t i = 0; i < count; i++)
            counts[byte_at(values[i], shift)]++;
        unsigned byte = 0;
        while (rank >= counts[byte])
            rank -= counts[byte++];
        size_t kept = 0;
        for (size_t i = 0; counts[byte] < count && i < count; i++) {
            if (byte_at(values[i], shift) == byte)
                values[kept++] = values[i];
        }
        count = counts[byte];
    }
    return values[0];
}

int64_t median_of(int64_t *values, size_t count)
{
    return value_of_rank(values, count, count / 2);
}
