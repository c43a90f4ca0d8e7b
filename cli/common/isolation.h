// Runs a function in a process of its own, so that a library which crashes or hangs there cannot harm us.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"

struct isolated_call {
    void (*function)(void *data);
    void *data; // gets what the function wrote, also if it did not return; so it can hold no new pointers
    size_t data_bytes;
    unsigned limit_seconds;
};

// What the function prints is dropped. If it does not return, the error continues a sentence about the
// library: "crashed (Segmentation fault)".
bool isolation_run(const struct isolated_call *call, struct error *error);
