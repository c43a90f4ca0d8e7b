#include "analyzer/replay/graphs.h"

#include "analyzer/model/calls.h"

// As shares and multiples of a typical launch, which sets the scale for the recording's machine.
enum {
    CAPTURES_IN_A_LAUNCH = 5, // with the update of the node
    COMPARISONS_IN_A_LAUNCH = 20,
    LONGEST_LAUNCH = 10,
    LONGEST_LIBRARY_WORK = 4,  // on the host, for one node
    LONGEST_SCRIPT_WORK = 100, // more is taken to be the program's own
};

uint16_t *change_flags_by_event(const struct recording *recording, const change_list *changes)
{
    uint16_t *flags = allocate(recording->events.count, sizeof *flags);
    array_each (change, changes)
        flags[change->event] |= (uint16_t)change->flags;
    return flags;
}

static const struct event *event_of(const struct graph_builder *builder, uint32_t index)
{
    return &builder->timing->recording->events.items[index];
}

bool graph_ignores(const struct graph_builder *builder, uint32_t event)
{
    enum operation operation = event_of(builder, event)->operation;
    bool is_gone = (builder->earlier_flags[event] & (CHANGE_DROP | CHANGE_KEEP_WAIT)) == CHANGE_DROP;
    return is_gone || operation == OP_ERROR_QUERY || operation == OP_OTHER || operation == OP_INSPECT ||
           operation == OP_CLOCK_READ;
}

bool graph_can_hold(const struct graph_builder *builder, uint32_t event)
{
    unsigned flags = builder->earlier_flags[event];
    struct call_timing call = timing_of_call(builder->timing, event);
    bool blocks = (call.waits && !(flags & CHANGE_NO_WAIT)) || flags & (CHANGE_BLOCK | CHANGE_DROP);
    return event_is_stream_operation(event_of(builder, event)) &&
           event_of(builder, event)->operation != OP_GRAPH_LAUNCH && !blocks &&
           (flags & CHANGE_OWN || call.own_ns <= LONGEST_LAUNCH * builder->timing->launch_ns);
}

void graph_add(struct graph_builder *builder, uint32_t event)
{
    bool is_node = !graph_ignores(builder, event);
    builder->node_count += is_node;
    if (builder->node_count > 0)
        array_push(&builder->calls, event);
}

static bool has_script_frame(const struct recording *recording, uint32_t stack)
{
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        if (stack_frame_at(recording, stack, depth)->flags & FRAME_SCRIPT)
            return true;
    }
    return false;
}

// Whether the host's work before a call is part of making it, which a launch of the same graph again would
// spare.
static bool is_dispatch(const struct graph_builder *builder, uint32_t index, int64_t gap_ns)
{
    int64_t launch_ns = builder->timing->launch_ns;
    return gap_ns <= LONGEST_LIBRARY_WORK * launch_ns ||
           (gap_ns <= LONGEST_SCRIPT_WORK * launch_ns &&
            has_script_frame(builder->timing->recording, event_of(builder, index)->stack));
}

// What the host still does for a call and in front of it, before the graph is launched.
static int64_t host_part_ns(const struct graph_builder *builder, uint32_t index, int64_t gap_ns)
{
    int64_t launch_ns = graph_ignores(builder, index) ? 0 : builder->timing->launch_ns;
    if (builder->use == GRAPH_MADE_ONCE)
        return is_dispatch(builder, index, gap_ns) ? 0 : gap_ns;
    return gap_ns + launch_ns / (builder->use == GRAPH_KEPT ? COMPARISONS_IN_A_LAUNCH : CAPTURES_IN_A_LAUNCH);
}

// The GPU gets nothing until the host has come to the last node, so the host's part goes in front of the
// first.
static void add_changes(struct graph_builder *builder)
{
    int64_t launch_ns = builder->timing->launch_ns;
    size_t first = builder->changes->count;
    int64_t held_ns = 0;
    array_each (index, &builder->calls) {
        bool is_node = !graph_ignores(builder, *index);
        int64_t gap_ns = timing_of_call(builder->timing, *index).gap_ns;
        struct change change = {*index, .extra_ns = -gap_ns};
        change.flags =
            is_node || builder->use == GRAPH_MADE_ONCE ? CHANGE_OWN | CHANGE_IN_GRAPH : CHANGE_IN_GRAPH;
        held_ns += host_part_ns(builder, *index, gap_ns);
        array_push(builder->changes, change);
    }
    struct change *launch = &builder->changes->items[first];
    *launch = (struct change){launch->event, CHANGE_OWN, .own_ns = launch_ns,
                              .extra_ns = launch->extra_ns + held_ns};
}

// Nobody would make a graph of a node or two, but an edit that cannot tell does.
void graph_end(struct graph_builder *builder)
{
    while (builder->use != GRAPH_MADE_ONCE && builder->calls.count > 0 &&
           graph_ignores(builder, *array_last(&builder->calls)))
        builder->calls.count--;
    if (builder->node_count > (builder->use == GRAPH_MADE_ONCE ? 2 : 0)) {
        add_changes(builder);
        builder->graph_count++;
        builder->gathered_count += builder->node_count;
    }
    builder->node_count = 0;
    array_free(&builder->calls);
}

// The node that sends the bytes, and their way to the host, take about as long as a launch.
void graph_read_back(struct graph_builder *builder, uint32_t event)
{
    builder->gathered_count += builder->node_count > 0;
    graph_end(builder);
    array_push(builder->changes, (struct change){event, CHANGE_OWN, .own_ns = builder->timing->launch_ns});
}
