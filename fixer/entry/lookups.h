// A program built by nvcc imports no function of the driver's: it gets them from dlsym and cuGetProcAddress.
// So those hand out stubs.
#pragma once

#include "fixer/entry/slots.h"

// For dlsym. False if the C library has to answer.
bool look_up_symbol(struct entry *entry);

call_handler handle_function_lookup;

// Finds the function and the row of a driver's slot. NULL if the driver has no such function.
const struct row *slot_resolve(struct slot *slot);

// Whether the code is the driver's, a profiler's, a known allocator's or our own, and not the program's.
bool is_tools_code(uintptr_t address);

// Whether `malloc` is neither the C library's, a sanitizer's nor such code.
bool has_unknown_allocator(void);
