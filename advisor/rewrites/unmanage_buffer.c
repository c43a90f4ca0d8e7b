// Keeps a managed buffer on the device, where the host only reads and writes a few of its numbers. Kept as
// managed memory, its page would still move back and forth, or be pinned on the host, which is slower yet.
#include "advisor/rewrites/kept_buffer.h"
#include "advisor/rewrites/reuse.h"
#include "advisor/tree/skipped_code.h"
#include "analyzer/model/calls.h"
#include "costs.h"

enum {
    MOST_HOST_USES = 8
};

static bool is_managed_allocation(const struct node *call)
{
    return node_calls(call, CALL_ALLOCATE) && same_string(call->name, "cudaMallocManaged");
}

static bool is_only_of(const struct flow *flow, const id_set *cells, const id_set *objects)
{
    array_each (cell, cells) {
        if (*cell != CELL_NOTHING && !id_set_has(objects, flow->cells->items[*cell].root))
            return false;
    }
    return true;
}

static bool is_written_number(const struct node *place)
{
    return (place->kind == NODE_DEREFERENCE || place->kind == NODE_MEMBER) &&
           place->type->kind <= TYPE_WIDE_NUMBER && !(place->flags & NODE_IS_VOLATILE) &&
           !(place->symbol && place->symbol->is_overlaid);
}

// A macro may use its argument twice, or make a string of it.
static bool is_in_macro_argument(const struct node *node)
{
    for (; node; node = node->parent) {
        if (node->flags & (NODE_IN_MACRO | NODE_IS_MACRO))
            return true;
    }
    return false;
}

// The two sides of an assignment become arguments, which have no order.
static bool has_side_effect(const struct node *use)
{
    each_node (node, use) {
        if (node != use && (node->kind == NODE_ASSIGN || node->callee))
            return true;
    }
    return false;
}

static bool is_quoted(const struct accepted_edits *accepted, const struct node *use)
{
    array_each (quoted, &accepted->quoted) {
        if (node_contains(*quoted, use))
            return true;
    }
    return false;
}

// A read of one number, or a statement that assigns one, outside any loop that the allocation is not in.
static bool can_become_copy(const struct rewrite_context *context, const struct node *allocation,
                            const struct instruction *access)
{
    const struct node *node = access->node;
    if (!node || node->function != allocation->function || node->function->is_c ||
        is_in_macro_argument(node) || has_side_effect(node) || is_quoted(context->accepted, node) ||
        enclosing_loop(node) != enclosing_loop(allocation) ||
        node_is_in_loop(node) != node_is_in_loop(allocation) || node_is_removed(node) ||
        check_helper_room(context->arena, context->flow->program, node))
        return false;
    for (const struct node *outer = node; outer; outer = outer->parent) {
        if (outer->kind == NODE_LOOP && !node_contains(outer, allocation))
            return false;
    }
    if (access->kind == DO_READ)
        return is_written_number(node) && node->parent &&
               !(node->parent->kind == NODE_ASSIGN && node->parent->first_child == node);
    return access->kind == DO_WRITE && node->kind == NODE_ASSIGN && node_has_sign(node, "=") &&
           !node_value_is_used(node) && is_written_number(node->first_child) &&
           node->first_child->next->kind != NODE_LIST &&
           node->first_child->next->end > node->first_child->end;
}

// In another call of its function, the same text may be about the host's own memory.
static bool is_always_of(const struct flow *flow, const struct node *use, const id_set *objects)
{
    struct effects own = {0};
    effects_add_own(flow, use, &own);
    bool is_own =
        is_only_of(flow, &own.sets[HOST_READS], objects) && is_only_of(flow, &own.sets[HOST_WRITES], objects);
    effects_free(&own);
    return is_own;
}

// On the device's memory it would no longer block, so the edit has to add that wait.
static bool can_keep_blocking(const struct rewrite_context *context, const struct node *fill,
                              const id_set *objects)
{
    id_set target = {0};
    flow_argument_memory(context->flow, fill->first_child, &target);
    bool is_own = is_only_of(context->flow, &target, objects);
    array_free(&target);
    return is_own && same_string(fill->name, "cudaMemset") && !is_quoted(context->accepted, fill) &&
           !(fill->flags & NODE_IN_MACRO) &&
           !check_can_rename(context, &(node_array){&(struct node *){(struct node *)fill}, 1, 1});
}

