// Pins host buffers for as long as a loop runs, when a copy meets them for the second time. Where they come
// from does not matter then, so long as the loop does not free them.
#include "advisor/prove/lasting_buffers.h"
#include "advisor/rewrites/pinned_copies.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/pinning.h"
#include "costs.h"
#include "support/range_map.h"

#define HELPER "memcpy_pinning"

// As in the helper.
static const uint64_t least_bytes = 32 << 10;
static const size_t most_buffers = 32;

static const size_t most_edited_copies = 8;

static bool is_plain_copy(const struct node *call)
{
    return node_calls(call, CALL_COPY) && same_string(call->name, "cudaMemcpy") &&
           (copy_is_upload(call) || copy_is_download(call));
}

static bool is_path_in_loop(const struct analysis *analysis, const struct call_path *path,
                            const struct node *loop)
{
    return path->operation == OP_COPY &&
           copy_is_pageable(analysis->recording, analysis_event(analysis, path->events[0])) &&
           event_may_be_within(analysis, path->events[0], loop);
}

// Follows the helper: a buffer's first copy in a run of the loop stays as it is, and its second pins it.
static void predict(const struct analysis *analysis, const struct node *loop, const id_set *events,
                    change_list *changes)
{
    const struct recording *recording = analysis->recording;
    struct map sightings = {0};
    uint32_t previous = NO_EVENT;
    array_each (event, events) {
        const struct touch *end = copy_host_side(recording, analysis_event(analysis, *event));
        uint64_t start = touch_address(recording, end);
        uint64_t bytes = touch_end(recording, end) - start;
        if (previous != NO_EVENT && left_between(analysis, loop, previous, *event))
            map_free(&sightings);
        previous = *event;
        uint32_t count = map_get(&sightings, start);
        if (bytes < least_bytes || (count == 0 && sightings.count >= most_buffers))
            continue;
        map_put(&sightings, start, count + 1);
        struct change change = pinned_copy(recording, &analysis->timing, *event);
        change.extra_ns = count == 1 ? pinning_ns(recording, bytes) : 0;
        if (count > 0)
            array_push(changes, change);
    }
    map_free(&sightings);
}

static const char *find_other_recorded_use(const struct rewrite_context *context, const struct node *loop,
                                           const id_set *events)
{
    const struct analysis *analysis = context->analysis;
    const struct recording *recording = analysis->recording;
    struct range_map pinned = {0};
    range_array found = {0};
    const char *problem = NULL;
    array_each (event, events) {
        const struct touch *side = copy_host_side(recording, analysis_event(analysis, *event));
        range_map_set(&pinned, (struct range){touch_address(recording, side), touch_end(recording, side)});
    }
    array_each (path, &analysis->paths.list) {
        if (!is_path_in_loop(analysis, path, loop) || id_set_has(events, path->events[0]))
            continue;
        for (size_t i = 0; !problem && i < path->count; i++) {
            const struct touch *side = copy_host_side(recording, analysis_event(analysis, path->events[i]));
            if (side)
                range_map_find(&pinned, touch_address(recording, side), touch_end(recording, side), &found);
            if (found.count > 0)
                problem =
                    arena_format(context->arena, "the call at %s uses the buffer, and would find it pinned",
                                 event_place(context->arena, recording, path->events[i]));
        }
    }
    array_free(&found);
    range_map_free(&pinned);
    return problem;
}

struct candidate {
    struct node *loop;
    node_array copies;
    id_set events;
    const char *doubt;
};

static void candidate_free(struct candidate *candidate)
{
    array_free(&candidate->copies);
    array_free(&candidate->events);
}

// With all copies that may use the same buffers. Returns NULL, or why they cannot join.
static const char *add_copy(const struct rewrite_context *context, const struct loop_steps *inside,
                            struct node *copy, bool allows_doubt, struct candidate *candidate)
{
    const struct analysis *analysis = context->analysis;
    struct lasting_buffers buffers = {0};
    id_set events = {0};
    array_push(&buffers.copies, copy);
    lasting_buffers_gather(context->arena, inside, is_plain_copy, &buffers);
    array_each (path, &analysis->paths.list) {
        if (!is_path_in_loop(analysis, path, candidate->loop) ||
            !is_path_of_any(analysis, path, &buffers.copies))
            continue;
        id_set objects = host_objects_of_path(context, path);
        id_set_add_all(&buffers.recorded, &objects);
        buffers.is_one_a_librarys |= objects.count == 0 || *array_last(&objects) < FIXED_CELL_COUNT;
        array_free(&objects);
        for (size_t i = 0; i < path->count; i++) {
            if (copy_is_pageable(analysis->recording, analysis_event(analysis, path->events[i])))
                id_set_add(&events, path->events[i]);
        }
    }
    const char *problem = check_can_rename(context, &buffers.copies);
    problem = problem ? problem : find_other_recorded_use(context, candidate->loop, &events);
    problem = problem ? problem : lasting_buffers_check(context->arena, inside, &buffers);
    problem = problem ? problem : check_other_uses_of_pinned(context, &buffers.objects, &buffers.doubt);
    problem = either(problem, allows_doubt ? NULL : buffers.doubt);
    if (!problem && candidate->copies.count + buffers.copies.count > most_edited_copies)
        problem = "too many copies would have to change";
    if (!problem) {
        array_each (call, &buffers.copies)
            array_push(&candidate->copies, *call);
        id_set_add_all(&candidate->events, &events);
        candidate->doubt = either(candidate->doubt, buffers.doubt);
    }
    array_free(&events);
    lasting_buffers_free(&buffers);
    return problem;
}

