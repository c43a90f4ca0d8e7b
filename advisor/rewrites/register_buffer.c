// Pins a std::vector or an array where it lies, from before the code that copies it to the end of that block.
#include <string.h>

#include "advisor/prove/early_exits.h"
#include "advisor/rewrites/pinned_copies.h"
#include "advisor/tree/skipped_code.h"
#include "analyzer/model/places.h"

static bool is_vector(const struct symbol *variable)
{
    const struct type *type = variable->type;
    return variable->owner && starts_with(type->name, "std::vector<") &&
           !starts_with(type->name, "std::vector<bool") && type_is_trivial(type->item, SPECIAL_DESTROY);
}

// A global is known in main if that, or a function above it, names it.
static struct node *first_statement_of_main(const struct program *program, const struct symbol *variable)
{
    const struct function *found = NULL;
    array_each (function, &program->functions)
        found = (*function)->is_main && (*function)->body ? *function : found;
    bool is_known = false;
    array_each (entry, &program->nodes) {
        const struct node *node = *entry;
        is_known = is_known || (found && node->symbol == variable &&
                                node->function->source == found->source && node->start < found->body->end);
    }
    for (const struct node *part = is_known ? found->body->first_child : NULL; part; part = part->next) {
        if (part->kind == NODE_BLOCK)
            return part->first_child;
    }
    return NULL;
}

// The statement of the variable's block that the copies are made in. For a global, the block is that of main.
static struct node *find_place(const struct rewrite_context *context, const struct call_path *path,
                               const struct symbol *variable)
{
    struct node *first = NULL;
    if (variable->is_global)
        first = first_statement_of_main(context->flow->program, variable);
    else if (variable->declaration->parent->kind == NODE_DECLARATIONS)
        first = variable->declaration->parent->next;
    while (first && !event_may_be_within(context->analysis, path->events[0], first))
        first = first->next;
    return first && first->parent->kind == NODE_BLOCK && !(first->parent->flags & NODE_IN_MACRO) ? first
                                                                                                 : NULL;
}

// In this statement or below it, in its block.
static bool declares_object_with_end(const struct node *first)
{
    for (const struct node *statement = first; statement; statement = statement->next) {
        each_node (node, statement) {
            if (node->kind == NODE_DECLARE &&
                (node->symbol->has_cleanup ||
                 !type_is_trivial(type_element(node->symbol->type), SPECIAL_DESTROY)))
                return true;
        }
    }
    return false;
}

// What is destroyed as a block or the function is left. The registration ends before the vector does.
static void add_other_ends(const struct flow *flow, const struct node *leaving, const struct symbol *variable,
                           struct effects *effects)
{
    array_each (instance, flow_instances(flow, leaving->function)) {
        array_each (index, &flow->by_node.items[leaving->number]) {
            struct step step = {*instance, *index};
            const instance_array *targets = step_targets(step);
            if (targets->count != 1 || targets->items[0]->graph->function->owner != variable->type)
                effects_add_step(flow, step, effects);
        }
    }
}

// Memory that is freed while it is registered stays so, and a later buffer at its address would be copied
// wrongly.
static const char *check_rest_of_block(const struct rewrite_context *context, const struct node *place,
                                       const struct symbol *variable)
{
    struct effects rest = {0};
    const char *problem = NULL;
    bool has_later_ends = declares_object_with_end(place);
    if (has_later_ends)
        add_other_ends(context->flow, place->parent, variable, &rest);
    for (const struct node *statement = place; statement; statement = statement->next) {
        each_node (node, statement) {
            if (node->kind != NODE_RETURN)
                effects_add_own(context->flow, node, &rest);
            else if (has_later_ends)
                add_other_ends(context->flow, node, variable, &rest);
        }
        if (statement->kind == NODE_LABEL)
            problem = arena_format(context->arena, "the code at %s leaves no room for a registration",
                                   node_place(context->arena, statement));
    }
    each_node (node, place->function->body) {
        if (node->kind == NODE_DECLARE && node->symbol != variable &&
            same_string(node->symbol->name, variable->name))
            problem = arena_format(context->arena, "there are two variables named `%s`", variable->name);
    }
    id_set container = {0};
    const char *name;
    if (is_vector(variable))
        flow_variable_memory(context->flow, variable, &container);
    if (rest.flags & EFFECT_DEVICE_CHANGE)
        problem = "the device may be chosen or reset while the buffer is registered";
    else if (may_leave_by_long_jump(context->flow, &rest))
        problem = "a long jump may leave the block while the buffer is registered";
    else if (effects_change(context->flow, &rest, &container, &name) ||
             effects_change(context->flow, &context->flow->threads, &container, &name))
        problem = "the vector may move its items while it is registered";
    else if (is_vector(variable) && effects_expose(context->flow, &rest, &container, false))
        problem = explain_unknown(context->arena, rest.unknown);
    array_free(&container);
    effects_free(&rest);
    return problem;
}

