// The calls that a loop's graphs can hold, and the text that lets them.
#pragma once

#include "advisor/rewrites/rewrites.h"

enum {
    MOST_GRAPH_NODES = 32,     // as in helpers/graphs.txt
    CALLS_BEFORE_GRAPHS = 200, // in each run of the loop: a shorter one would not pay for making a graph
};

enum graph_form {
    FORM_CAPTURED,
    FORM_NOTED, // as far as each call can be, and with the read-backs
};

// The launches, fills, copies and library routines on the path's line, if all of them can go into a graph;
// otherwise none. The caller frees the array.
node_array graph_calls_of_path(const struct rewrite_context *context, const struct call_path *path,
                               enum graph_form form);

// What such a call is to the proof, as it has been written or would be.
unsigned graph_call_marks(const struct rewrite_context *context, const struct node *call,
                          enum graph_form form);

// By an accepted edit.
bool graph_call_is_written(const struct rewrite_context *context, const struct node *call);

// Edits such a call, unless that has been done.
void graph_call_write(const struct rewrite_context *context, struct node *call, enum graph_form form,
                      struct proposal *proposal);

struct helper_options graph_helper_options(struct arena *arena);

// Adds one of the helpers for graphs, and returns its name.
const char *graph_helper(const struct rewrite_context *context, const struct node *user, const char *name,
                         struct proposal *proposal);
