#include "advisor/rewrites/reuse.h"

#include "advisor/prove/statuses.h"
#include "analyzer/model/places.h"

// A macro can turn its argument into a string, which the new name would change.
static const char *check_not_printed(const struct rewrite_context *context, const struct node *call)
{
    bool is_in_macro = false;
    bool prints = false;
    for (const struct node *outer = call->parent; outer; outer = outer->parent)
        is_in_macro = is_in_macro || outer->flags & NODE_IS_MACRO;
    step_array starts = is_in_macro && statement_of(call)
                            ? flow_steps(context->flow, statement_of(call), DO_ENTER)
                            : (step_array){0};
    array_each (start, &starts) {
        struct successful_run run = run_successfully(context->flow, *start);
        array_each (step, &run.steps)
            prints = prints || (instruction_at(*step)->effects & (EFFECT_OUTPUT | EFFECT_UNKNOWN) &&
                                !(instruction_at(*step)->flags & IS_DOOMED));
        array_free(&run.steps);
    }
    array_free(&starts);
    return prints ? arena_format(context->arena, "the macro at %s may print the text of the call",
                                 node_place(context->arena, call))
                  : NULL;
}

static const char *check_other_uses_of_macro(const struct rewrite_context *context, const node_array *calls,
                                             const struct node *call)
{
    array_each (other, &context->flow->program->calls) {
        if (call->flags & NODE_IN_MACRO && calls_share_name(*other, call) && !node_array_has(calls, *other))
            return arena_format(
                context->arena,
                "a macro makes the call of `%s` at %s, and the edit does not fit its use at %s", call->name,
                node_place(context->arena, call), node_place(context->arena, *other));
    }
    return NULL;
}

const char *check_can_rename_without_cuda(const struct rewrite_context *context, const node_array *calls)
{
    const char *problem = NULL;
    array_each (entry, calls) {
        const struct node *call = *entry;
        if (node_is_removed(call) || call->flags & NODE_IS_REPLACED)
            return "another edit changes the same lines";
        bool is_operator = call->kind == NODE_NEW || same_string(call->name, "delete");
        problem = either(problem, is_operator ? NULL : check_call_text(context->arena, call));
        problem = either(problem, check_other_uses_of_macro(context, calls, call));
        problem = either(problem, check_not_printed(context, call));
        problem = either(problem, check_plain_helper_room(context->arena, context->flow->program, call));
    }
    return problem;
}

const char *check_can_rename(const struct rewrite_context *context, const node_array *calls)
{
    const char *problem = check_can_rename_without_cuda(context, calls);
    array_each (call, calls)
        problem = either(problem, check_helper_room(context->arena, context->flow->program, *call));
    return problem;
}

id_array allocations_made_by(const struct analysis *analysis, const node_array *calls)
{
    id_set events = {0};
    array_each (call, calls) {
        id_array own = events_of_call(analysis, *call, OP_ALLOCATE);
        array_each (event, &own) {
            if (analysis_event(analysis, *event)->object != 0)
                id_set_add(&events, *event);
        }
        array_free(&own);
    }
    return events;
}

// A virtual method that ends in the free leaves only its caller's frame.
static bool may_have_made_path(const struct rewrite_context *context, const struct node *call,
                               const struct call_path *path)
{
    const struct frame *frame = stack_site(context->analysis->recording, path->stack);
    array_each (instance, flow_instances(context->flow, call->function)) {
        array_each (caller, &(*instance)->callers) {
            if (frame && instruction_at(*caller)->node &&
                call_is_at_frame(instruction_at(*caller)->node, frame))
                return true;
        }
    }
    return call_made_path(context->analysis, call, path);
}

// A library may hand the buffer to the user's free, as a smart pointer does to its deleter.
static const char *add_recorded_free(const struct rewrite_context *context, const struct call_path *path,
                                     struct buffer_family *family)
{
    struct arena *arena = context->arena;
    array_each (call, &family->frees) {
        if (may_have_made_path(context, *call, path))
            return NULL;
    }
    const char *gap = arena_format(arena, "the source does not show how the buffer comes to be freed at %s",
                                   event_place(arena, context->analysis->recording, path->events[0]));
    size_t known = family->frees.count;
    array_each (call, &context->flow->program->calls) {
        if (node_calls(*call, CALL_FREE) && call_made_path(context->analysis, *call, path))
            array_push(&family->frees, *call);
    }
    family->frees_unknown = true;
    family->doubt = either(family->doubt, gap);
    return family->frees.count > known ? NULL : gap;
}

static const char *add_recorded_frees(const struct rewrite_context *context, struct buffer_family *family)
{
    const struct analysis *analysis = context->analysis;
    id_array events = allocations_made_by(analysis, &family->allocations);
    const struct call_path *checked = NULL;
    const char *problem = NULL;
    array_each (event, &events) {
        uint32_t freed = analysis->lifetimes[analysis_event(analysis, *event)->object].freed;
        if (problem || freed == NO_EVENT || analysis_path_of(analysis, freed) == checked)
            continue;
        checked = analysis_path_of(analysis, freed);
        problem = add_recorded_free(context, checked, family);
    }
    array_free(&events);
    return problem;
}

const char *family_of_path(const struct rewrite_context *context, const struct call_path *path,
                           const struct family_rules *rules, struct buffer_family *family)
{
    const struct recording *recording = context->analysis->recording;
    const struct program *program = context->flow->program;
    array_each (call, &program->calls) {
        if (rules->is_alike(*call) && call_made_path(context->analysis, *call, path))
            array_push(&family->allocations, *call);
    }
    if (family->allocations.count == 0)
        return explain_missing_call(context->arena, program, recording, stack_site(recording, path->stack));
    const char *problem = buffer_family_complete(context->arena, context->flow, rules, family);
    problem = problem ? problem : check_can_rename(context, &family->allocations);
    problem = problem ? problem : add_recorded_frees(context, family);
    return problem ? problem : check_can_rename(context, &family->frees);
}

const char *check_can_keep(const struct rewrite_context *context, const struct buffer_family *family)
{
    if (program_find_call(context->flow->program, "cu*PointerGetAttribute*"))
        return "the program asks what kind of memory an address is, and a kept buffer stays pinned after its "
               "free";
    return find_reset_between(context->arena, context->flow, &family->allocations, &family->allocations);
}

void rename_to_helper(const struct rewrite_context *context, struct node *call, const char *helper,
                      struct helper_options options, struct proposal *proposal)
{
    array_each (other, &context->flow->program->nodes) {
        if (call->flags & NODE_IN_MACRO && !(*other)->function->is_live && calls_share_name(*other, call) &&
            (*other)->function->room_above != NO_ROOM)
            helper_add(context->arena, &proposal->helpers, *other, helper,
                       options); // unused code has to compile too
    }
    edit_rename_call(&proposal->edits, call,
                     helper_add(context->arena, &proposal->helpers, call, helper, options));
    array_push(&proposal->replaced, call);
}

void rename_to_part(const struct rewrite_context *context, struct node *call, const char *helper,
                    const char *part, struct proposal *proposal)
{
    edit_rename_call(&proposal->edits, call, arena_format(context->arena, "%s_%s", helper, part));
    array_push(&proposal->replaced, call);
}