static bool is_large(const struct analysis *analysis, const struct call_path *path)
{
    const struct touch *end = copy_host_side(analysis->recording, analysis_event(analysis, path->events[0]));
    return touch_end(analysis->recording, end) - touch_address(analysis->recording, end) >= least_bytes;
}

static void add_other_copies(const struct rewrite_context *context, const struct loop_steps *inside,
                             bool allows_doubt, struct candidate *candidate)
{
    const struct analysis *analysis = context->analysis;
    node_array tried = {0};
    array_each (path, &analysis->paths.list) {
        if (!is_path_in_loop(analysis, path, candidate->loop) || !is_large(analysis, path) ||
            context->is_unwanted[path - analysis->paths.list.items])
            continue;
        node_array calls = calls_of_path(context, path, is_plain_copy);
        if (calls.count > 0 && !node_array_has(&candidate->copies, calls.items[0]) &&
            !node_array_has(&tried, calls.items[0])) {
            array_push(&tried, calls.items[0]);
            add_copy(context, inside, calls.items[0], allows_doubt, candidate);
        }
        array_free(&calls);
    }
    array_free(&tried);
}

static void add_proposal(const struct rewrite_context *context, const struct candidate *candidate,
                         proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct node *loop = candidate->loop;
    struct proposal proposal = {
        arena_format(arena, "pin the buffers that are copied again and again, while the loop at %s runs",
                     node_place(arena, loop)),
        candidate->doubt, "nothing frees or moves those buffers while the loop runs",
        .may_wait_for_more = true};
    array_each (copy, &candidate->copies)
        rename_to_helper(context, *copy, HELPER, (struct helper_options){0}, &proposal);
    const char *helper = helper_add(arena, &proposal.helpers, loop, "pinning", (struct helper_options){0});
    const char *flag = new_variable_name(context, loop, "is", "pinning");
    edit_insert_before(arena, &proposal.edits, loop,
                       arena_format(arena, "int %s __attribute__((cleanup(%s_stop))) = %s_start();\n", flag,
                                    helper, helper));
    edit_insert_after(arena, &proposal.edits, loop, arena_format(arena, "%s_stop(&%s);\n", helper, flag));
    predict(context->analysis, loop, &candidate->events, &proposal.changes);
    array_push(proposals, proposal);
}

static bool can_be_surrounded(const struct rewrite_context *context, const struct node *loop)
{
    const struct program *program = context->flow->program;
    return function_is_readable(loop->function) && !node_is_removed(loop) && !node_has_twin(program, loop) &&
           !check_room_around(context->arena, loop, loop, true) &&
           !check_plain_helper_room(context->arena, program, loop);
}

static const char *propose_for_loop(const struct rewrite_context *context, struct node *copy,
                                    struct node *loop, proposal_list *proposals)
{
    const char *problem = NULL;
    struct loop_steps inside;
    loop_steps_find(&inside, context->flow, loop);
    for (int allows_doubt = 0; allows_doubt < 2; allows_doubt++) {
        struct candidate candidate = {loop};
        problem = add_copy(context, &inside, copy, allows_doubt, &candidate);
        if (!problem) {
            add_other_copies(context, &inside, allows_doubt, &candidate);
            add_proposal(context, &candidate, proposals);
        }
        candidate_free(&candidate);
    }
    loop_steps_free(&inside);
    return problem;
}

// The helper keeps one list, so a patch has one such loop.
static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const struct analysis *analysis = context->analysis;
    const struct call_path *path = finding->path;
    if (path->operation != OP_COPY ||
        !copy_is_pageable(analysis->recording, analysis_event(analysis, path->events[0])) ||
        !is_large(analysis, path) || calibrated_ns(analysis->recording, COST_PIN_CALLS, 1, -1) < 0 ||
        helper_named(&context->accepted->helpers, HELPER))
        return NULL;
    node_array calls = calls_of_path(context, path, is_plain_copy);
    const char *problem = NULL;
    size_t known = proposals->count;
    array_each (node, &context->flow->program->nodes) {
        if (calls.count > 0 && (*node)->kind == NODE_LOOP && (*node)->function->is_live &&
            is_path_in_loop(analysis, path, *node) && can_be_surrounded(context, *node))
            problem = either(problem, propose_for_loop(context, calls.items[0], *node, proposals));
    }
    array_free(&calls);
    return proposals->count == known ? problem : NULL;
}

const struct buffer_rewrite pin_during_loop = {PINNABLE_KINDS, propose, TURN_FALLBACK};
