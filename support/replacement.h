// Gives several files new contents: all of them, or none.
#pragma once

#include "support/array.h"
#include "support/error.h"
#include "support/text.h"

struct replacement {
    const char *path;          // without symbolic links, or the link itself would be replaced
    const struct text *before; // NULL for a file that is to be created
    struct text after;
};

typedef ARRAY(struct replacement) replacement_list;

// A file keeps its mode, and its owner and extended attributes as far as this user may set them. Fails for
// one that is read-only, has another hard link, or no longer holds `before`. Signals wait until it returns.
bool replace_files(const replacement_list *replacements, struct error *error);
