// Where the library that holds this code is installed.
#pragma once

#include <limits.h>

// Without symbolic links, so also for a library that was preloaded through /proc/PID/fd. Empty if unknown.
void own_folder_find(char folder[PATH_MAX]);
