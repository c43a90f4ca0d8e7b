// The flags with which libclang reads a source as its compiler did: for CUDA, as nvcc's host pass.
#pragma once

#include "advisor/flags/build_search.h"
#include "advisor/tree/sources.h"

struct parse_settings {
    const char *own_headers;  // the folder with `openmp`, `with_toolkit` and `without_toolkit`
    const char *toolkit;      // or NULL
    struct build_flags given; // by the user, for every file
    struct build build;
};

// An installed CUDA Toolkit with headers, or NULL.
const char *find_toolkit(struct arena *arena);

// The flags of the unit's own command, and then the given ones. Without a command, it guesses the folders of
// the headers, and whether a C++ file was compiled as CUDA.
void compile_flags_for(struct arena *arena, const struct parse_settings *settings,
                       const struct sources *sources, const struct source *unit, string_array *flags);
