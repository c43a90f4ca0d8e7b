// Lets a loop's launches reach the GPU as CUDA graphs. They are captured anew each time, so any argument may
// change, and what is held is launched before anything that could tell.
#include "advisor/prove/held_work.h"
#include "advisor/rewrites/graph_calls.h"
#include "advisor/rewrites/other_edits.h"
#include "advisor/rewrites/wait_places.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/graphs.h"

enum {
    MOST_PLACES = 12,
    LEAST_MEAN_NODES = 3,
    LAUNCHES_TO_MAKE_GRAPHS = 120, // the time for that, in each run of the loop
};

enum path_role {
    PATH_IS_OUTSIDE,
    PATH_IS_INSIDE,
    PATH_IS_HELD,
};

struct gathering {
    const struct rewrite_context *context;
    const struct call_path *busiest;
    const node_array *loops; // around that
    struct node *loop;
    uint8_t *marks; // by node
    uint8_t *roles; // by path
    node_array calls;
    node_array places;
    id_set unheld_calls;
    const char *doubt;
};

static void add_calls(struct gathering *gathering, const node_array *calls)
{
    array_each (call, calls) {
        if (!(gathering->marks[(*call)->number] & MARK_IS_HELD))
            array_push(&gathering->calls, *call);
        gathering->marks[(*call)->number] |= MARK_IS_HELD;
    }
}

// A call that the loop seldom makes is not worth an edit.
static void find_calls(struct gathering *gathering)
{
    const size_t notable_one_in = 100;
    const struct analysis *analysis = gathering->context->analysis;
    for (size_t i = 0; i < analysis->paths.list.count; i++) {
        const struct call_path *path = &analysis->paths.list.items[i];
        if (!event_may_be_within(analysis, path->events[0], gathering->loop))
            continue;
        node_array calls = path->count * notable_one_in >= gathering->busiest->count
                               ? graph_calls_of_path(gathering->context, path)
                               : (node_array){0};
        gathering->roles[i] = calls.count > 0 ? PATH_IS_HELD : PATH_IS_INSIDE;
        add_calls(gathering, &calls);
        array_free(&calls);
    }
    array_each (call, &gathering->context->flow->program->calls) {
        if (graph_call_is_written(gathering->context, *call))
            gathering->marks[(*call)->number] |= MARK_IS_HELD;
    }
}

// The innermost statement around the step that can take a call in front of it, or NULL.
static struct node *find_place(const struct gathering *gathering, struct step step)
{
    for (;; step = step.instance->callers.items[0]) {
        for (const struct node *node = instruction_at(step)->node; node; node = node->parent) {
            if (node == gathering->loop)
                return NULL;
            if (statement_of(node) == node &&
                place_can_take_call(gathering->context, (struct wait_place){(struct node *)node}))
                return (struct node *)node;
        }
        if (step.instance->callers.count != 1 ||
            step.instance->callers.items[0].instance->number >= step.instance->number)
            return NULL;
    }
}

// A place that was there before the search has not helped.
static const char *add_places(struct gathering *gathering, const step_array *noticing)
{
    struct arena *arena = gathering->context->arena;
    node_array known = gathering->places;
    array_each (step, noticing) {
        struct node *place = find_place(gathering, *step);
        known.items = gathering->places.items;
        if (!place || node_array_has(&known, place))
            return arena_format(
                arena,
                "the graph would have to be launched before the code at %s, which leaves no room for that",
                step_place(arena, *step));
        if (!node_array_has(&gathering->places, place))
            array_push(&gathering->places, place);
    }
    array_each (place, &gathering->places)
        gathering->marks[(*place)->number] |= MARK_SUBMITS;
    return NULL;
}

static const char *find_added_call(const struct gathering *gathering, const node_array *unplaced,
                                   const id_set *functions)
{
    array_each (node, unplaced) {
        if (id_set_has(functions, (*node)->function->number))
            return arena_format(gathering->context->arena, "another edit adds a call to the code at %s",
                                node_place(gathering->context->arena, *node));
    }
    return NULL;
}

// The graph is launched by code that one of the files has compiled.
static const char *find_mixed_streams(const struct gathering *gathering)
{
    array_each (call, &gathering->calls) {
        const struct function *function = (*call)->function;
        if (gathering->context->flow->program->may_have_per_thread_streams &&
            (function->is_included || function->source != gathering->calls.items[0]->function->source ||
             helper_named(&gathering->context->accepted->helpers, "graph_batch")))
            return "stream 0 may be the thread's own in only some of the files";
    }
    return NULL;
}

static const char *find_pinned_members(const struct rewrite_context *context)
{
    return helper_named(&context->accepted->helpers, "pinned_allocator")
               ? "a vector that another edit pins may be allocated or freed while a graph is captured"
               : NULL;
}

