// Text that a directive kept from the parser. The build may have had other macros defined.
#pragma once

#include "advisor/tree/syntax.h"

// Why such a line of a live function may use `name`, or NULL. Only lines that match one of the shell patterns
// count.
const char *find_skipped_use(struct arena *arena, const struct program *program, const char *name,
                             const char *patterns);
