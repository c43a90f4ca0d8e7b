#include "advisor/rewrites/pinned_copies.h"

#include "advisor/prove/accesses.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/pinning.h"
#include "costs.h"
#include "support/range_map.h"

// Whether the recorded stack, from this depth outwards, may be one of those that lead to the instance.
static bool may_have_stack(const struct recording *recording, const struct instance *instance, uint32_t stack,
                           size_t depth)
{
    if (instance->callers.count != 1 || depth >= stack_depth(recording, stack))
        return true;
    struct step caller = instance->callers.items[0];
    const struct node *call = instruction_at(caller)->node;
    const struct frame *frame = stack_frame_at(recording, stack, depth);
    if (!call || call->kind != NODE_CALL || frame->file != call->function->source->recorded_file ||
        frame->line < node_first_line(call->function->body) ||
        frame->line > node_last_line(call->function->body))
        return true;
    return call_is_at_frame(call, frame) && may_have_stack(recording, caller.instance, stack, depth + 1);
}

id_set host_objects_of_path(const struct rewrite_context *context, const struct call_path *path)
{
    const struct recording *recording = context->analysis->recording;
    const struct event *event = analysis_event(context->analysis, path->events[0]);
    id_set objects = {0};
    if (path->operation != OP_COPY || !copy_is_pageable(recording, event) ||
        !stack_site(recording, path->stack))
        return objects;
    bool is_upload = copy_direction(recording, event) == DIRECTION_UPLOAD;
    size_t outer_depth = stack_site_depth(recording, path->stack) + 1;
    node_array calls = calls_at_frame(context->flow->program, stack_site(recording, path->stack));
    array_each (call, &calls) {
        if (!node_calls(*call, CALL_COPY) || (is_upload ? copy_is_download(*call) : copy_is_upload(*call)))
            continue;
        step_array steps = flow_steps(context->flow, *call, DO_ENQUEUE);
        array_each (step, &steps) {
            if (may_have_stack(recording, step->instance, path->stack, outer_depth))
                flow_memory(context->flow, *step,
                            is_upload ? instruction_at(*step)->address : instruction_at(*step)->written,
                            &objects);
        }
        array_free(&steps);
    }
    array_free(&calls);
    return objects;
}

void add_items_of_variable(const struct flow *flow, const struct symbol *variable, id_set *objects)
{
    enum root_kind kind = variable->type->kind == TYPE_ARRAY ? ROOT_VARIABLE : ROOT_STORAGE;
    for (uint32_t cell = 0; cell < flow->cells->count; cell++) {
        if (flow->cells->items[cell].kind == kind && cell_variable(flow->cells, cell) == variable)
            id_set_add(objects, cell);
    }
}

bool node_has_twin(const struct program *program, const struct node *node)
{
    array_each (other, &program->nodes) {
        if (*other != node && (*other)->function->is_live && node_is_twin(*other, node))
            return true;
    }
    return false;
}

static bool is_copy_of(const struct rewrite_context *context, const struct call_path *path,
                       const id_set *pinned)
{
    id_set objects = host_objects_of_path(context, path);
    bool is_pinned = false;
    bool is_other = false;
    array_each (object, &objects) {
        is_pinned = is_pinned || id_set_has(pinned, *object);
        is_other = is_other || (*object > CELL_ANY && !id_set_has(pinned, *object));
    }
    array_free(&objects);
    return is_pinned && !is_other;
}

bool is_path_of_any(const struct analysis *analysis, const struct call_path *path, const node_array *copies)
{
    array_each (call, copies) {
        if (path->operation == OP_COPY && call_made_path(analysis, *call, path))
            return true;
    }
    return false;
}

