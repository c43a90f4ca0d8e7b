// Writes edits as a unified diff, which `patch -p1` and `git apply` take.
#pragma once

#include "advisor/edit/text_edits.h"

// The folder that the diff's paths start from: `current` if all edited files lie in it, or else the nearest
// one above it in which they do. Both tools refuse a path with "..".
const char *diff_root(struct arena *arena, const text_edit_list *edits, const char *current);

// The edits must not overlap.
void diff_write(struct text *diff, const text_edit_list *edits, const char *root);
