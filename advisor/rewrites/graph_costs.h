// What the graph patch changes in the recorded calls.
#pragma once

#include "advisor/rewrites/rewrites.h"

enum path_role {
    PATH_IS_OUTSIDE,
    PATH_IS_INSIDE,
    PATH_IS_HELD,
    PATH_READS_BACK,
    PATH_IS_SPARED, // a library makes it beside its work, and so not when the graph is launched again
};

struct graph_plan {
    const uint8_t *roles; // by path
    bool keeps_graphs;
    const struct call_path *starts_graph; // with each of its calls, or NULL
};

// Returns whether the graphs are large enough to be worth making.
bool graphs_predict(const struct rewrite_context *context, const struct graph_plan *plan,
                    change_list *changes);
