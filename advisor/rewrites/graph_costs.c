#include "advisor/rewrites/graph_costs.h"

#include "advisor/rewrites/graph_calls.h"
#include "analyzer/replay/graphs.h"

enum {
    LEAST_MEAN_NODES = 3,
    LEAST_MEAN_KEPT_NODES = 2,     // with the read-back
    LAUNCHES_TO_MAKE_GRAPHS = 120, // the time for that, in each run of the loop
};

struct prediction {
    const struct analysis *analysis;
    const struct graph_plan *plan;
    struct graph_builder builder;
    size_t calls_in_run;
    uint32_t stream;
};

static void hold(struct prediction *prediction, uint32_t event)
{
    const struct analysis *analysis = prediction->analysis;
    struct graph_builder *builder = &prediction->builder;
    if (analysis_event(analysis, event)->stream != prediction->stream ||
        builder->node_count == MOST_GRAPH_NODES ||
        analysis_path_of(analysis, event) == prediction->plan->starts_graph)
        graph_end(builder);
    graph_add(builder, event);
    prediction->stream = analysis_event(analysis, event)->stream;
}

static void add_call(struct prediction *prediction, uint32_t event, enum path_role role)
{
    struct graph_builder *builder = &prediction->builder;
    if (role == PATH_IS_SPARED)
        array_push(builder->changes, (struct change){event, CHANGE_DROP});
    if (role == PATH_READS_BACK)
        graph_read_back(builder, event);
    else if (role == PATH_IS_HELD && graph_can_hold(builder, event))
        hold(prediction, event);
    else if (graph_ignores(builder, event))
        graph_add(builder, event);
    else if (role != PATH_IS_SPARED)
        graph_end(builder);
}

static void add_calls(struct prediction *prediction)
{
    const struct analysis *analysis = prediction->analysis;
    struct change making = {.extra_ns = LAUNCHES_TO_MAKE_GRAPHS * analysis->timing.launch_ns};
    for (uint32_t i = 0; i < analysis->recording->events.count; i++) {
        enum path_role role = prediction->plan->roles[analysis_path_number(analysis, i)];
        bool counts = role == PATH_IS_HELD || role == PATH_READS_BACK;
        prediction->calls_in_run = role == PATH_IS_OUTSIDE ? 0 : prediction->calls_in_run + counts;
        making.event = i;
        if (counts && prediction->calls_in_run == CALLS_BEFORE_GRAPHS + 1)
            array_push(prediction->builder.changes, making);
        if (prediction->calls_in_run > CALLS_BEFORE_GRAPHS)
            add_call(prediction, i, role);
        else
            graph_end(&prediction->builder);
    }
    graph_end(&prediction->builder);
}

bool graphs_predict(const struct rewrite_context *context, const struct graph_plan *plan,
                    change_list *changes)
{
    const struct analysis *analysis = context->analysis;
    uint16_t *earlier_flags = change_flags_by_event(analysis->recording, &context->accepted->changes);
    struct prediction prediction = {
        analysis,
        plan,
        {&analysis->timing, earlier_flags, changes, plan->keeps_graphs ? GRAPH_KEPT : GRAPH_CAPTURED}};
    add_calls(&prediction);
    free(earlier_flags);
    size_t least_nodes = plan->keeps_graphs ? LEAST_MEAN_KEPT_NODES : LEAST_MEAN_NODES;
    return prediction.builder.graph_count > 0 &&
           prediction.builder.gathered_count >= least_nodes * prediction.builder.graph_count;
}
