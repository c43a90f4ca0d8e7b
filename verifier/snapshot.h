// Copies the user's tree so that nothing in the copy leads a build back into it, and so that a build compiles
// everything again.
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

// The paths are absolute, and without symbolic links.
struct snapshot {
    const char *root;
    const char *copy;      // an empty folder
    const char *scratch;   // not copied, should it lie in the tree
    const char *recording; // likewise; or NULL
    struct arena *arena;
    string_array left_out; // what a build may miss, each with the reason
    string_array shared;   // links through which the copy can still write to the user's files
};

bool snapshot_take(struct snapshot *snapshot, struct error *error);

// The first place where a command or a script names `folder` or something in it, or NULL.
const char *find_folder_mention(const char *text, const char *folder);
