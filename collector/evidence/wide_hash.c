// The build gives this file alone the wider instructions.
#include "collector/evidence/wide_hash.h"

XXH128_hash_t wide_hash(const void *data, size_t bytes)
{
    return XXH3_128bits(data, bytes);
}
