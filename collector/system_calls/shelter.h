// A safe place for the work that a system call may need first, such as taking a stack and writing a record.
//
// The call may come from any thread, on a small stack too, and a cancellation or a handler's long jump may
// leave it. So that work runs on a stack of ours, and can be neither cancelled nor interrupted by a handler.
#pragma once

#include <stdbool.h>

void shelter_run(void (*work)(const void *), const void *argument);

// Whether the calling thread is within such work.
bool shelter_is_entered(void);
