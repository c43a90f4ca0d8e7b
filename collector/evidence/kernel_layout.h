// The sizes of a kernel's parameters. Asking the driver costs 10 to 20 µs, so each kernel is asked about
// once.
#pragma once

#include <stddef.h>

#include "inject/cuda_libraries.h"

struct kernel_layout {
    CUfunction kernel;
    unsigned epoch;
    bool is_known; // drivers before CUDA 12.4 do not tell
    size_t count;
    size_t bytes[];
};

// Takes no lock for a kernel that it has seen. NULL if there is no memory. Layouts are never freed.
const struct kernel_layout *kernel_layout_of(CUfunction kernel);

// After a module is unloaded, its handles may mean other kernels.
void kernel_layout_forget(void);
