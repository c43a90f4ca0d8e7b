// What `run` needs of a recording. An analysis can take longer than the fixes save, so it is remembered.
#pragma once

#include "cli/common/reading.h"

struct digest {
    const char *sites;
    const char *command;
    uint64_t unix_time;
    const char *replaced_module; // while it was recorded, or ""
    string_array programs;       // file names
    string_array modules;        // paths
};

// False, with a message, if the recording cannot be read.
bool digest_find(struct digest *digest, struct arena *arena, struct reading *reading, unsigned fixes);

// Why its sites may not fit this command, as the end of a sentence about the recording, or NULL.
const char *digest_why_stale(const struct digest *digest, struct arena *arena, char **command);

void digest_free(struct digest *digest);
