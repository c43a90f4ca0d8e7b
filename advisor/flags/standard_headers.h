// Finds the headers of the C and C++ libraries. A libclang knows only where its own distribution keeps them,
// and not those of a cluster's module or an environment.
#pragma once

#include <stdbool.h>

#include "support/arena.h"
#include "support/array.h"

// A folder that is NULL is left to libclang.
struct standard_headers {
    const char *cpp_folder;     // holds <vector>
    const char *machine_folder; // holds <bits/c++config.h>
    const char *sysroot;        // holds usr/include/stdio.h
};

// Those of the user's compiler ($CXX, or g++ on PATH), else the system's, else those of a conda environment,
// else those that came with cuadvise.
struct standard_headers standard_headers_find(struct arena *arena);

void standard_headers_add_flags(struct arena *arena, const struct standard_headers *headers, bool is_c,
                                string_array *flags);
