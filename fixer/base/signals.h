// What the program does with signals.
#pragma once

#include <stdbool.h>

bool is_in_signal_handler(void);

// Whether it handles its own page faults, as a garbage collector does.
bool program_handles_faults(void);
