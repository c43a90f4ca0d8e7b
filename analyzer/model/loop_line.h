// The line of source that repeats some calls.
#pragma once

#include "store/recording.h"

struct loop_line {
    const struct frame *frame; // inside the loop, or NULL if the calls share none of the user's functions
    uint32_t line;             // of the `for`, `while` or `do` in that frame's file, or 0 if it was not found
    const char *text;          // of that line
};

// For the events of one iteration. It reads the source if that is still as it was recorded, and goes by its
// indentation, so it needs no parser and suits Python too.
struct loop_line loop_line_find(struct arena *arena, const struct recording *recording,
                                const id_array *events);

// "the loop at solver.cu:88", or without its line "the loop around solver.cu:90".
const char *loop_line_name(struct arena *arena, const struct recording *recording, struct loop_line loop);
