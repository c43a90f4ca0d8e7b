#include "advisor/prove/thread_memory.h"

#include <string.h>

#include "advisor/prove/thread_waits.h"

static bool is_among(const struct gpu_work *work, const node_array *calls)
{
    return !work->is_unseen && node_array_has(calls, instruction_at(work->step)->node);
}

static const struct symbol *find_device_variable(const struct flow *flow, const id_set *cells)
{
    array_each (cell, cells) {
        const struct cell *root = cell_root(flow->cells, *cell);
        if (root->kind == ROOT_VARIABLE && root->symbol->is_on_device && !root->symbol->is_shared)
            return root->symbol;
    }
    return NULL;
}

const char *find_unrecorded_sharing(struct arena *arena, const struct flow *flow,
                                    const struct gpu_usage *usage, const node_array *calls,
                                    bool counts_output)
{
    if (flow->problem)
        return flow->problem;
    if (usage->polling)
        return arena_format(arena, "the work of %s may wait for other work",
                            step_place(arena, usage->polling->step));
    array_each (work, &usage->works) {
        if (!is_among(work, calls))
            continue;
        if (counts_output && work->effects & EFFECT_DEVICE_OUTPUT)
            return arena_format(arena, "the kernel at %s prints, and its output would come in another order",
                                step_place(arena, work->step));
        const struct symbol *variable = find_device_variable(flow, &work->writes);
        if (variable)
            return arena_format(arena, "the work of %s may change `%s`, which all threads share",
                                step_place(arena, work->step), variable->name);
    }
    return NULL;
}

static bool is_made_on_a_thread(const struct flow *flow, uint32_t cell)
{
    const struct cell *root = cell_root(flow->cells, cell);
    return root->kind != ROOT_FIXED && root->instance && root->instance->entries & AT_ANY_TIME &&
           !root->is_escaped;
}

// All that a thread can reach without having made it itself.
static id_set find_common_memory(const struct flow *flow)
{
    id_set common = {0};
    for (uint32_t cell = 0; cell < flow->cells->count; cell++) {
        if (cell != CELL_ANY && cell != CELL_NOTHING && cell != CELL_SHARED &&
            !is_made_on_a_thread(flow, cell))
            id_set_add(&common, cell);
    }
    points_to_close(&flow->points_to, &common);
    return common;
}

static bool is_private(const struct flow *flow, const id_set *common, uint32_t cell)
{
    if (cell == CELL_NOTHING || cell == CELL_SHARED)
        return true;
    bool is_common = !is_made_on_a_thread(flow, cell);
    array_each (other, common)
        is_common = is_common || cell_root(flow->cells, *other) == cell_root(flow->cells, cell);
    return !is_common;
}

// Common memory on the device may be read: work that writes it stays in the legacy stream.
static bool keeps_to_itself(const struct flow *flow, const id_set *common, const struct gpu_work *work)
{
    bool keeps = !(work->effects & (EFFECT_UNKNOWN | EFFECT_HIDDEN | EFFECT_DEVICE_OUTPUT | EFFECT_TRAP));
    array_each (cell, &work->writes)
        keeps = keeps && is_private(flow, common, *cell);
    array_each (cell, &work->reads)
        keeps = keeps && (cell_is_on_device(flow->cells, *cell) || is_private(flow, common, *cell));
    return keeps;
}

// A wait for a thread's stream does not cover it, and nothing but later work can tell.
static bool is_unseen_by_host(const struct flow *flow, const struct gpu_work *work)
{
    bool is_unseen = !(work->step.instance->entries & AT_ANY_TIME) &&
                     !(work->effects & (EFFECT_UNKNOWN | EFFECT_DEVICE_OUTPUT | EFFECT_TRAP));
    array_each (cell, &work->writes)
        is_unseen = is_unseen && cell_is_on_device(flow->cells, *cell);
    array_each (cell, &work->reads)
        is_unseen = is_unseen && cell_is_on_device(flow->cells, *cell);
    return is_unseen;
}

