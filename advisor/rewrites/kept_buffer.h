// What the rewrites share that give one allocating call a device buffer of its own, which is kept between
// uses.
#pragma once

#include "advisor/rewrites/reuse.h"

// Completes a family that has one call, or its twins. Returns NULL, or why its buffer cannot be kept.
const char *complete_kept_family(const struct rewrite_context *context, struct buffer_family *family);

// Edits the family's calls, and predicts what becomes of them. Returns the name of the buffer's variable.
const char *edit_kept_family(const struct rewrite_context *context, const struct buffer_family *family,
                             struct proposal *proposal);
