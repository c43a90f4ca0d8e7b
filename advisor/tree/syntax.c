#include "advisor/tree/syntax.h"

#include "support/path.h"

struct node *node_child(const struct node *node, int position)
{
    struct node *child = position >= 0 ? node->first_child : NULL;
    for (; child && position > 0; position--)
        child = child->next;
    return child;
}

struct node *node_without_conversions(const struct node *node)
{
    while (node && node->kind == NODE_CONVERT && node->first_child)
        node = node->first_child;
    return (struct node *)node;
}

struct node *node_without_widening(const struct node *node)
{
    while (node && node->kind == NODE_CONVERT && node->first_child &&
           !(node->first_child->flags & NODE_IS_FRACTIONAL) &&
           node->type->bytes >= LESSER(node->first_child->type->bytes, (int64_t)sizeof(int)))
        node = node->first_child;
    return (struct node *)node;
}

bool node_contains(const struct node *outer, const struct node *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

bool node_handles_failure(const struct node *node)
{
    while (node && !(node->flags & NODE_HANDLES_FAILURE))
        node = node->parent;
    return node != NULL;
}

bool node_is_in_loop(const struct node *node)
{
    while (node && node->kind != NODE_LOOP)
        node = node->parent;
    return node != NULL;
}

static bool has_label_below(const struct node *jump)
{
    for (const struct node *node = jump; node; node = node_following(node, jump->function->body)) {
        if (node->kind == NODE_LABEL && node->name && same_string(node->name, jump->name))
            return true;
    }
    return false;
}

bool node_is_statement(const struct node *node)
{
    return !node->type || node->kind == NODE_DECLARE;
}

bool node_is_assertion(const struct node *choice)
{
    const struct node *failure = node_without_conversions(node_child(choice, 2));
    return node_calls(failure, CALL_EXIT) && starts_with(failure->name, "__assert");
}

bool node_takes_long_jumps(const struct node *node)
{
    return node->kind == NODE_CALL && node->library &&
           matches_any(node->name, "*setjmp getcontext swapcontext");
}

bool function_jumps_back(const struct function *function)
{
    each_node (node, function->body) {
        if ((node->kind == NODE_GOTO && !has_label_below(node)) || node->variant == VARIANT_ANY_LABEL ||
            node_takes_long_jumps(node))
            return true;
    }
    return false;
}

static unsigned count_runs(const struct node *node, int depth)
{
    const int longest_chain = 16;
    const struct function *function = node->function;
    if (depth > longest_chain || node_is_in_loop(node) || function_jumps_back(function))
        return MANY_RUNS;
    if (function->is_main || function->has_hidden_callers || function->callers.count == 0)
        return function->is_main ? 1 : MANY_RUNS;
    unsigned runs = 0;
    for (size_t i = 0; i < function->callers.count && runs < MANY_RUNS; i++)
        runs += count_runs(function->callers.items[i], depth + 1);
    return LESSER(runs, MANY_RUNS);
}

unsigned node_most_runs(const struct node *node)
{
    return count_runs(node, 0);
}

bool node_is_removed(const struct node *node)
{
    while (node && !(node->flags & NODE_IS_REMOVED))
        node = node->parent;
    return node != NULL;
}

bool node_assigns(const struct node *root, const struct symbol *variable)
{
    each_node (node, root) {
        if (node->kind == NODE_ASSIGN && node_without_conversions(node->first_child)->symbol == variable)
            return true;
    }
    return false;
}

bool variable_is_assigned(const struct symbol *variable)
{
    return node_assigns(variable->owner->body, variable);
}

bool node_is_null(const struct node *value)
{
    value = node_without_conversions(value);
    return !value || (value->flags & NODE_IS_CONSTANT && value->value == 0);
}

bool node_is_same_place(const struct node *first, const struct node *second)
{
    first = node_without_conversions(first);
    second = node_without_conversions(second);
    if (!first || !second || first->kind != second->kind || first->symbol != second->symbol)
        return false;
    return first->kind == NODE_NAME ||
           (first->kind == NODE_MEMBER && node_is_same_place(first->first_child, second->first_child));
}

bool node_is_twin(const struct node *first, const struct node *second)
{
    return first->kind == second->kind && first->function->source == second->function->source &&
           first->start == second->start && first->end == second->end;
}

bool calls_share_name(const struct node *first, const struct node *second)
{
    if (first->spelled_in && second->spelled_in && first->flags & second->flags & NODE_IN_MACRO)
        return first->library == second->library && first->spelled_in == second->spelled_in &&
               first->spelled_at == second->spelled_at;
    return node_is_twin(first, second);
}

struct node *node_previous(const struct node *node)
{
    each_child (sibling, node->parent) {
        if (sibling->next == node)
            return sibling;
    }
    return NULL;
}

bool node_array_has(const node_array *nodes, const struct node *node)
{
    array_each (entry, nodes) {
        if (*entry == node)
            return true;
    }
    return false;
}

struct node *node_following(const struct node *node, const struct node *root)
{
    if (node->first_child)
        return node->first_child;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

uint32_t node_first_line(const struct node *node)
{
    return source_line_at(node->function->source, node->start);
}

uint32_t node_last_line(const struct node *node)
{
    return source_line_at(node->function->source, node->end > node->start ? node->end - 1 : node->start);
}

const char *node_text(struct arena *arena, const struct node *node)
{
    return source_slice(arena, node->function->source, node->start, node->end);
}

const char *node_place(struct arena *arena, const struct node *node)
{
    while (node->end == 0 && node->parent)
        node = node->parent;
    return arena_format(arena, "%s:%u", path_name(node->function->source->path), node_first_line(node));
}

struct node *node_argument_for(const struct node *call, const struct symbol *parameter)
{
    const struct function *callee = call->callee;
    bool has_object = call->flags & NODE_IS_METHOD_CALL;
    if (parameter == callee->this_pointer)
        return has_object ? call->first_child : NULL;
    for (size_t i = 0; i < callee->parameters.count; i++) {
        if (callee->parameters.items[i] == parameter)
            return node_child(call, (int)i + has_object);
    }
    return NULL;
}

struct node *node_stream(const struct node *call)
{
    struct node *stream = call->library ? node_child(call, call->library->stream - 1) : NULL;
    if (call->flags & NODE_IS_LAUNCH) {
        each_child (child, call)
            stream = child;
    }
    stream = node_without_conversions(stream);
    bool is_default = !stream || (stream->flags & NODE_IS_CONSTANT && stream->value == 0);
    return is_default ? NULL : stream;
}

const struct node *program_find_call(const struct program *program, const char *patterns)
{
    array_each (call, &program->calls) {
        if (!((*call)->callee && (*call)->callee->body) && matches_any((*call)->name, patterns))
            return *call;
    }
    return NULL;
}

static bool holds_statements(const struct node *parent, const struct node *child)
{
    if (parent->kind == NODE_LABEL)
        return !child->next;
    return parent->kind == NODE_BLOCK ||
           (parent->body && parent->kind != NODE_NEW &&
            (child == parent->body || (parent->kind == NODE_IF && child == parent->body->next)));
}

struct node *statement_of(const struct node *node)
{
    const struct node *outermost_macro = node;
    for (const struct node *outer = node; outer; outer = outer->parent)
        outermost_macro = outer->flags & NODE_IS_MACRO ? outer : outermost_macro;
    for (node = outermost_macro; node && node->parent; node = node->parent) {
        if (holds_statements(node->parent, node))
            return (struct node *)node;
    }
    return NULL;
}

bool statement_has_own_text(const struct node *statement)
{
    for (const struct node *outer = statement; outer->parent; outer = outer->parent) {
        each_child (sibling, outer->parent) {
            bool is_empty = sibling->kind == NODE_OTHER && !sibling->first_child;
            if (sibling != outer && sibling->start < statement->end && statement->start < sibling->end &&
                !is_empty)
                return false;
        }
    }
    return true;
}

bool statement_can_be_surrounded(const struct node *statement)
{
    bool would_end_early = statement->kind == NODE_DECLARATIONS && statement->parent->kind != NODE_BLOCK;
    return statement_of(statement) == statement && statement_has_own_text(statement) && !would_end_early &&
           !statement_gives_value(statement);
}

bool node_value_is_used(const struct node *node)
{
    while (node->parent->kind == NODE_CONVERT)
        node = node->parent;
    return !holds_statements(node->parent, node) && node != node->parent->step;
}

bool node_is_place(const struct node *node)
{
    node = node_without_conversions(node);
    switch (node->kind) {
    case NODE_NAME:
    case NODE_MEMBER:
    case NODE_SOME_MEMBER:
    case NODE_DEREFERENCE:
        return true;
    case NODE_CALL:
        return node->flags & NODE_RETURNS_REFERENCE;
    case NODE_BINARY:
        return node_has_sign(node, ",") && node_is_place(node_child(node, 1));
    case NODE_CHOICE:
        return node_is_place(node_child(node, 1)) || node_is_place(node_child(node, 2));
    default:
        return false;
    }
}

void node_append(struct node *parent, struct node *child)
{
    struct node **link = &parent->first_child;
    while (*link)
        link = &(*link)->next;
    *link = child;
    child->parent = parent;
}

struct symbol *program_add_symbol(struct program *program, const char *name, struct function *owner)
{
    struct symbol *symbol = arena_allocate(&program->arena, 1, sizeof *symbol);
    *symbol = (struct symbol){.name = name, .number = (uint32_t)program->symbols.count, .owner = owner};
    array_push(&program->symbols, symbol);
    return symbol;
}

struct function *program_add_function(struct program *program, const char *name)
{
    struct function *function = arena_allocate(&program->arena, 1, sizeof *function);
    *function =
        (struct function){.name = name, .number = (uint32_t)program->functions.count, .room_above = NO_ROOM};
    function->this_pointer = program_add_symbol(program, "this", function);
    function->this_pointer->is_parameter = true;
    array_push(&program->functions, function);
    return function;
}

struct node *program_add_node(struct program *program, enum node_kind kind, struct function *function)
{
    struct node *node = arena_allocate(&program->arena, 1, sizeof *node);
    *node = (struct node){.kind = kind, .number = (uint32_t)program->nodes.count, .function = function};
    array_push(&program->nodes, node);
    return node;
}

void program_free(struct program *program)
{
    array_each (function, &program->functions) {
        array_free(&(*function)->parameters);
        array_free(&(*function)->callers);
    }
    array_each (type, &program->types)
        type_free(*type);
    array_each (node, &program->nodes) {
        array_free(&(*node)->hooks);
        array_free(&(*node)->temporaries);
        if ((*node)->hidden) {
            array_free(&(*node)->hidden->variables);
            array_free(&(*node)->hidden->functions);
        }
    }
    array_free(&program->types);
    array_free(&program->functions);
    array_free(&program->symbols);
    array_free(&program->calls);
    array_free(&program->nodes);
    arena_free(&program->arena);
}

bool statement_gives_value(const struct node *statement)
{
    const struct node *user = statement->parent->parent;
    return !statement->next && statement->parent->kind == NODE_BLOCK && user && user->type &&
           user != user->function->body;
}
