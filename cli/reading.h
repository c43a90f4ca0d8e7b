// What the commands that read a recording share.
#pragma once

#include "analyzer/analysis.h"

struct reading {
    const char *path;
    bool wants_json;
    struct recording recording;
    struct analysis analysis;
};

// Takes the value of --format. False, with a message, if it is neither "text" nor "json".
bool reading_set_format(struct reading *reading, const char *format);

// Loads and analyzes the recording, and prints its warnings. False, with a message, if it cannot be read.
bool reading_open(struct reading *reading);
void reading_close(struct reading *reading);

// The finding with this ID. NULL, with a message, if there is none.
const struct finding *reading_find(const struct reading *reading, const char *id);

// " -i FILE", quoted for a shell, or "" for the default.
const char *recording_option(struct arena *arena, const char *path);
