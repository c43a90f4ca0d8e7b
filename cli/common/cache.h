// The user's own folder for what cuadvise remembers: $XDG_CACHE_HOME/cuadvise, or ~/.cache/cuadvise.
#pragma once

#include "support/arena.h"
#include "support/array.h"

// Makes the folder if it can.
const char *cache_folder(struct arena *arena);

// A note is a list of strings. It is saved whole, or not at all.
void cache_save_note(struct arena *arena, const char *name, const string_array *fields);

// Empty if there is none, or someone else could have written it.
string_array cache_load_note(struct arena *arena, const char *name);