// So the checker can tell that the name means the same at the registration.
static void quote_uses(const struct program *program, const struct symbol *variable,
                       struct proposal *proposal)
{
    array_each (node, &program->nodes) {
        if ((*node)->kind == NODE_NAME && (*node)->symbol == variable && (*node)->function->is_live)
            array_push(&proposal->quoted, *node);
    }
}

static const char *propose_for_variable(const struct rewrite_context *context, const struct finding *finding,
                                        const id_set *objects, const struct symbol *variable,
                                        proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct node *place = find_place(context, finding->path, variable);
    if (!place || place->function->is_c || !function_is_readable(place->function) || node_is_removed(place) ||
        node_most_runs(place->parent) >= MANY_RUNS || (is_vector(variable) && !node_previous(place)))
        return arena_format(arena,
                            "there is no place in C++ code that runs once, at which `%s` could be registered",
                            variable->name);
    const char *problem = either(check_helper_room(arena, context->flow->program, place),
                                 check_rest_of_block(context, place, variable));
    problem = problem ? problem : check_room_around(arena, place, place, true);
    problem = problem ? problem : find_skipped_use(arena, context->flow->program, variable->name, "*Async*");
    if (problem)
        return problem;
    const char *name = variable->name;
    struct proposal proposal = {
        arena_format(arena, "pin `%s` with cudaHostRegister, at %s", name, node_place(arena, place))};
    proposal.registered = (struct symbol *)variable;
    quote_uses(context->flow->program, variable, &proposal);
    const char *type =
        helper_add(arena, &proposal.helpers, place, "pinned_range", (struct helper_options){0});
    const char *range = is_vector(variable)
                            ? arena_format(arena, "%s.data(), %s.capacity() * sizeof %s[0]", name, name, name)
                            : arena_format(arena, "%s, sizeof %s", name, name);
    edit_insert_before(
        arena, &proposal.edits, place,
        arena_format(arena, "%s %s(%s);\n", type, new_variable_name(context, place, name, "pinned"), range));

    return propose_pinning(
        context, &(struct pinning){objects, &(node_array){&place, 1, 1}, node_most_runs(place->parent)},
        &proposal, proposals);
}

static bool can_be_registered(const struct symbol *variable)
{
    if (variable->is_registered || !variable->declaration || variable->is_reference || variable->is_on_device)
        return false;
    bool is_array = variable->type->kind == TYPE_ARRAY && !strchr(variable->type->name, '<') &&
                    !strstr(variable->type->name, "[]");
    return is_array ? !variable->is_constant &&
                          (variable->is_global || !variable->declaration->function->is_initializer)
                    : is_vector(variable);
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    id_set objects = host_objects_of_path(context, finding->path);
    const struct symbol *variable =
        objects.count == 1 ? cell_variable(context->flow->cells, objects.items[0]) : NULL;
    const char *problem = NULL;
    bool is_possible = variable && can_be_registered(variable) &&
                       !node_has_twin(context->flow->program, variable->declaration);
    if (is_possible)
        add_items_of_variable(context->flow, variable, &objects);
    if (is_possible)
        problem = propose_for_variable(context, finding, &objects, variable, proposals);
    else if (same_string(finding->detector->kind, "copy.pageable"))
        problem = "the host's buffer is not from malloc, calloc or new[], nor a vector or an array with a "
                  "name of its own";
    array_free(&objects);
    return problem;
}

const struct buffer_rewrite register_buffer = {PINNABLE_KINDS, propose};