static bool has_wait(const node_array *calls)
{
    array_each (call, calls) {
        if (node_calls(*call, CALL_DEVICE_WAIT) || node_calls(*call, CALL_STREAM_WAIT))
            return true;
    }
    return false;
}

static const char *doubt_work(struct arena *arena, const struct flow *flow, const id_set *common,
                              const struct gpu_work *work, const node_array *calls)
{
    const char *place = step_place(arena, work->step);
    if (work->is_unseen || work->stream.kinds != MAY_BE_LEGACY)
        return arena_format(arena, "the work of %s may be in another stream", place);
    if (is_among(work, calls))
        return keeps_to_itself(flow, common, work)
                   ? NULL
                   : arena_format(arena,
                                  "the source does not show that the memory of %s is one thread's alone",
                                  place);
    return has_wait(calls) && !is_unseen_by_host(flow, work)
               ? arena_format(arena, "a thread's wait may be for the work of %s too", place)
               : NULL;
}

// The variables around an OpenMP region belong to the function, and are shared all the same.
static const char *doubt_program(struct arena *arena, const struct flow *flow, const node_array *calls)
{
    if (flow->is_open || flow->all.flags & EFFECT_HIDDEN)
        return "a part of the program is out of sight";
    array_each (node, &flow->program->nodes) {
        if ((*node)->flags & NODE_IS_PARALLEL)
            return arena_format(arena, "the threads at %s may share their variables",
                                node_place(arena, *node));
    }
    array_each (call, &flow->program->calls) {
        bool asks_stream =
            node_calls(*call, CALL_STREAM_WAIT) ||
            (!(*call)->callee && (*call)->name && matches_any((*call)->name, "cu*StreamQuery"));
        if (asks_stream && !node_array_has(calls, *call))
            return arena_format(arena, "the call at %s may be meant for the threads' work",
                                node_place(arena, *call));
    }
    return NULL;
}

const char *doubt_threads_are_apart(struct arena *arena, const struct flow *flow,
                                    const struct gpu_usage *usage, const node_array *calls)
{
    const char *doubt = doubt_program(arena, flow, calls);
    id_set common = find_common_memory(flow);
    array_each (work, &usage->works)
        doubt = doubt ? doubt : doubt_work(arena, flow, &common, work, calls);
    array_free(&common);
    return doubt ? doubt : doubt_threads_wait_for_themselves(arena, flow, usage, calls);
}

// A written cast starts before its operand, and one in a macro has no text to go by.
static bool may_drop_const(const struct node *node)
{
    if (node->kind != NODE_CONVERT || !(node->flags & NODE_IS_POINTER) || !node->first_child)
        return false;
    if (node->flags & NODE_IN_MACRO)
        return node->variant == VARIANT_REINTERPRETS;
    const char *text = node->function->source->contents.items;
    for (uint32_t i = node->start; i < node->first_child->start; i++) {
        if (starts_with(text + i, "const "))
            return false;
        if (text[i] == '*' || starts_with(text + i, "const_cast"))
            return true;
    }
    return false;
}

static bool keeps_const(const struct function *function, int depth)
{
    const int longest_chain = 8;
    if (!function->body || !function_is_readable(function) || depth > longest_chain)
        return false;
    each_node (node, function->body) {
        bool follows_call = node->kind == NODE_CALL && node->callee && node->callee->is_users;
        if (may_drop_const(node) || (follows_call && !keeps_const(node->callee, depth + 1)))
            return false;
    }
    return true;
}

bool launch_only_reads(const struct node *launch, size_t position, size_t count)
{
    bool is_const = false;
    size_t pointers = 0;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const struct node *argument = node_child(launch, (int)i);
        if (argument->type && argument->type->kind == TYPE_RECORD)
            return false;
        if (argument->flags & (NODE_IS_POINTER | NODE_IS_ARRAY) && pointers++ == position)
            is_const = argument->flags & NODE_IS_CONST_ARGUMENT;
    }
    return is_const && pointers == count && launch->callee && keeps_const(launch->callee, 0);
}
