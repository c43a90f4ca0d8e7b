// Records what a loaded module of device code says about the program.
#pragma once

#include "collector/spool/thread_state.h"

// The key that joins a kernel's work with its name and its code.
uint64_t kernel_name_key(const char *symbol);

// Writes the process flags that this cubin calls for (its variables, a -G build), and the matrix instructions
// of each of its kernels.
void device_code_describe(struct thread_state *thread, const void *image, size_t bytes);
