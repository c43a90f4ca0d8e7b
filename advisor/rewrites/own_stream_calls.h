// Writes a single call so that it uses cudaStreamPerThread in place of the legacy stream.
#pragma once

#include "advisor/rewrites/rewrites.h"

// Whether it is a call in the default stream of the kind that the path recorded.
bool call_is_in_default_stream(const struct node *call, enum operation operation);

// Adds the call, and all others that its text in a macro makes. Returns NULL if they can be written so, or
// else why not.
const char *add_own_stream_call(const struct rewrite_context *context, struct node *call, node_array *calls);

void write_own_stream_call(const struct rewrite_context *context, struct node *call,
                           struct proposal *proposal);
