// Call paths: the calls of one function that were reached through the same source lines. Where the compiler
// made several copies of a line, as in an unrolled loop, they are one path.
#pragma once

#include "store/recording.h"
#include "support/map.h"

struct call_path {
    uint32_t stack; // of its first call
    uint32_t name;
    enum operation operation;
    const uint32_t *events;
    size_t count;
    bool is_intended; // a comment marks one of its lines so
};

struct call_paths {
    ARRAY(struct call_path) list;
    struct map numbers; // in `list`, counted from 1, by the stack's key, the name and the operation
    uint64_t *stack_keys;
    uint32_t *sorted_events;
    uint64_t *site_keys;  // for each stack: frame_place_key of its site, or 0
    uint32_t *like_lines; // for each frame: how many earlier lines of its function read the same
};

void call_paths_find(struct call_paths *paths, const struct recording *recording);
void call_paths_free(struct call_paths *paths);

// The first of its calls after this event, or NO_EVENT.
uint32_t call_path_event_after(const struct call_path *path, uint32_t event);

// An index into `list`.
uint32_t call_path_number(const struct call_paths *paths, const struct event *event);

// Of a source line, without its spaces and comment.
uint64_t hash_of_code(const char *line);

// A key that is the same in other runs, and after edits elsewhere in the file: it goes by the text of each
// line.
uint64_t call_path_identity(const struct call_paths *paths, const struct recording *recording,
                            const struct call_path *path);
