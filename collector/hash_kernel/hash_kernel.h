// What the hash kernel and the host agree on.
#pragma once

#define HASH_KERNEL_NAME "cuadvise_hash"

enum {
    HASH_SLOTS = 1024,
    HASH_BLOCK_THREADS = 256,
    HASH_MAX_BLOCKS = 256,
};

// In host memory that the device can write.
struct hash_result {
    unsigned long long hash[2];
    unsigned long long is_ready;
};

// For cuModuleLoadData.
extern const char hash_kernel_image[];
