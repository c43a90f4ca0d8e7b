// What the GPU test programs share. A comment that starts with "//!" states what must be found at its line:
//
//     //! KIND            a finding of this kind
//     //! needless        calls that are needless, and, of all that were checked, at least half
//     //! needed REASON   calls that are needed for this reason, and no finding that calls them needless
//     //! unknown REASON  likewise, for calls that could not be checked
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) check(call, __LINE__)
#define SCENARIO static __attribute__((noinline)) void
#define REPEAT(round, count) for (unsigned round = 0; round < (count); round++)

enum {
    ROUNDS = 8
};

static unsigned checksum = 1;

static inline void check(cudaError_t status, int line)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
        exit(1);
    }
}

static inline void use(unsigned value)
{
    checksum = checksum * 31 + value;
}

static inline void use_all(const unsigned *values, size_t count)
{
    for (size_t i = 0; i < count; i += 64)
        use(values[i]);
}

static inline int finish()
{
    printf("checksum %08x\n", checksum);
    return 0;
}

// Takes about this long, and touches neither the clock nor shared memory.
static inline void think(unsigned microseconds)
{
    unsigned state = checksum | 1;
    REPEAT (i, 500 * microseconds) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    use(state);
}

static __device__ void linger(unsigned microseconds)
{
    long long end = clock64() + 1900LL * microseconds;
    while (clock64() < end)
        continue;
}

static __global__ void slow_store(unsigned *target, unsigned value, unsigned microseconds)
{
    linger(microseconds);
    *target = value;
}

static __global__ void slow_add(unsigned *total, const unsigned *part, unsigned microseconds)
{
    linger(microseconds);
    *total = *total * 31 + *part;
}

static inline unsigned *device_words(size_t count)
{
    unsigned *words;
    CHECK(cudaMalloc(&words, count * sizeof *words));
    CHECK(cudaMemset(words, 0, count * sizeof *words));
    CHECK(cudaDeviceSynchronize());
    return words;
}

// Whole pages, so that neighbours do not disturb each other's guards.
static inline unsigned *pinned_words(size_t count)
{
    unsigned *words;
    CHECK(cudaMallocHost(&words, (count * sizeof *words + 65535) / 65536 * 65536));
    memset(words, 0, count * sizeof *words);
    return words;
}

static inline cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static inline void use_and_free(unsigned *on_device)
{
    unsigned value;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
    use(value);
    CHECK(cudaFree(on_device));
}
