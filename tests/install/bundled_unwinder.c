// Stands for the libunwind that a package bundles, and tells that it was used.
#include <execinfo.h>
#include <stdio.h>

#include "bundle_layout.h"

int unwind(void **frames, int capacity) __asm__(BUNDLED_SYMBOL("unw_backtrace"));

int unwind(void **frames, int capacity)
{
    fputs("the bundled unwinder ran\n", stderr);
    return backtrace(frames, capacity);
}
