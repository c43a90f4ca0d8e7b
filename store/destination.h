// Where a recording or another output may be written: where there is no file, an empty one, or an earlier
// one of its kind.
#pragma once

#include "support/arena.h"
#include "support/error.h"

// Fails if anything else is at the path itself, a symbolic link too, or if that cannot be told.
bool destination_check(const char *path, struct error *error);

// The path to write for a name that the user gave: if that is a symbolic link, the file that it leads to.
// NULL if the check fails there.
const char *destination_find(struct arena *arena, const char *name, struct error *error);

// For an output that is written in place, which may also go to a pipe or a device. `is_earlier_one` gets the
// first bytes of a file that is there, as a string.
bool destination_check_output(const char *path, const char *kind, bool (*is_earlier_one)(const char *start),
                              struct error *error);
