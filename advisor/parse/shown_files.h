// The files that libclang is shown in the place of those on disk. Every byte keeps its offset.
#pragma once

#include "advisor/parse/clang_library.h"
#include "advisor/tree/sources.h"

// Names the toolkit's cuda.h, which clang would otherwise take from the user's folders if they have one.
#define TOOLKITS_HEADER_MACRO "CUADVISE_TOOLKITS_CUDA_H"

typedef ARRAY(struct CXUnsavedFile) replaced_files;

// `replaced`, which may be NULL, and what clang reads otherwise than nvcc. New texts are the arena's, and the
// caller frees the array.
replaced_files shown_files(struct arena *arena, const struct sources *sources,
                           const replaced_files *replaced);
