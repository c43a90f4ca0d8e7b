// Where the accepted edits have taken calls away or added some, which the flow graph does not show.
#pragma once

#include "advisor/rewrites/rewrites.h"

// Sets the marks of held_work.h for them, by node. Returns the code around each added call that belongs to no
// statement. The caller frees that.
node_array mark_other_edits(const struct rewrite_context *context, const struct node *loop, uint8_t *marks);
