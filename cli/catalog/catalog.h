// All commands, and what is said of cuadvise as a whole.
#pragma once

#include <stdio.h>

#include "cli/common/command.h"

// In the order in which they are listed. Ends with NULL.
extern const struct command *const catalog_commands[];

// What stands before any command. It has no name, and is not run.
extern const struct command catalog_front;

// What `cuadvise --help` prints.
void catalog_print(FILE *out);