// No buffer is taken to be larger than its span in the copies of one path.
static uint64_t predict_path(const struct analysis *analysis, const struct call_path *path, bool waits,
                             change_list *changes)
{
    const struct recording *recording = analysis->recording;
    id_array copies = {0};
    for (size_t i = 0; i < path->count; i++) {
        if (!copy_is_pageable(recording, analysis_event(analysis, path->events[i])))
            continue;
        struct change change = pinned_copy(recording, &analysis->timing, path->events[i]);
        if (waits)
            change =
                (struct change){change.event, CHANGE_OWN | CHANGE_BLOCK,
                                .own_ns = change.work_ns + calibrated_ns(recording, COST_COPY_TRIP, 1, 0)};
        array_push(changes, change);
        array_push(&copies, change.event);
    }
    uint64_t bytes = host_buffer_bytes(recording, &copies);
    array_free(&copies);
    return bytes;
}

static void predict(const struct rewrite_context *context, const struct pinning *pinning,
                    const node_array *waiting, change_list *changes)
{
    const struct analysis *analysis = context->analysis;
    uint64_t bytes = 0;
    array_each (path, &analysis->paths.list) {
        bool waits = is_path_of_any(analysis, path, waiting);
        if (is_copy_of(context, path, pinning->objects)) {
            uint64_t used_bytes = predict_path(analysis, path, waits, changes);
            bytes = GREATER(bytes, used_bytes);
            continue;
        }
        for (size_t i = 0; waits && i < path->count; i++)
            array_push(changes, (struct change){path->events[i], CHANGE_BLOCK});
    }
    array_each (start, pinning->starts) {
        const struct node *size = node_calls(*start, CALL_HEAP_ALLOCATE) ? (*start)->first_child : NULL;
        if (size && size->flags & NODE_IS_CONSTANT)
            bytes = GREATER(bytes, (uint64_t)size->value);
    }
    if (changes->count > 0)
        changes->items[0].extra_ns =
            (int64_t)(pinning->times * pinning->objects->count) * pinning_ns(analysis->recording, bytes);
}

const char *check_other_uses_of_pinned(const struct rewrite_context *context, const id_set *objects,
                                       const char **doubt)
{
    struct arena *arena = context->arena;
    array_each (entry, &context->flow->program->calls) {
        const struct node *call = *entry;
        if (call->callee)
            continue;
        if (matches_any(call->name, "fork vfork daemon *setenv putenv clearenv MPI_Init*"))
            return arena_format(arena, "pinning starts CUDA, perhaps before `%s` at %s", call->name,
                                node_place(arena, call));
        if (matches_any(call->name, "cu*BeginCapture* cu*LaunchHostFunc cu*StreamAddCallback"))
            return arena_format(arena, "memory must not be pinned or released during `%s` at %s", call->name,
                                node_place(arena, call));
        bool treats_it_apart =
            matches_any(call->name, "mprotect madvise mlock cu*HostRegister* cu*HostUnregister cu*HostGet* "
                                    "cu*PointerGetAttribute*") ||
            call->flags & NODE_IS_THRUST ||
            (node_calls(call, CALL_UNKNOWN) && matches_any(call->name, "cu*"));
        if (treats_it_apart && call_is_given(context->flow, call, objects))
            return arena_format(arena, "`%s` at %s may treat pinned memory differently", call->name,
                                node_place(arena, call));
    }
    *doubt = either(*doubt, explain_escape(arena, context->flow, objects));
    return NULL;
}

// Pinning would start a context on device 0.
static const char *check_device_is_chosen(const struct rewrite_context *context,
                                          const struct pinning *pinning)
{
    node_array choices = {0};
    const char *problem = NULL;
    array_each (call, &context->flow->program->calls) {
        if (same_string((*call)->name, "cudaSetDevice") && !node_is_null((*call)->first_child))
            array_push(&choices, *call);
    }
    array_each (start, pinning->starts) {
        if (choices.count > 0 && find_way_to(context->arena, context->flow, *start, &choices))
            problem = "the buffer may be allocated before the device is chosen";
    }
    array_free(&choices);
    return problem;
}

static const char *check_resets(const struct rewrite_context *context, const struct pinning *pinning)
{
    const struct program *program = context->flow->program;
    struct access_question question = {context->flow, pinning->objects};
    node_array uses = {0};
    if (!program_find_call(program, RESETTING_FUNCTIONS))
        return NULL;
    array_each (node, &program->nodes) {
        if ((*node)->function->is_live && (!(*node)->callee || (*node)->flags & NODE_IS_LAUNCH) &&
            access_by(&question, *node) != ACCESS_NONE)
            array_push(&uses, *node);
    }
    const char *problem = find_reset_between(context->arena, context->flow, pinning->starts, &uses);
    array_free(&uses);
    return problem;
}

