// The flags with which libclang reads a source as nvcc's host pass would.
#pragma once

#include "advisor/sources.h"

struct parse_settings {
    const char *own_headers; // the folder with `with_toolkit` and `without_toolkit`
    const char *toolkit;     // or NULL
    string_array extra_flags;
};

// An installed CUDA Toolkit with headers, or NULL.
const char *find_toolkit(struct arena *arena);

// Debug info has no flags, so each folder that holds a recorded source is searched for headers.
void compile_flags_for(struct arena *arena, const struct parse_settings *settings,
                       const struct sources *sources, const struct source *unit, string_array *flags);
