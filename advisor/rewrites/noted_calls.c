#include "advisor/rewrites/noted_calls.h"

#include <string.h>

#include "advisor/edit/launch_text.h"
#include "advisor/rewrites/graph_calls.h"
#include "advisor/rewrites/library_routines.h"
#include "advisor/rewrites/read_backs.h"
#include "advisor/rewrites/reuse.h"

// What stands before <<<.
static const char *kernel_text(struct arena *arena, const struct node *launch)
{
    const char *text = source_slice(arena, launch->function->source, expression_start(launch),
                                    find_configuration(launch).start);
    size_t length = strlen(text);
    for (int signs = 0; length > 0 && (signs < 3 || strchr(" \t", text[length - 1])); length--)
        signs += text[length - 1] == '<';
    return arena_substring(arena, text, length);
}

// Just after >>>.
static uint32_t configuration_end(const struct node *launch)
{
    const char *source = launch->function->source->contents.items;
    uint32_t end = find_configuration(launch).end;
    for (int signs = 0; signs < 3; end++)
        signs += source[end] == '>';
    return end;
}

// Between the first < and its >, or 0.
static size_t count_template_items(const char *text)
{
    size_t count = 0;
    int depth = 0;
    for (const char *next = strchr(text, '<'); next && *next && (count == 0 || depth > 0); next++) {
        depth += (*next == '<' || *next == '(') - (*next == '>' || *next == ')');
        count += count == 0 || (depth == 1 && *next == ',');
    }
    return count;
}

static bool may_be_overload(const struct function *other, const struct node *launch)
{
    const struct function *kernel = launch->callee;
    if (other == kernel || !other->is_kernel || !same_string(other->name, kernel->name))
        return false;
    if (!other->body || !kernel->body)
        return true;
    return !node_is_twin(other->body, kernel->body) &&
           (other->is_external || other->is_included || other->source == launch->function->source);
}

// The arguments then have no part in choosing the kernel.
static bool names_one_kernel(const struct rewrite_context *context, const struct node *launch)
{
    const char *written = kernel_text(context->arena, launch);
    const char *definition = launch->callee->body ? node_text(context->arena, launch->callee->body) : "...";
    const char *head = arena_substring(context->arena, definition, strcspn(definition, "{"));
    size_t parameters = find_word(head, "template") ? count_template_items(head) : 0;
    array_each (other, &context->flow->program->functions) {
        if (may_be_overload(*other, launch))
            return false;
    }
    return !strpbrk(written, "(/#\n") && !strstr(head, "...") && count_template_items(written) == parameters;
}

static bool is_only_bytes(const struct symbol *parameter)
{
    const struct type *type = parameter->type;
    return type && !parameter->is_reference && !type->is_closure && type_is_trivial(type, SPECIAL_COPY) &&
           type_is_trivial(type, SPECIAL_DESTROY);
}

bool launch_can_be_noted(const struct rewrite_context *context, const struct node *launch)
{
    if (launch->flags & NODE_IS_MACRO || launch->argument_count != launch->callee->parameters.count)
        return false;
    for (size_t i = 0; i < launch->argument_count; i++) {
        bool is_default = node_child(launch, (int)i)->end == 0;
        if (is_default || !is_only_bytes(launch->callee->parameters.items[i]))
            return false;
    }
    return names_one_kernel(context, launch);
}

void write_noted_launch(const struct rewrite_context *context, struct node *launch, struct proposal *proposal)
{
    struct configuration configuration = find_configuration(launch);
    const char *name = graph_helper(context, launch, "launch_in_graph", proposal);
    edit_bytes(&proposal->edits, launch, expression_start(launch), configuration.start,
               arena_format(context->arena, "%s(%s, ", name, kernel_text(context->arena, launch)));
    edit_bytes(&proposal->edits, launch, configuration.end, configuration_end(launch), ")");
    array_push(&proposal->replaced, launch);
}

// Its type tells how many bytes the library may read, which that of a pointer does not.
static bool is_address_of_variable(struct arena *arena, const struct node *argument)
{
    const struct node *written = argument_as_written(argument);
    if (written->kind != NODE_ADDRESS || argument->flags & (NODE_IN_MACRO | NODE_IS_MACRO) ||
        written->flags & (NODE_IN_MACRO | NODE_IS_MACRO) || node_text(arena, argument)[0] != '&')
        return false;
    const struct node *variable = written->first_child;
    return (variable->kind == NODE_NAME || variable->kind == NODE_MEMBER) && variable->symbol &&
           !variable->symbol->is_on_device && !(variable->flags & (NODE_IS_ARRAY | NODE_IS_VOLATILE));
}

bool routine_can_be_noted(const struct rewrite_context *context, const struct node *call)
{
    const int *scalars = routine_scalars(call);
    for (const int *position = scalars; position && *position != 0; position++) {
        const struct node *argument = node_child(call, *position);
        if (!argument || !is_address_of_variable(context->arena, argument))
            return false;
    }
    struct node *renamed = (struct node *)call;
    return (scalars || is_read_back(context, call)) && routine_has_plain_arguments(call) &&
           !(call->flags & NODE_IN_MACRO) && !check_can_rename(context, &(node_array){&renamed, 1, 1});
}

void write_noted_routine(const struct rewrite_context *context, struct node *call, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    const char *helper = starts_with(call->name, "cublas") ? "blas_in_graph" : "sparse_in_graph";
    helper = routine_gives_number(call) ? "result_in_graph" : helper;
    rename_to_helper(context, call, helper, graph_helper_options(arena), proposal);
    edit_add_first_argument(arena, &proposal->edits, call, routine_as_written(arena, call));
    for (const int *position = routine_scalars(call); position && *position != 0; position++) {
        const struct node *scalar = node_child(call, *position);
        const char *name = graph_helper(context, call, "by_value", proposal);
        edit_bytes(&proposal->edits, call, scalar->start, scalar->start, arena_format(arena, "%s(", name));
        edit_bytes(&proposal->edits, call, scalar->end, scalar->end, ")");
    }
}