static const char *doubt_about_async_copy(const struct rewrite_context *context, const struct node *copy,
                                          bool ignores_stream_order)
{
    struct wait_question question = {copy, .keeps_its_work = true,
                                     .ignores_stream_order = ignores_stream_order};
    return check_wait(context->arena, context->flow, context->usage, &question);
}

// Kernels count as using whole allocations, so the streams of a pipeline seem to depend on each other. They
// are taken not to if each copies its own parts of the buffer.
static bool streams_share_out_buffer(const struct analysis *analysis, const id_array *copies, id_set *streams)
{
    const struct recording *recording = analysis->recording;
    struct range_map owners = {0};
    range_array found = {0};
    bool is_shared_out = true;
    array_each (copy, copies) {
        const struct event *event = analysis_event(analysis, *copy);
        for (size_t i = 0; i < event->touch_count; i++) {
            const struct touch *side = event_touch(recording, event, i);
            struct range part = {touch_address(recording, side), touch_end(recording, side), event->stream};
            range_map_find(&owners, part.start, part.end, &found);
            array_each (owner, &found)
                is_shared_out = is_shared_out && owner->value == event->stream;
            range_map_set(&owners, part);
        }
        id_set_add(streams, event->stream);
    }
    array_free(&found);
    range_map_free(&owners);
    return is_shared_out;
}

// The recording shows what other streams relied on. It may miss the host's accesses: to an upload's source,
// and to the ends of a buffer.
static bool recording_allows_no_wait(const struct rewrite_context *context, const struct node *copy)
{
    id_array events = events_of_call(context->analysis, copy, OP_COPY);
    bool host_keeps_off = !doubt_about_async_copy(context, copy, true);
    id_set streams = {0};
    bool is_pipeline = streams_share_out_buffer(context->analysis, &events, &streams);
    bool allows = events.count > 0 && (copy_is_download(copy) || host_keeps_off);
    array_each (event, &events) {
        const struct wait_verdict *verdict = analysis_wait(context->analysis, *event);
        bool is_unwatched = verdict->reason >= REASON_UNWATCHED && verdict->reason <= REASON_EARLY_ACCESS;
        bool is_other_lane =
            is_pipeline && verdict->reason == REASON_STREAM_ORDER &&
            id_set_has(&streams, analysis_event(context->analysis, verdict->witness)->stream);
        allows = allows &&
                 (verdict->state <= VERDICT_NEEDLESS || ((is_unwatched || is_other_lane) && host_keeps_off));
    }
    array_free(&streams);
    array_free(&events);
    return allows;
}

// For a copy whose status is kept, or that is part of a larger statement.
static const char *edit_copy_and_wait(const struct rewrite_context *context, struct node *copy,
                                      struct proposal *proposal)
{
    if (!same_string(copy->name, "cudaMemcpyAsync") || check_can_rename(context, &(node_array){&copy, 1, 1}))
        return arena_format(context->arena, "the program may rely on the blocking of the copy at %s",
                            node_place(context->arena, copy));
    rename_to_helper(context, copy, "copy_and_wait", (struct helper_options){0}, proposal);
    return NULL;
}

// A check may free the buffer before it returns.
static bool has_changed_call(const struct proposal *proposal, const struct node *statement)
{
    each_node (node, statement) {
        if (node->flags & NODE_IS_REPLACED || node_array_has(&proposal->replaced, node))
            return true;
    }
    return false;
}

