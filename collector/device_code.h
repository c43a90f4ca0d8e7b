// Reads what a loaded module of device code says about the program.
#pragma once

#include <stddef.h>

// Returns the process flags that this ELF image calls for: its variables, and a -G build.
unsigned device_code_flags(const void *image, size_t bytes);
