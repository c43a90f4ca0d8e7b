// Guesses where the headers are, for a source whose command is not known: debug info has no flags.
#pragma once

#include "advisor/tree/sources.h"

// Adds the folder of each recorded source, and then those with a usual name beside and above them.
void add_likely_header_folders(struct arena *arena, const struct sources *sources, string_array *flags);

// The one folder in the unit's project from which a header of this name is found, or NULL.
const char *find_folder_of_header(struct arena *arena, const struct source *unit, const char *header);
