#include "graphs.h"

#include <stdlib.h>

#include "settings.h"

CUgraph graph_new(void)
{
    CUgraph graph = calloc(1, sizeof *graph);
    if (!graph)
        give_up("the host is out of memory");
    return graph;
}

void graph_destroy(CUgraph graph)
{
    for (struct work *node = graph->first, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    free(graph);
}

void graph_add_node(CUgraph graph, struct work *work)
{
    work->next = NULL;
    if (graph->first)
        graph->last->next = work;
    else
        graph->first = work;
    graph->last = work;
}

size_t graph_node_count(CUgraph graph)
{
    size_t count = 0;
    for (const struct work *node = graph->first; node; node = node->next)
        count++;
    return count;
}

void graph_replace_node(CUgraph graph, size_t index, struct work *work)
{
    struct work **link = &graph->first;
    for (size_t i = 0; i < index; i++)
        link = &(*link)->next;
    work->next = (*link)->next;
    if (!work->next)
        graph->last = work;
    free(*link);
    *link = work;
}

CUgraph graph_copy(CUgraph graph)
{
    CUgraph copy = graph_new();
    for (const struct work *node = graph->first; node; node = node->next)
        graph_add_node(copy, work_copy(node));
    return copy;
}

CUresult graph_update(CUgraph instance, CUgraph graph)
{
    const struct work *old = instance->first;
    const struct work *new = graph->first;
    while (old && new && old->kind == new->kind) {
        old = old->next;
        new = new->next;
    }
    if (old || new)
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    CUgraph other = graph_copy(graph);
    struct CUgraph_st replaced = *instance;
    *instance = *other;
    *other = replaced;
    graph_destroy(other);
    return CUDA_SUCCESS;
}