static const char *edit_wait_after(const struct rewrite_context *context, struct node *copy,
                                   struct proposal *proposal)
{
    struct arena *arena = context->arena;
    const struct node *statement = statement_of(copy);
    const char *stream = node_stream(copy) ? simple_text(arena, node_stream(copy)) : "0";
    bool is_plain = statement && stream && function_is_readable(copy->function) &&
                    statement_only_makes_call(context->flow, statement, EFFECT_COPY) &&
                    runs_whenever(copy, statement) && !has_changed_call(proposal, statement);
    const char *lines =
        is_plain ? statement_lines_with(arena, statement, copy, stream_wait_like(arena, copy, stream)) : NULL;
    if (!lines)
        return edit_copy_and_wait(context, copy, proposal);
    edit_surround(arena, &proposal->edits, statement, "", lines);
    array_push(&proposal->quoted, (struct node *)statement);
    return NULL;
}

static bool has_twin_in(const node_array *nodes, const struct node *node)
{
    array_each (other, nodes) {
        if (node_is_twin(*other, node))
            return true;
    }
    return false;
}

static const char *serve_async_copies(const struct rewrite_context *context, const id_set *objects,
                                      bool allows_doubt, node_array *waiting, struct proposal *proposal)
{
    struct access_question question = {context->flow, objects};
    const char *problem = NULL;
    array_each (entry, &context->flow->program->calls) {
        struct node *copy = *entry;
        if (problem || !node_calls(copy, CALL_COPY) || !copy->library->is_async ||
            has_twin_in(waiting, copy) || access_by(&question, copy) == ACCESS_NONE)
            continue;
        if (node_is_removed(copy))
            return "another edit moves one of the buffer's copies";
        const char *doubt = doubt_about_async_copy(context, copy, false);
        if (!doubt ||
            (allows_doubt && !objection_is_final(doubt) && recording_allows_no_wait(context, copy))) {
            proposal->doubt = either(proposal->doubt, doubt);
            continue;
        }
        problem = edit_wait_after(context, copy, proposal);
        array_push(waiting, copy);
        array_push(&proposal->quoted, copy);
    }
    return problem;
}

static const char *add_proposal(const struct rewrite_context *context, const struct pinning *pinning,
                                const struct proposal *base, bool allows_doubt, proposal_list *proposals)
{
    struct proposal proposal = {
        base->action, base->doubt,
        base->doubt ? "the first device is used, and no code treats pinned memory differently"
                    : "nothing relies on an asynchronous copy's blocking: each stream works on its own data",
        .registered = base->registered, .may_wait_for_more = true};
    node_array waiting = {0};
    array_each (edit, &base->edits)
        array_push(&proposal.edits, *edit);
    array_each (helper, &base->helpers)
        array_push(&proposal.helpers, *helper);
    array_each (node, &base->quoted)
        array_push(&proposal.quoted, *node);
    array_each (call, &base->replaced)
        array_push(&proposal.replaced, *call);
    const char *problem = serve_async_copies(context, pinning->objects, allows_doubt, &waiting, &proposal);
    if (waiting.count > 0)
        proposal.action = arena_format(context->arena, "%s, and keep the blocking of the copy at %s",
                                       proposal.action, node_place(context->arena, waiting.items[0]));
    if (problem) {
        proposal_free(&proposal);
    } else {
        predict(context, pinning, &waiting, &proposal.changes);
        change_list_append(&proposal.changes, &base->changes);
        array_push(proposals, proposal);
    }
    array_free(&waiting);
    return problem;
}

const char *propose_pinning(const struct rewrite_context *context, const struct pinning *pinning,
                            struct proposal *proposal, proposal_list *proposals)
{
    const char *problem = NULL;
    if (calibrated_ns(context->analysis->recording, COST_PIN_CALLS, 1, -1) < 0)
        problem = "the recording does not say what pinning costs";
    problem = problem ? problem : check_other_uses_of_pinned(context, pinning->objects, &proposal->doubt);
    problem = problem ? problem : check_resets(context, pinning);
    const char *too_early = problem ? NULL : check_device_is_chosen(context, pinning);
    if (too_early && recording_has_several_contexts(context->analysis->recording))
        problem = too_early;
    proposal->doubt = either(proposal->doubt, too_early);
    if (!problem) {
        add_proposal(context, pinning, proposal, false, proposals);
        problem = add_proposal(context, pinning, proposal, true, proposals);
    }
    proposal_free(proposal);
    return problem;
}
