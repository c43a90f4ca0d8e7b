// The calls that a loop's graphs can hold, and the text that lets them.
#pragma once

#include "advisor/rewrites/rewrites.h"

enum {
    MOST_GRAPH_NODES = 32,     // as in helpers/graphs.txt
    CALLS_BEFORE_GRAPHS = 200, // in each run of the loop: a shorter one would not pay for making a graph
};

// The launches, fills, copies within the device and cuBLAS routines on the path's line, if all of them can be
// held; otherwise none. The caller frees the array.
node_array graph_calls_of_path(const struct rewrite_context *context, const struct call_path *path);

// By an accepted edit.
bool graph_call_is_written(const struct rewrite_context *context, const struct node *call);

// Edits such a call, unless that has been done.
void graph_call_write(const struct rewrite_context *context, struct node *call, struct proposal *proposal);

// Adds one of the helpers for graphs, and returns its name.
const char *graph_helper(const struct rewrite_context *context, const struct node *user, const char *name,
                         struct proposal *proposal);
