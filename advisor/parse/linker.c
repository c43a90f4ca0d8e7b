#include "advisor/parse/linker.h"

typedef ARRAY(struct function *) function_array;

static bool has_recorded_line(const struct function *function, const struct recording *recording)
{
    array_each (frame, &recording->frames) {
        if (frame->file != 0 && frame->file == function->source->recorded_file &&
            frame->line >= node_first_line(function->body) && frame->line <= node_last_line(function->body))
            return true;
    }
    return false;
}

// A lambda is built where it is written, in case only a library calls it, and again where the user's code
// does.
static bool is_spare_lambda(const struct program *program, const struct function *function)
{
    if (!function->is_lambda || function->name[0] != '\0')
        return false;
    array_each (other, &program->functions) {
        const struct function *twin = *other;
        if (twin->is_lambda && twin->name[0] != '\0' && twin->body && twin->source == function->source &&
            twin->body->end == function->body->end)
            return true;
    }
    return false;
}

static bool is_root(const struct program *program, const struct function *function,
                    const struct recording *recording)
{
    if (!function->body || is_spare_lambda(program, function))
        return false;
    bool is_called_unseen = function->is_constructor || function->is_destructor ||
                            starts_with(function->name, "operator") || function->is_lambda;
    return function->is_live || function->is_main || function->has_hidden_callers || is_called_unseen ||
           has_recorded_line(function, recording);
}

static void follow_calls(struct program *program, struct function *function, function_array *reached)
{
    for (struct node *node = function->body; node; node = node_following(node, function->body)) {
        struct function *callee = node->kind == NODE_CALL ? node->callee : NULL;
        if (node->kind == NODE_CALL)
            array_push(&program->calls, node);
        if (callee && !callee->body) {
            node->callee = NULL;
            node->library = library_call_of_class(CALL_UNKNOWN);
            program->is_whole = false;
        } else if (callee) {
            array_push(&callee->callers, node);
            if (!callee->is_live)
                array_push(reached, callee);
            callee->is_live = true;
        }
    }
}

static void follow_all(struct program *program, function_array *reached)
{
    while (reached->count > 0)
        follow_calls(program, reached->items[--reached->count], reached);
}

void link_program(struct program *program, const struct recording *recording, bool lambdas_escape)
{
    function_array reached = {0};
    array_each (entry, &program->functions) {
        struct function *function = *entry;
        function->has_hidden_callers |= function->is_lambda && lambdas_escape;
        function->is_live = is_root(program, function, recording);
        program->is_whole |= function->is_main && function->body;
        if (function->is_live)
            array_push(&reached, function);
    }
    follow_all(program, &reached);
    for (size_t i = 0; !program->is_whole && i < program->functions.count; i++) {
        struct function *function = program->functions.items[i];
        if (!function->body || !function->is_external || function->is_main)
            continue;
        function->has_hidden_callers = true;
        if (!function->is_live)
            array_push(&reached, function);
        function->is_live = true;
    }
    follow_all(program, &reached);
    array_free(&reached);
}
