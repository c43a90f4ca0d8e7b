// Looks up a recording's files by their names.
#pragma once

#include "store/recording.h"
#include "support/path.h"

// 0 if it is not listed.
static inline uint32_t file_named(const struct recording *recording, const char *name)
{
    for (uint32_t i = 1; i < recording->files.count; i++) {
        if (same_string(path_name(recording->files.items[i].path), name))
            return i;
    }
    return 0;
}

static inline uint32_t flags_of(const struct recording *recording, const char *name)
{
    return recording->files.items[file_named(recording, name)].flags;
}

enum {
    HEADER = FILE_IS_USERS | FILE_HAS_LINES,
    UNIT = HEADER | FILE_IS_UNIT,
};
