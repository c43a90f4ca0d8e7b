// Where a recording may be written: where there is no file, an empty one, or an earlier recording.
#pragma once

#include "support/arena.h"
#include "support/error.h"

// Fails if anything else is at the path itself, a symbolic link too, or if that cannot be told.
bool destination_check(const char *path, struct error *error);

// The path to write for a name that the user gave: if that is a symbolic link, the file that it leads to.
// NULL if the check fails there.
const char *destination_find(struct arena *arena, const char *name, struct error *error);
