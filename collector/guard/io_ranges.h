// The memory that threads may have in a system call right now. A guard put on it would make the call fail.
//
// The end of a call is not seen. It is taken to last until its thread makes another that cannot be within a
// signal handler, arms a guard, or ends. These functions take no lock, and call nothing of the C library.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The calling thread begins a system call, with this stack pointer, and then adds the call's memory.
void io_ranges_begin_call(uintptr_t stack);
void io_ranges_add(uintptr_t stack, uintptr_t start, uintptr_t end);

// For a thread that is about to arm a guard, and so is in no system call itself.
bool io_ranges_overlap(uintptr_t start, uintptr_t end);
