// Translates the flags of nvcc, GCC or Clang into those that libclang needs. A flag that it does not know
// may abort the parse, write a file or load a plug-in, so only known ones are passed on.
#pragma once

#include <stdbool.h>

#include "support/arena.h"
#include "support/array.h"

// Where a command ran.
struct build_place {
    const char *folder;
    // If the tree has been moved since: where it was, and where it is. Otherwise NULL.
    const char *old_root;
    const char *new_root;
};

// A zeroed one is empty. Its strings live in the arena, or are the command's own.
struct build_flags {
    string_array for_parser;
    string_array left_out;
    const char *language; // as libclang's -x names it, or NULL
    const char *c_standard;
    const char *cpp_standard;
    const char *problem; // why some flags are missing, or NULL
};

// Adds to `flags`. Only nvcc takes a value with commas for a list.
void build_flags_read(struct arena *arena, struct build_flags *flags, const string_array *words, bool is_nvcc,
                      const struct build_place *place);
void build_flags_free(struct build_flags *flags);

// Whether a folder holds the headers of the system, of a CUDA Toolkit or of MPI, which are never edited.
bool is_system_folder(struct arena *arena, const char *folder);