// Adds places until nothing can tell that work is held.
static const char *find_places(struct gathering *gathering)
{
    const struct rewrite_context *context = gathering->context;
    struct held_question question = {context->flow, gathering->loop, gathering->marks};
    node_array unplaced = mark_other_edits(context, gathering->loop, gathering->marks);
    const char *problem = NULL;
    for (bool is_complete = false; !is_complete && !problem;) {
        struct held_answer answer = held_work_check(context->arena, &question);
        is_complete = answer.noticing.count == 0;
        gathering->doubt =
            either(answer.doubt, either(find_mixed_streams(gathering), find_pinned_members(context)));
        id_set_add_all(&gathering->unheld_calls, &answer.unheld_calls);
        problem = either(answer.obstacle, find_added_call(gathering, &unplaced, &answer.functions));
        problem = problem ? problem : add_places(gathering, &answer.noticing);
        held_answer_free(&answer);
    }
    array_free(&unplaced);
    return problem;
}

static bool has_recorded_call(const struct analysis *analysis, const struct node *statement)
{
    array_each (path, &analysis->paths.list) {
        if (path->stack != 0 && event_may_be_within(analysis, path->events[0], statement))
            return true;
    }
    return false;
}

// The recording does not show when such a place is passed.
static bool has_silent_place_in_each_round(const struct gathering *gathering)
{
    array_each (place, &gathering->places) {
        if (!has_recorded_call(gathering->context->analysis, *place) &&
            loops_free_of(gathering->context, gathering->loops, *place) == 0)
            return true;
    }
    return false;
}

static void predict_calls(const struct gathering *gathering, struct graph_builder *builder)
{
    const struct analysis *analysis = gathering->context->analysis;
    bool ends_each_round = has_silent_place_in_each_round(gathering);
    size_t calls_in_run = 0;
    uint32_t stream = 0;
    for (uint32_t i = 0; i < analysis->recording->events.count; i++) {
        enum path_role role = gathering->roles[analysis_path_number(analysis, i)];
        calls_in_run = role == PATH_IS_OUTSIDE ? 0 : calls_in_run + (role == PATH_IS_HELD);
        bool is_held =
            role == PATH_IS_HELD && calls_in_run > CALLS_BEFORE_GRAPHS && graph_can_hold(builder, i);
        if (role != PATH_IS_OUTSIDE && !is_held && graph_ignores(builder, i)) {
            graph_add(builder, i);
            continue;
        }
        if (!is_held || analysis_event(analysis, i)->stream != stream ||
            builder->node_count == MOST_GRAPH_NODES ||
            (ends_each_round && analysis_path_of(analysis, i) == gathering->busiest))
            graph_end(builder);
        if (is_held && calls_in_run == CALLS_BEFORE_GRAPHS + 1)
            array_push(builder->changes,
                       (struct change){i, .extra_ns = LAUNCHES_TO_MAKE_GRAPHS * analysis->timing.launch_ns});
        if (is_held)
            graph_add(builder, i);
        stream = analysis_event(analysis, i)->stream;
    }
    graph_end(builder);
}

// Returns whether the graphs are large enough to be worth making.
static bool predict(const struct gathering *gathering, change_list *changes)
{
    const struct analysis *analysis = gathering->context->analysis;
    uint16_t *earlier_flags =
        change_flags_by_event(analysis->recording, &gathering->context->accepted->changes);
    struct graph_builder builder = {&analysis->timing, earlier_flags, changes, .is_captured_each_time = true};
    predict_calls(gathering, &builder);
    free(earlier_flags);
    return builder.graph_count > 0 && builder.gathered_count >= LEAST_MEAN_NODES * builder.graph_count;
}

static bool has_twin_before(const node_array *nodes, struct node *const *node)
{
    for (struct node *const *other = nodes->items; other < node; other++) {
        if (node_is_twin(*other, *node))
            return true;
    }
    return false;
}

static bool submits_already(const struct rewrite_context *context, const struct node *place)
{
    array_each (known, &context->accepted->graph_places) {
        if (node_is_twin(*known, place))
            return true;
    }
    return false;
}

static const char *write_places(const struct gathering *gathering, struct proposal *proposal)
{
    const struct rewrite_context *context = gathering->context;
    array_each (place, &gathering->places) {
        if (has_twin_before(&gathering->places, place) || submits_already(context, *place))
            continue;
        const char *name = graph_helper(context, *place, "submit_graph", proposal);
        edit_surround(context->arena, &proposal->edits, *place, arena_format(context->arena, "%s();\n", name),
                      "");
        array_push(&proposal->graph_places, *place);
    }
    return proposal->graph_places.count > MOST_PLACES
               ? arena_format(context->arena, "the graph would have to be launched at %zu places in the loop",
                              proposal->graph_places.count)
               : NULL;
}

