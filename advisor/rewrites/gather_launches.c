// Lets a loop's launches reach the GPU as CUDA graphs. They are captured anew or compared each time, so any
// argument may change, and what is held is launched before anything that could tell.
#include "advisor/prove/held_work.h"
#include "advisor/rewrites/graph_calls.h"
#include "advisor/rewrites/graph_costs.h"
#include "advisor/rewrites/other_edits.h"
#include "advisor/rewrites/read_backs.h"
#include "advisor/rewrites/wait_places.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

enum {
    MOST_PLACES = 12
};

struct gathering {
    const struct rewrite_context *context;
    const struct call_path *busiest;
    const node_array *loops; // around that
    struct node *loop;
    enum graph_form form;
    bool reads_back;
    bool has_recorded_free;
    uint8_t *marks; // by node
    uint8_t *roles; // by path
    node_array calls;
    node_array places;
    id_set unheld_calls;
    const char *doubt;
    const char *hidden_code_doubt;
};

static void add_calls(struct gathering *gathering, const node_array *calls)
{
    array_each (call, calls) {
        if (!node_array_has(&gathering->calls, *call))
            array_push(&gathering->calls, *call);
    }
}

static enum path_role role_of(const struct gathering *gathering, const node_array *calls,
                              const struct call_path *path)
{
    if (calls->count == 0)
        return PATH_IS_INSIDE;
    bool reads_back =
        graph_call_marks(gathering->context, calls->items[0], gathering->form) & MARK_READS_BACK;
    if (reads_back && path->operation == OP_COPY)
        return PATH_READS_BACK;
    return path->operation == OP_LAUNCH || path->operation == OP_MEMSET || path->operation == OP_COPY
               ? PATH_IS_HELD
               : PATH_IS_SPARED;
}

// A call that the loop seldom makes is not worth an edit.
static void find_calls(struct gathering *gathering)
{
    const size_t notable_one_in = 100;
    const struct rewrite_context *context = gathering->context;
    const struct analysis *analysis = context->analysis;
    for (size_t i = 0; i < analysis->paths.list.count; i++) {
        const struct call_path *path = &analysis->paths.list.items[i];
        if (!event_may_be_within(analysis, path->events[0], gathering->loop))
            continue;
        node_array calls = path->count * notable_one_in >= gathering->busiest->count
                               ? graph_calls_of_path(context, path, gathering->form)
                               : (node_array){0};
        gathering->roles[i] = role_of(gathering, &calls, path);
        gathering->reads_back |= gathering->roles[i] == PATH_READS_BACK;
        gathering->has_recorded_free |= path->operation == OP_FREE;
        add_calls(gathering, &calls);
        array_free(&calls);
    }
    array_each (call, &context->flow->program->calls) {
        if (node_array_has(&gathering->calls, *call) || graph_call_is_written(context, *call))
            gathering->marks[(*call)->number] |= graph_call_marks(context, *call, gathering->form);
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

static bool has_recorded_call(const struct analysis *analysis, const struct node *statement)
{
    array_each (path, &analysis->paths.list) {
        if (path->stack != 0 && event_may_be_within(analysis, path->events[0], statement))
            return true;
    }
    return false;
}

// Of the first of these loops.
static bool is_silent_in_each_round(const struct rewrite_context *context, const node_array *loops,
                                    const struct node *statement)
{
    return !has_recorded_call(context->analysis, statement) && loops_free_of(context, loops, statement) == 0;
}

// A place for it would cut every graph short.
static bool trust_hidden_code(struct gathering *gathering, struct step step)
{
    const struct node *node = instruction_at(step)->node;
    if (!step_is_hidden_statement(step) || gathering->marks[node->number] & MARK_NOTICES ||
        !is_silent_in_each_round(gathering->context, &(node_array){&gathering->loop, 1, 1}, node))
        return false;
    gathering->marks[node->number] |= MARK_IS_TRUSTED;
    gathering->hidden_code_doubt = explain_unknown(gathering->context->arena, step);
    return true;
}

// A place that was there before the search has not helped.
static const char *add_places(struct gathering *gathering, const step_array *noticing)
{
    struct arena *arena = gathering->context->arena;
    node_array known = gathering->places;
    array_each (step, noticing) {
        if (trust_hidden_code(gathering, *step))
            continue;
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
    struct held_question question = {context->flow, gathering->loop, gathering->marks,
                                     gathering->has_recorded_free};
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

// The recording does not show when such a place is passed.
static bool has_silent_place_in_each_round(const struct gathering *gathering)
{
    array_each (place, &gathering->places) {
        if (is_silent_in_each_round(gathering->context, gathering->loops, *place))
            return true;
    }
    return false;
}

static bool predict(const struct gathering *gathering, change_list *changes)
{
    struct graph_plan plan = {gathering->roles, gathering->form == FORM_NOTED,
                              has_silent_place_in_each_round(gathering) ? gathering->busiest : NULL};
    return graphs_predict(gathering->context, &plan, changes);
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

static const char *list_assumptions(const struct gathering *gathering)
{
    bool has_routine = false;
    array_each (call, &gathering->calls)
        has_routine |= node_calls(*call, CALL_LIBRARY_WORK);
    return arena_format(
        gathering->context->arena,
        "no other thread uses the GPU during the loop, the host waits before it uses a kernel's memory, "
        "%s%sand code out of sight neither resets the device nor calls the edited code",
        has_routine ? "libraries do the same in a graph as in a call with the same arguments, " : "",
        gathering->hidden_code_doubt ? "what an #if may add to a line without CUDA calls makes none, " : "");
}

static const char *write_proposal(const struct gathering *gathering, proposal_list *proposals)
{
    const struct rewrite_context *context = gathering->context;
    struct proposal proposal = {
        .action = arena_format(context->arena, "give the GPU the launches of the loop at %s as CUDA graphs",
                               node_place(context->arena, gathering->loop)),
        .doubt = either(gathering->doubt, gathering->hidden_code_doubt),
        .assumption = list_assumptions(gathering),
    };
    const char *scope = graph_helper(context, gathering->loop, "WITH_GRAPHS", &proposal);
    edit_insert_before(context->arena, &proposal.edits, gathering->loop,
                       arena_format(context->arena, "%s\n", scope));
    array_each (number, &gathering->unheld_calls)
        array_push(&proposal.unheld_calls, context->flow->program->nodes.items[*number]);
    array_each (call, &gathering->calls)
        graph_call_write(context, *call, gathering->form, &proposal);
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
    if (!problem && gathering.form == FORM_NOTED && !gathering.reads_back)
        problem = "no read-back can go into a graph";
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
    for (size_t i = loops.count; i-- > 0;) {
        struct gathering gathering = {context, finding->path, &loops, loops.items[i], FORM_CAPTURED};
        problem = either(problem, propose_for_loop(gathering, proposals));
        gathering.form = FORM_NOTED;
        if (program_can_watch_for_bytes(context))
            propose_for_loop(gathering, proposals);
    }
    problem = loops.count > 0 ? problem : "the loop is not in the sources that were parsed";
    array_free(&loops);
    return problem;
}

const struct buffer_rewrite gather_launches = {"launch.bound", propose, .turn = TURN_AFTER_ALL};
