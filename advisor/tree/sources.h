// The user's source files on this machine, and how they relate to those in a recording.
#pragma once

#include "store/recording.h"
#include "support/map.h"
#include "support/text.h"

struct source {
    const char *path; // absolute, without symbolic links
    const struct sources *all;
    struct text contents;
    id_array line_starts;
    uint32_t recorded_file;   // or 0
    const char *problem;      // why it cannot be edited, or NULL
    bool has_changed;         // since the recording
    const char *outside_user; // a file of another program that may include it, or NULL
    bool is_users;
    bool is_new; // a patch creates it
};

typedef ARRAY(struct source *) source_array;

struct sources {
    struct arena arena;
    source_array list;
    struct map numbers;
    struct source **by_recorded_file; // NULL where the file is not the user's, or was not found
};

// Finds each recorded file by its hash: where it would be if the program had run in the current folder, or
// in a build folder beneath that; then in or above the recording's folder, then where it was.
void sources_locate(struct sources *sources, const struct recording *recording, const char *recording_path);
void sources_free(struct sources *sources);

// NULL if it cannot be read.
struct source *sources_open(struct sources *sources, const char *path);

// Lines count from 1.
uint32_t source_line_at(const struct source *source, uint32_t offset);

// For the line after the last, the file's size.
uint32_t source_line_start(const struct source *source, uint32_t line);

// A NUL, as a comment may hold, becomes a space.
const char *source_slice(struct arena *arena, const struct source *source, uint32_t start, uint32_t end);

// A line without its indentation and its end.
const char *source_line_content(struct arena *arena, const struct source *source, uint32_t line);
