#include "advisor/prove/neighbours.h"

#include "advisor/prove/contents.h"
#include "advisor/prove/loops.h"
#include "advisor/prove/operands.h"
#include "advisor/prove/sites.h"
#include "advisor/prove/statuses.h"

#define HOST_EFFECTS (EFFECT_OUTPUT | EFFECT_EXIT | EFFECT_THROW | EFFECT_SIGNAL | EFFECT_LIBRARY_STATE)

static bool have_same_argument(const struct node *first, const struct node *second, int position)
{
    return operands_are_same(node_child(first, position), node_child(second, position));
}

// The one call of these that a statement makes whenever it runs, or NULL.
static struct node *certain_call(const struct flow *flow, const struct node *statement, const char *names)
{
    struct node *found = NULL;
    each_node (node, statement) {
        bool is_work = node->kind == NODE_CALL && !node_handles_failure(node) &&
                       effect_flags(flow, node) & (EFFECT_COPY | EFFECT_GPU_WORK);
        if (is_work && node->library && found)
            return NULL;
        found = is_work && node->library ? node : found;
    }
    return found && matches_any(found->name, names) && runs_whenever(found, statement) ? found : NULL;
}

static bool is_unedited(const struct node *call)
{
    return !node_is_removed(call) && !(call->flags & NODE_IS_REPLACED);
}

// Whether the statement below can be reached only from the start of this one.
static bool has_one_entry(const struct node *statement)
{
    each_node (node, statement) {
        if (node->kind == NODE_LABEL || node->kind == NODE_DIRECTIVE || node->hidden)
            return false;
    }
    return true;
}

// Whether it also follows whenever CUDA's calls succeed.
static bool leads_on(const struct flow *flow, const struct node *statement)
{
    step_array starts = flow_steps(flow, statement, DO_ENTER);
    bool goes_on = starts.count > 0 && has_one_entry(statement);
    array_each (start, &starts) {
        struct successful_run run = run_successfully(flow, *start);
        goes_on = goes_on && !run.may_leave;
        array_free(&run.steps);
    }
    array_free(&starts);
    return goes_on;
}

static bool is_only_on_device(const struct flow *flow, const id_set *cells)
{
    array_each (cell, cells) {
        enum memory_class memory = cell_root(flow->cells, *cell)->memory;
        if (*cell != CELL_NOTHING && memory != MEMORY_OF_DEVICE && memory != MEMORY_OF_POOL)
            return false;
    }
    return cells->count > 0;
}

// Whether a statement leaves the fill's arguments as they are, and does nothing that could show its bytes.
static bool keeps_off(const struct flow *flow, const struct node *statement, const struct effects *fill)
{
    struct effects own = {0};
    const char *name;
    effects_add(flow, statement, NULL, &own);
    bool is_harmless = !(own.flags & ~(unsigned)(HOST_EFFECTS | EFFECT_COPY | EFFECT_GPU_WORK)) &&
                       !effects_expose(flow, &own, &fill->sets[DEVICE_WRITES], true) &&
                       !effects_read(flow, &own, &fill->sets[DEVICE_WRITES], &name) &&
                       !effects_change(flow, &own, &fill->sets[HOST_READS], &name);
    effects_free(&own);
    return is_harmless;
}

// The fill also orders the work of other streams, until the next call in its own stream does.
static bool gives_no_other_work(const struct flow *flow, const struct node *statement,
                                const struct node *call)
{
    struct effects rest = {0};
    effects_add(flow, statement, (const struct node *const[]){call, NULL}, &rest);
    each_child (argument, call)
        effects_add(flow, argument, NULL, &rest);
    effects_free(&rest);
    return !(rest.flags & (EFFECT_COPY | EFFECT_GPU_WORK));
}

// An unchecked copy from a pointer that may be null is one way to say "if there is any".
static bool cannot_fail_unnoticed(const struct flow *flow, const struct node *call)
{
    const struct node *source = node_without_conversions(node_child(call, 1));
    enum failure_handling handling = handling_of_call(flow, call);
    bool has_source =
        node_calls(call, CALL_MEMSET) || source->kind == NODE_ADDRESS || source->flags & NODE_IS_ARRAY;
    return handling == FAILURE_ENDS_PROGRAM || (handling == FAILURE_IS_IGNORED && has_source);
}

