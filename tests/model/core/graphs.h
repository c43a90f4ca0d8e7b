// A graph is a row of work. Its instance is a copy of it.
#pragma once

#include "work.h"

struct CUgraph_st {
    struct work *first;
    struct work *last;
};

CUgraph graph_new(void);
void graph_destroy(CUgraph graph);

// Takes the work over.
void graph_add_node(CUgraph graph, struct work *work);

size_t graph_node_count(CUgraph graph);
void graph_replace_node(CUgraph graph, size_t index, struct work *work);

CUgraph graph_copy(CUgraph graph);

// Fails unless both have the same kinds of work, in the same order.
CUresult graph_update(CUgraph instance, CUgraph graph);
