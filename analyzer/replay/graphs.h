// What calls would cost as the nodes of CUDA graphs.
#pragma once

#include "analyzer/replay/replay.h"

enum graph_use {
    GRAPH_MADE_ONCE, // which also spares the host a library's or a script's work for each node
    GRAPH_CAPTURED,  // each time
    GRAPH_KEPT,      // the program still passes each call, but only to compare its arguments
};

// Is given one thread's calls in order.
struct graph_builder {
    const struct timing *timing;
    const uint16_t *earlier_flags; // of other changes, for each event
    change_list *changes;
    enum graph_use use;
    id_array calls; // of the open graph: its nodes, and what lies between them
    size_t node_count;
    size_t graph_count; // so far
    size_t gathered_count;
};

// The caller frees the array, which has the flags of all changes to each event.
uint16_t *change_flags_by_event(const struct recording *recording, const change_list *changes);

// Whether the call is gone, or has no use for the GPU's having been given the work before it.
bool graph_ignores(const struct graph_builder *builder, uint32_t event);

// Whether it gives a stream work without blocking, and is not slow for loading code, which a graph needs too.
bool graph_can_hold(const struct graph_builder *builder, uint32_t event);

// Adds a call that the graph holds or ignores.
void graph_add(struct graph_builder *builder, uint32_t event);

// Ends the graph with a small download, which the host watches for.
void graph_read_back(struct graph_builder *builder, uint32_t event);

// Adds the changes for the open graph. The builder then holds no memory.
void graph_end(struct graph_builder *builder);
