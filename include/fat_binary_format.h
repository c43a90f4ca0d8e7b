// The headers of the device code that nvcc puts in a program's section .nv_fatbin. NVIDIA does not document
// them: these are the fields that its tools of CUDA 12 and 13 write.
#pragma once

#include <stdint.h>

#define FAT_WRAPPER_MAGIC 0x466243b1
#define FAT_CONTAINER_MAGIC 0xba55ed50

// What the runtime hands to the driver.
struct fat_wrapper {
    uint32_t magic;
    uint32_t version;
    const struct fat_container *container;
};

// One source's images follow it.
struct fat_container {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t body_bytes;
};

enum fat_image_kind {
    FAT_IMAGE_PTX = 1,
    FAT_IMAGE_CUBIN = 2,
};

enum fat_image_flag {
    FAT_IMAGE_DEBUG = 0x2,
    FAT_IMAGE_LZ4 = 0x2000,
    FAT_IMAGE_ZSTD = 0x8000,
};

struct fat_image {
    uint16_t kind;
    uint16_t version;
    uint32_t header_bytes;
    uint64_t body_bytes;
    uint32_t packed_bytes;
    uint32_t unread[2];
    uint32_t architecture;
    uint64_t unread_name;
    uint64_t flags;
    uint64_t unread_word;
    uint64_t unpacked_bytes;
};
