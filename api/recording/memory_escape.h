// Keeps support/memory.h from ending the process when memory runs out, which a library may not do.
#pragma once

#include <stdbool.h>

// Runs `job`, and returns false if it was abandoned for lack of memory. What only its local variables held is
// then lost. Nothing may allocate outside a job.
bool memory_escape_run(void (*job)(void *argument), void *argument);
