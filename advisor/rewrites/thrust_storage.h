// Gives Thrust's algorithms and vectors the helper `pool_allocator`.
#pragma once

#include "advisor/rewrites/rewrites.h"

// Edits the calls on the path's line. Returns NULL, or why it could not.
const char *edit_thrust_storage(const struct rewrite_context *context, const struct call_path *path,
                                struct helper_options options, struct proposal *proposal);
