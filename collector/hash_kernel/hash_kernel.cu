// Hashes device memory where it lies, at the speed of device memory, so that a copy's destination can be
// compared before and after the copy without being read back.
//
// Each 16 bytes go through a keyed permutation that depends on their position, and the results are summed.
// The order of the sum does not matter, so threads need not agree on one.
#include "collector/hash_kernel/hash_kernel.h"

typedef unsigned long long word;

static __device__ word sums[HASH_SLOTS][2];
static __device__ unsigned finished_blocks[HASH_SLOTS];

static __device__ word mix(word value)
{
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93ULL;
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93ULL;
    return value ^ value >> 32;
}

static __device__ void absorb(ulonglong2 &sum, ulonglong2 piece, word position, word key)
{
    word left = piece.x ^ mix(key + position);
    word right = piece.y ^ mix(left);
    left ^= mix(right + key);
    right ^= mix(left + position);
    sum.x += left;
    sum.y += right;
}

static __device__ ulonglong2 hash_share(const unsigned char *data, word bytes, word key)
{
    const word piece_bytes = sizeof(ulonglong2);
    word head = min(bytes, (piece_bytes - (word)data % piece_bytes) % piece_bytes);
    word pieces = (bytes - head) / piece_bytes;
    word loose_bytes = bytes - pieces * piece_bytes;
    word first = blockIdx.x * blockDim.x + threadIdx.x;
    ulonglong2 sum = {0, 0};
    for (word i = first; i < pieces; i += gridDim.x * blockDim.x)
        absorb(sum, reinterpret_cast<const ulonglong2 *>(data + head)[i], i, key);
    if (first < loose_bytes)
        absorb(sum, {data[first < head ? first : first + pieces * piece_bytes], 0}, pieces + first, key);
    return sum;
}

static __device__ void add_to_slot(ulonglong2 sum, unsigned slot)
{
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        sum.x += __shfl_down_sync(~0U, sum.x, distance);
        sum.y += __shfl_down_sync(~0U, sum.y, distance);
    }
    if (threadIdx.x % warpSize == 0) {
        atomicAdd(&sums[slot][0], sum.x);
        atomicAdd(&sums[slot][1], sum.y);
        __threadfence();
    }
}

extern "C" __global__ void cuadvise_hash(const unsigned char *data, word bytes, word key, unsigned slot,
                                         volatile hash_result *results)
{
    add_to_slot(hash_share(data, bytes, key), slot);
    __syncthreads();
    if (threadIdx.x != 0 || atomicInc(&finished_blocks[slot], gridDim.x - 1) != gridDim.x - 1)
        return;
    results[slot].hash[0] = atomicExch(&sums[slot][0], 0);
    results[slot].hash[1] = atomicExch(&sums[slot][1], 0);
    __threadfence_system();
    results[slot].is_ready = 1;
}
