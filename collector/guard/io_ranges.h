// The buffers that threads have in a system call right now. A guard put on one would make the call fail.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The buffers of one call. It starts as zeros, and its address stands for the call.
struct io_call {
    bool has_slots;
    bool overflowed;
};

void io_ranges_add(struct io_call *call, uintptr_t address, size_t bytes);
void io_ranges_release(struct io_call *call);

bool io_ranges_overlap(uintptr_t start, uintptr_t end);
