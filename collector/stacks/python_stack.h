// The Python frames of the calling thread, for CPython 3.10 to 3.13.
#pragma once

#include "collector/spool/thread_state.h"

void python_stack_init(void);

// False if no stack of this process will have Python frames.
bool python_stack_is_possible(void);

// Stores the keys of up to `capacity` frames, innermost first, and returns their number: 0 outside Python.
size_t python_stack_capture(struct thread_state *thread, uint64_t *keys, size_t capacity);
