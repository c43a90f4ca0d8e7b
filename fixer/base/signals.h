// What the program does with signals, and threads that stay out of that.
#pragma once

#include <stdbool.h>

// It takes none of the program's signals, but for the faults of its own copies.
bool own_thread_start(void *(*run)(void *), void *argument);

bool is_in_signal_handler(void);

// Whether it handles its own page faults, as a garbage collector does.
bool program_handles_faults(void);
