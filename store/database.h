// A recording on disk: one SQLite file.
#pragma once

#include "store/recording.h"

// Replaces the file in one step, so a failure leaves an earlier recording as it was. Fails if a file
// of another kind is there by then: see destination.h.
bool recording_save(const struct recording *recording, const char *path, struct error *error);

// Reads and checks a whole file. The caller frees the recording, also after a failure.
bool recording_load(struct recording *recording, const char *path, struct error *error);
