#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_step(uint64_t hash, uint64_t value)
{
    uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15ULL + 1;
    return product ^ product >> 29;
}

static inline uint64_t hash_memory(uint64_t hash, const void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)start + offset,
               bytes - offset < sizeof word ? bytes - offset : sizeof word);
        hash = hash_step(hash, word);
    }
    return hash;
}