static void let_owed_wait_submit(const struct gathering *gathering, struct proposal *proposal)
{
    const struct rewrite_context *context = gathering->context;
    if (context->accepted->wait_places.count == 0)
        return;
    helper_add(context->arena, &proposal->helpers, context->accepted->wait_places.items[0].statement,
               "pay_owed_wait", (struct helper_options){"graphs"});
    array_last(&proposal->helpers)->replaces_earlier = true;
}

static const char *write_proposal(const struct gathering *gathering, proposal_list *proposals)
{
    const struct rewrite_context *context = gathering->context;
    struct proposal proposal = {
        .action = arena_format(context->arena, "give the GPU the launches of the loop at %s as CUDA graphs",
                               node_place(context->arena, gathering->loop)),
        .doubt = gathering->doubt,
        .assumption = "no other thread uses the GPU during the loop, the host waits before it uses a "
                      "kernel's memory, code out of sight neither resets the device nor calls the edited "
                      "code, and libraries do the same in a graph",
    };
    const char *scope = graph_helper(context, gathering->loop, "WITH_GRAPHS", &proposal);
    edit_insert_before(context->arena, &proposal.edits, gathering->loop,
                       arena_format(context->arena, "%s\n", scope));
    array_each (number, &gathering->unheld_calls)
        array_push(&proposal.unheld_calls, context->flow->program->nodes.items[*number]);
    array_each (call, &gathering->calls)
        graph_call_write(context, *call, &proposal);
    let_owed_wait_submit(gathering, &proposal);
    const char *problem = write_places(gathering, &proposal);
    if (!problem && !predict(gathering, &proposal.changes))
        problem = "too few launches follow each other without a wait or another call in between";
    if (problem)
        proposal_free(&proposal);
    else
        array_push(proposals, proposal);
    return problem;
}

static bool is_case_of_outer_switch(const struct node *node, const struct node *loop)
{
    if (node->kind != NODE_LABEL || (node->name && node->name[0] != '\0'))
        return false;
    while (node != loop && node->kind != NODE_SWITCH)
        node = node->parent;
    return node == loop;
}

static const char *check_loop(const struct rewrite_context *context, const struct node *loop)
{
    struct arena *arena = context->arena;
    if (!function_is_readable(loop->function))
        return loop->function->body->hidden->why;
    if (loop->flags & NODE_IN_MACRO || loop->parent->flags & NODE_IN_MACRO || follows_pragma(arena, loop))
        return arena_format(arena, "a macro or a #pragma governs the loop at %s", node_place(arena, loop));
    each_node (node, loop) {
        if (is_case_of_outer_switch(node, loop))
            return arena_format(arena, "a jump can enter the loop at %s", node_place(arena, node));
    }
    return check_plain_helper_room(arena, context->flow->program, loop);
}

static const char *propose_for_loop(struct gathering gathering, proposal_list *proposals)
{
    const struct rewrite_context *context = gathering.context;
    const struct analysis *analysis = context->analysis;
    const char *problem = check_loop(context, gathering.loop);
    gathering.marks = allocate(context->flow->program->nodes.count, sizeof *gathering.marks);
    gathering.roles = allocate(analysis->paths.list.count, sizeof *gathering.roles);
    if (!problem)
        find_calls(&gathering);
    if (!problem && gathering.calls.count == 0)
        problem = "no launch can go into a graph: a macro or a library makes it, its arguments do more than "
                  "give values, or its kernel may print";
    problem = problem ? problem : find_places(&gathering);
    problem = problem ? problem : write_proposal(&gathering, proposals);
    free(gathering.marks);
    free(gathering.roles);
    array_free(&gathering.calls);
    array_free(&gathering.places);
    array_free(&gathering.unheld_calls);
    return problem;
}

static bool sources_mention(const struct program *program, const char *patterns)
{
    array_each (source, &program->sources->list) {
        if ((*source)->is_users && matches_any(text_string(&(*source)->contents), patterns))
            return true;
    }
    return false;
}

static const char *check_program(const struct rewrite_context *context)
{
    const struct recording *recording = context->analysis->recording;
    if (program_captures(context))
        return "the program captures graphs of its own";
    if (recording->threads.count > recording->processes.count)
        return "several threads use CUDA, and a wait of one would fail while another captures a graph";
    if (sources_mention(context->flow->program, "*cluster_dims* *__block_size__*"))
        return "a kernel with clusters takes only some grids";
    return NULL;
}

// The outermost loop comes first, as each run of it makes its graphs anew.
static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const char *problem = check_program(context);
    if (finding->changes.count == 0 || problem)
        return problem;
    node_array loops = loops_of_path(context, finding->path);
    for (size_t i = loops.count; i-- > 0;)
        problem = either(
            problem,
            propose_for_loop((struct gathering){context, finding->path, &loops, loops.items[i]}, proposals));
    problem = loops.count > 0 ? problem : "the loop is not in the sources that were parsed";
    array_free(&loops);
    return problem;
}

const struct buffer_rewrite gather_launches = {"launch.bound", propose, .turn = TURN_AFTER_ALL};
