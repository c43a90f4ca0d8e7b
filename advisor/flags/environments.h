// Finds files in the places that a user without root installs into: conda and Python environments, and
// folders on PATH. Strings that are returned live in the arena.
#pragma once

#include "support/arena.h"
#include "support/array.h"

// The prefixes that come with cuadvise: that of what its package bundles, and the one it is installed in.
void add_own_prefixes(struct arena *arena, string_array *prefixes);

// The active Python environment, and the active conda environment.
void add_active_prefixes(string_array *prefixes);

// The folder above the one that holds a program, which is a path or a name on PATH. NULL if there is none.
const char *prefix_of_program(struct arena *arena, const char *program);

// The path beneath `folder` that matches the pattern, or NULL. Of several, the one with the highest version.
const char *find_newest(struct arena *arena, const char *folder, const char *pattern);
