// The user's own folder for what cuadvise remembers: $XDG_CACHE_HOME/cuadvise, or ~/.cache/cuadvise.
#pragma once

#include "support/arena.h"

// Makes the folder if it can.
const char *cache_folder(struct arena *arena);