// A failure that the program survives would leave the buffer as it was before the fill.
struct node *find_overwriting_call(const struct flow *flow, const struct gpu_usage *usage,
                                   const struct node *fill)
{
    const struct node *statement = statement_of(fill);
    if (!statement || statement->parent->kind != NODE_BLOCK ||
        certain_call(flow, statement, "cudaMemset") != fill || usage->polling || flow->threads.flags != 0 ||
        flow_may_run_in_parallel(flow, fill))
        return NULL;
    struct effects own = {0};
    struct node *found = NULL;
    effects_add(flow, fill, NULL, &own);
    bool goes_on = is_only_on_device(flow, &own.sets[DEVICE_WRITES]) && leads_on(flow, statement);
    for (statement = statement->next; goes_on && statement && !found; statement = statement->next) {
        struct node *call = certain_call(flow, statement, "cudaMemset cudaMemcpy");
        goes_on = call && leads_on(flow, statement) && keeps_off(flow, statement, &own) &&
                  gives_no_other_work(flow, statement, call) && cannot_fail_unnoticed(flow, call) &&
                  handling_of_call(flow, call) >= handling_of_call(flow, fill);
        found = goes_on && is_unedited(call) && have_same_argument(fill, call, 0) &&
                        have_same_argument(fill, call, 2)
                    ? call
                    : NULL;
    }
    effects_free(&own);
    return found;
}

static bool is_same_copy(const struct node *first, const struct node *second)
{
    for (int position = 0; position < (int)second->argument_count; position++) {
        if (!have_same_argument(first, second, position))
            return false;
    }
    return true;
}

// `except` is a call in the statement.
static bool leaves_alone(const struct flow *flow, const struct node *statement, const struct node *except,
                         const id_set *cells)
{
    struct effects own = {0};
    const char *name;
    effects_add(flow, statement, (const struct node *const[]){except, NULL}, &own);
    bool is_harmless = !(own.flags & ~(unsigned)(HOST_EFFECTS | EFFECT_CLOCK)) &&
                       !effects_expose(flow, &own, cells, false) && !effects_change(flow, &own, cells, &name);
    effects_free(&own);
    return is_harmless && has_one_entry(statement);
}

struct node *find_same_copy_above(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                                  const struct node *copy)
{
    const struct node *own_statement = statement_of(copy);
    if (!own_statement || own_statement->parent->kind != NODE_BLOCK || !same_string(copy->name, "cudaMemcpy"))
        return NULL;
    struct effects own = {0};
    struct node *found = NULL;
    effects_add(flow, copy, NULL, &own);
    id_set *used = &own.sets[HOST_READS];
    id_set_add_all(used, &own.sets[DEVICE_READS]);
    id_set_add_all(used, &own.sets[DEVICE_WRITES]);
    bool may_wait_for_threads =
        flow->threads.flags & (EFFECT_COPY | EFFECT_GPU_WORK | EFFECT_UNKNOWN | EFFECT_HIDDEN);
    bool goes_on = !may_wait_for_threads && !find_concurrent_use(arena, flow, copy, used, false) &&
                   !check_copy_repeats(arena, flow, usage, own_statement);
    for (const struct node *statement = node_previous(own_statement); goes_on && statement && !found;
         statement = node_previous(statement)) {
        struct node *call = certain_call(flow, statement, "cudaMemcpy");
        goes_on = leaves_alone(flow, statement, call, used) &&
                  (!call || (is_unedited(call) && is_same_copy(call, copy)));
        found = goes_on ? call : NULL;
    }
    effects_free(&own);
    bool reports_alone =
        found && node_value_is_used(copy) && handling_of_call(flow, found) != FAILURE_ENDS_PROGRAM;
    return reports_alone ? NULL : found;
}
