// Makes what the user wrote after --file into a pattern for the paths in a recording.
#pragma once

#include "store/recording.h"

// A name such as "heat.cu", "src" or "*.cuh" matches at any depth. Whatever else is a path from the current
// folder, such as "." or "../src", also where the sources have been moved or copied since the recording.
// Where they are not to be found, it starts in the folder in which the program ran. NULL, with a message, if
// it matches none of the user's files: a mistyped name would let every gate pass.
const char *file_pattern_find(struct arena *arena, const struct recording *recording, const char *written);
