// Reads the headers of the device code that nvcc puts in a program's section .nv_fatbin. NVIDIA does not
// document them, so whatever is not understood ends the count.
#pragma once

#include <stddef.h>

// An image is one source's PTX, or its machine code for one architecture.
struct device_images {
    size_t count;
    size_t debug_count; // built with -G
};

struct device_images fat_binary_count_images(const void *section, size_t bytes);
