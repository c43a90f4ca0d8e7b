#include "advisor/prove/download_rows.h"

#include "advisor/flow/search.h"

enum {
    AT_DOWNLOAD,
    PAST_DOWNLOAD
};

struct row_search {
    struct search search;
    bool has_unseen_work;
    const struct node *last;
    struct effects row; // of the downloads so far
    const struct node *next;
    bool is_broken;
};

static bool is_plain_download(const struct flow *flow, const struct node *call)
{
    if (!call || !node_calls(call, CALL_COPY) || !same_string(call->name, "cudaMemcpy") ||
        !copy_is_download(call) || call->flags & NODE_IS_REPLACED || node_is_removed(call))
        return false;
    struct effects own = {0};
    bool is_plain = true;
    effects_add_own(flow, call, &own);
    array_each (cell, &own.sets[DEVICE_WRITES])
        is_plain = is_plain && !cell_is_on_device(flow->cells, *cell);
    effects_free(&own);
    return is_plain;
}

// The arguments of the downloads so far must stay too, for the test of downloads_share_allocation.
static bool could_tell(const struct row_search *walk, const struct effects *own)
{
    const struct flow *flow = walk->search.flow;
    const char *name;
    return effects_read(flow, own, &walk->row.sets[DEVICE_WRITES], &name) ||
           cells_overlap(flow->cells, &own->sets[HOST_WRITES], &walk->row.sets[DEVICE_WRITES], &name) ||
           cells_overlap(flow->cells, &own->sets[HOST_WRITES], &walk->row.sets[DEVICE_READS], &name) ||
           cells_overlap(flow->cells, &own->sets[HOST_WRITES], &walk->row.sets[HOST_READS], &name) ||
           own->sets[FREED].count > 0;
}

// A download that is only queued no longer waits for the work before it.
static bool relies_on_wait(const struct row_search *walk, const struct effects *own)
{
    const struct flow *flow = walk->search.flow;
    const char *name;
    if (walk->has_unseen_work && (cells_are_exposed(flow, &own->sets[HOST_READS], false) ||
                                  cells_are_exposed(flow, &own->sets[HOST_WRITES], true)))
        return true;
    return cells_overlap(flow->cells, &own->sets[HOST_READS], &flow->all.sets[DEVICE_WRITES], &name) ||
           cells_overlap(flow->cells, &own->sets[HOST_WRITES], &flow->all.sets[DEVICE_WRITES], &name) ||
           cells_overlap(flow->cells, &own->sets[HOST_WRITES], &flow->all.sets[DEVICE_READS], &name);
}

static enum search_move seek_next(struct search *search, struct search_point *point)
{
    struct row_search *walk = (struct row_search *)search;
    const struct instruction *instruction = instruction_at(point->step);
    if (point->mode == AT_DOWNLOAD) {
        point->mode = PAST_DOWNLOAD;
        return SEARCH_ON;
    }
    struct effects own = {0};
    if (instruction->kind != DO_CALL)
        effects_add_all_of_step(search->flow, point->step, &own);
    bool is_at_home = point->step.instance->graph->function == walk->last->function;
    bool is_next =
        is_at_home && instruction->kind == DO_ENQUEUE && is_plain_download(search->flow, instruction->node) &&
        instruction->node->number != walk->last->number && (!walk->next || walk->next == instruction->node);
    bool leaves = instruction->kind == DO_EXIT || instruction->flags & IS_LOOP_HEAD ||
                  (is_at_home && (instruction->kind == DO_RETURN || instruction->kind == DO_UNWIND));
    walk->is_broken |=
        leaves || could_tell(walk, &own) || relies_on_wait(walk, &own) || (!is_next && own.flags != 0);
    walk->next = is_next ? instruction->node : walk->next;
    search->is_done = walk->is_broken;
    effects_free(&own);
    return is_next ? SEARCH_STOP : SEARCH_ON;
}

static node_array row_from(const struct flow *flow, const struct gpu_usage *usage, const struct node *first,
                           size_t most)
{
    struct row_search walk = {.next = first};
    node_array row = {0};
    while (walk.next && !walk.is_broken && row.count < most && !node_array_has(&row, walk.next)) {
        walk = (struct row_search){{flow, seek_next, .assumption = ALL_SUCCEED},
                                   find_unseen_work(usage) != NULL,
                                   walk.next,
                                   walk.row};
        array_push(&row, (struct node *)walk.last);
        effects_add(flow, walk.last, NULL, &walk.row);
        search_run_from(&walk.search, walk.last, DO_ENQUEUE, AT_DOWNLOAD);
    }
    effects_free(&walk.row);
    return row;
}

node_array download_row_through(const struct flow *flow, const struct gpu_usage *usage,
                                const struct node *call, size_t most)
{
    each_node (first, call->function->body) {
        node_array row =
            is_plain_download(flow, first) ? row_from(flow, usage, first, most) : (node_array){0};
        if (node_array_has(&row, call))
            return row;
        array_free(&row);
    }
    return (node_array){0};
}

// The pointer that an address is worked out from.
static const struct node *base_pointer(const struct node *address)
{
    const struct node *node = node_without_conversions(address);
    if (node->kind == NODE_BINARY && matches_any(node->sign, "[+-]") &&
        node->first_child->flags & (NODE_IS_POINTER | NODE_IS_ARRAY))
        return base_pointer(node->first_child);
    if (node->kind != NODE_ADDRESS && !(node->flags & NODE_IS_ARRAY))
        return node;
    node = node->kind == NODE_ADDRESS ? node_without_conversions(node->first_child) : node;
    while (node->kind == NODE_MEMBER && !(node->first_child->flags & NODE_IS_POINTER))
        node = node_without_conversions(node->first_child);
    return node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ? base_pointer(node->first_child)
                                                                       : node;
}

bool downloads_share_allocation(const node_array *row)
{
    const struct node *base = base_pointer(node_child(row->items[0], 1));
    array_each (call, row) {
        if (!node_is_same_place(base, base_pointer(node_child(*call, 1))))
            return false;
    }
    return true;
}
