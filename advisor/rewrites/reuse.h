// What the rewrites share that take a repeated allocation from a store of freed buffers.
#pragma once

#include "advisor/prove/buffer_family.h"
#include "advisor/rewrites/rewrites.h"

// Starts a family with the allocations on the path's line, and completes it. Returns NULL, or why it cannot
// change.
const char *family_of_path(const struct rewrite_context *context, const struct call_path *path,
                           const struct family_rules *rules, struct buffer_family *family);

// Whether each of these calls can be given another name, and that of a helper in front of it.
const char *check_can_rename(const struct rewrite_context *context, const node_array *calls);
const char *check_can_rename_without_cuda(const struct rewrite_context *context, const node_array *calls);

// Whether the kept pinned buffers can serve a family: they must not outlive a reset.
const char *check_can_keep(const struct rewrite_context *context, const struct buffer_family *family);

// The recorded allocations of these calls, in order. The caller frees them.
id_array allocations_made_by(const struct analysis *analysis, const node_array *calls);

void rename_to_helper(const struct rewrite_context *context, struct node *call, const char *helper,
                      struct helper_options options, struct proposal *proposal);

// For a helper that has several functions, each with its name in front.
void rename_to_part(const struct rewrite_context *context, struct node *call, const char *helper,
                    const char *part, struct proposal *proposal);
