// A stream that ended long ago is merged into another, its heir, which from then on stands for its work too.
// retirement.h decides when. Points are the indexes of events, so they keep their meaning.
#pragma once

#include <stdint.h>

// `heirs` has 0 for a stream that was not merged.
static inline uint32_t heir_of(const uint32_t *heirs, uint32_t stream)
{
    while (heirs[stream] != 0)
        stream = heirs[stream];
    return stream;
}