// Copies and libraries treat the two kinds of memory differently.
static const char *check_step(const struct rewrite_context *context, const struct buffer_family *family,
                              struct step step, node_array *uses)
{
    const struct flow *flow = context->flow;
    const struct instruction *instruction = instruction_at(step);
    const struct node *node = instruction->node;
    bool is_launch_or_fill = node && (node->flags & NODE_IS_LAUNCH || node_calls(node, CALL_MEMSET));
    if (instruction->kind == DO_CALL || instruction->kind == DO_FREE ||
        (instruction->kind == DO_ENQUEUE && is_launch_or_fill && !node_is_blocking_fill(node)))
        return NULL;
    struct effects own = {0};
    const char *name;
    effects_add_all_of_step(flow, step, &own);
    bool touches = effects_read(flow, &own, &family->objects, &name) ||
                   effects_change(flow, &own, &family->objects, &name);
    effects_free(&own);
    if (!touches)
        return NULL;
    bool is_editable = node_is_blocking_fill(node)
                           ? can_keep_blocking(context, node, &family->objects)
                           : can_become_copy(context, family->allocations.items[0], instruction) &&
                                 is_always_of(flow, node, &family->objects);
    if (!is_editable)
        return arena_format(
            context->arena,
            "the host uses the managed memory at %s, other than by reading or writing one number",
            step_place(context->arena, step));
    if (!node_array_has(uses, node))
        array_push(uses, (struct node *)node);
    return NULL;
}

static const char *find_host_uses(const struct rewrite_context *context, const struct buffer_family *family,
                                  node_array *uses)
{
    const char *problem = explain_escape(context->arena, context->flow, &family->objects);
    array_each (instance, &context->flow->instances) {
        for (uint32_t i = 0;
             !problem && !(*instance)->is_on_device && i < (*instance)->graph->instructions.count; i++)
            problem = check_step(context, family, (struct step){*instance, i}, uses);
    }
    if (!problem && context->flow->all.flags & EFFECT_HIDDEN)
        return explain_unknown(context->arena, context->flow->all.unknown);
    problem = problem ? problem
                      : find_skipped_use(context->arena, context->flow->program,
                                         name_stem(family->allocations.items[0]), "*");
    return either(problem,
                  uses->count > MOST_HOST_USES ? "the host uses the managed memory in many places" : NULL);
}

static void edit_use(const struct rewrite_context *context, const struct node *use, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    bool has_other_streams = context->usage->stream_kinds & MAY_BE_NON_BLOCKING ||
                             context->flow->program->may_have_per_thread_streams;
    const char *helper = helper_add(arena, &proposal->helpers, use,
                                    use->kind == NODE_ASSIGN ? "write_to_device" : "read_from_device",
                                    (struct helper_options){has_other_streams ? "other_streams" : NULL});
    const struct node *place = use->kind == NODE_ASSIGN ? use->first_child : use;
    bool has_star =
        place->kind == NODE_DEREFERENCE && use->function->source->contents.items[use->start] == '*';
    array_push(&proposal->edits,
               (struct text_edit){use->function->source, use->start, use->start + has_star,
                                  arena_format(arena, "%s(%s", helper, has_star ? "" : "&")});
    if (use->kind == NODE_ASSIGN)
        edit_bytes(&proposal->edits, use, use->first_child->end, use->first_child->next->start, ", ");
    array_push(&proposal->edits,
               (struct text_edit){use->function->source, use->end, use->end, ")", .belongs_above = true});
    array_push(&proposal->replaced, (struct node *)use);
}

static bool touches_any(const struct recording *recording, const struct event *event,
                        const id_set *allocations)
{
    for (size_t i = 0; i < event->touch_count; i++) {
        if (id_set_has(allocations, event_touch(recording, event, i)->allocation))
            return true;
    }
    return false;
}

