// XXH3 with the processor's wider vectors: on x86-64 with AVX2, nearly three times as fast for bytes in the
// cache. Its reads are instructions of the collector's, as the fault handler requires.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline bool wide_hash_is_available(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

// The same value as XXH3_128bits.
XXH128_hash_t wide_hash(const void *data, size_t bytes);
