// The name of a recording, for runs with many processes: %p is a process ID, %h the host, %q{NAME} an
// environment variable, and %% a percent sign.
#pragma once

#include "support/arena.h"

// One of several MPI ranks gets its rank in the name, unless the pattern tells them apart. NULL, with a
// message, if the pattern is wrong.
const char *output_name_expand(struct arena *arena, const char *pattern, int pid);
