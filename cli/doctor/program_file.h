// What an executable or a shared library says of itself, without being run.
#pragma once

#include <stdbool.h>

#include "cli/doctor/fat_binary.h"
#include "support/arena.h"

enum program_kind {
    PROGRAM_OTHER,   // neither an executable nor a shared library, or damaged
    PROGRAM_FOREIGN, // for another processor than ours
    PROGRAM_STATIC,
    PROGRAM_DYNAMIC,
    PROGRAM_LIBRARY,
};

// Strings live in the arena.
struct program_file {
    enum program_kind kind;
    bool has_lines;         // for some of its host code
    bool has_cuda_lines;    // for the host code of some CUDA source
    const char *debug_link; // the name that it gives for a separate debug file, or NULL
    const char *debug_file; // the separate file that was found, or NULL
    struct device_images device_images;
};

// The file must be a regular one. Debug info is searched where `record` searches it.
struct program_file program_file_read(struct arena *arena, const char *path);