// A kernel's time was mostly that of its page faults, so it is taken to become as short as a small copy. The
// host's time after the allocation was that of its own fault. So was its time after a later access, as
// far as the kernel took to move the page the other way.
static void predict(const struct analysis *analysis, const struct buffer_family *family,
                    const node_array *uses, change_list *changes)
{
    const struct recording *recording = analysis->recording;
    id_array events = allocations_made_by(analysis, &family->allocations);
    id_set allocations = {0};
    int64_t trip_ns = calibrated_ns(recording, COST_COPY_TRIP, 1, 0);
    int64_t fault_ns = 0;
    bool is_written = false;
    array_each (use, uses)
        is_written = is_written || (*use)->kind == NODE_ASSIGN;
    array_each (event, &events) {
        uint32_t next = *event + 1;
        if (is_written && next < recording->events.count &&
            analysis_event(analysis, next)->thread == analysis_event(analysis, *event)->thread)
            array_push(changes, (struct change){next, .extra_ns = -analysis_timing(analysis, next).gap_ns});
        id_set_add(&allocations, analysis_event(analysis, *event)->object);
        array_push(changes, (struct change){*event, .extra_ns = (int64_t)uses->count * trip_ns});
    }
    for (uint32_t index = 0; index < recording->events.count; index++) {
        const struct event *event = analysis_event(analysis, index);
        if (event->operation == OP_LAUNCH && touches_any(recording, event, &allocations)) {
            array_push(changes, (struct change){index, CHANGE_WORK, .work_ns = trip_ns});
            fault_ns = work_span_ns(recording, event);
        }
        if (event->operation == OP_HOST_ACCESS && touches_any(recording, event, &allocations) &&
            index + 1 < recording->events.count && event[1].thread == event->thread)
            array_push(changes, (struct change){index + 1, .extra_ns = -fault_ns});
    }
    array_free(&allocations);
    array_free(&events);
}

static bool is_small(const struct analysis *analysis, const struct call_path *path)
{
    const uint64_t one_page = 4096;
    return analysis->recording->allocations.items[analysis_event(analysis, path->events[0])->object].bytes <=
           one_page;
}

static const char *find_doubt(const struct rewrite_context *context, const struct node *allocation)
{
    const int64_t most_bytes = 16 << 20;
    const struct node *size = node_child(allocation, 1);
    if (!(size->flags & NODE_IS_CONSTANT) || size->value > most_bytes)
        return "the buffer may be larger than the device's memory";
    if (context->flow->all.flags & EFFECT_TRAP)
        return "a kernel may trap, after which a copy would fail";
    return context->flow->all.flags & EFFECT_DEVICE_OUTPUT
               ? "a kernel may print, and a copy would show that earlier"
               : NULL;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    struct buffer_family family = {calls_of_path(context, finding->path, is_managed_allocation)};
    node_array uses = {0};
    const struct node *call = family.allocations.count == 1 ? family.allocations.items[0] : NULL;
    const char *problem = call ? complete_kept_family(context, &family) : NULL;
    if (call && !problem && argument_text(context->arena, call, 2))
        problem = "the allocation has flags";
    problem = problem || !call ? problem : find_host_uses(context, &family, &uses);
    if (call && !problem && argument_text(context->arena, call, 1)) {
        struct proposal proposal = {
            .action = arena_format(context->arena, "keep `%s` on the device, and copy what the host uses",
                                   name_stem(call)),
            .doubt = find_doubt(context, call),
            .assumption =
                "no kernel prints or traps, the buffer fits on the device, and it is freed only where the "
                "patch changes the call",
        };
        edit_kept_family(context, &family, &proposal);
        array_each (use, &uses) {
            if (node_is_blocking_fill(*use))
                rename_to_helper(context, *use, "memset_and_wait", (struct helper_options){0}, &proposal);
            else
                edit_use(context, *use, &proposal);
        }
        if (is_small(context->analysis, finding->path))
            predict(context->analysis, &family, &uses, &proposal.changes);
        array_push(proposals, proposal);
    }
    array_free(&uses);
    buffer_family_free(&family);
    return problem;
}

const struct buffer_rewrite unmanage_buffer = {"alloc.repeated", propose};
