// Reads the device code that a program loads, to see whether its kernels can be told from the host.
#pragma once

enum image_trait {
    IMAGE_MAY_PRINT = 1 << 0,
    IMAGE_HAS_MANAGED_VARIABLES = 1 << 1,
    IMAGE_GIVES_WORK = 1 << 2, // its kernels may launch kernels or graphs
    IMAGE_IS_UNREAD = IMAGE_MAY_PRINT,
};

// Takes what cuModuleLoadData takes: a fat binary or its wrapper, a cubin, or PTX. Of a fat binary, only the
// code counts that a GPU of this architecture could run, or with 0 all of it.
unsigned image_traits(const void *image, unsigned architecture);
