// Opens a file that claims to be a recording, and may come from anyone.
#pragma once

#include <stdint.h>

#include <sqlite3.h>

#include "support/error.h"

#define DAMAGED(cause) "%s is damaged (" cause "): record the program again"

struct recording_file {
    sqlite3 *database;
    uint64_t bytes;
    uint32_t format_version;
};

// Fails for one that is missing, empty, truncated, no recording, or of a newer format. The connection writes
// no file, and runs no view or virtual table. The caller closes it, also after a failure.
bool open_recording_file(const char *path, struct recording_file *file, struct error *error);
