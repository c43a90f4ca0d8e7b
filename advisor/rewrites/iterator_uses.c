#include "advisor/rewrites/iterator_uses.h"

#include <string.h>

struct node *user_of(const struct node *expression)
{
    while (expression->parent->kind == NODE_CONVERT)
        expression = expression->parent;
    return expression->parent;
}

bool is_range_of_loop(const struct node *expression)
{
    const struct node *user = user_of(expression);
    return user->flags & NODE_ADVANCES_RANGE ||
           (user->kind == NODE_DECLARE && starts_with(user->symbol->name, "__range"));
}

static bool variable_stays_in_library(const struct program *program, const struct node *declaration)
{
    const struct symbol *variable = declaration->symbol;
    if (starts_with(variable->name, "__")) // that of a range-for
        return true;
    array_each (node, &program->nodes) {
        if ((*node)->kind == NODE_NAME && (*node)->symbol == variable &&
            (node_contains(declaration, *node) || !iterator_stays_in_library(program, *node)))
            return false;
    }
    return true;
}

bool iterator_stays_in_library(const struct program *program, const struct node *expression)
{
    const struct node *user = user_of(expression);
    if (user->kind == NODE_DECLARE)
        return variable_stays_in_library(program, user);
    if (user->kind == NODE_BLOCK || user->kind == NODE_LOOP || user->kind == NODE_IF)
        return true;
    if (!user->library && user->kind != NODE_MEMBER)
        return false;
    return !strstr(user->type->name, "iterator") || iterator_stays_in_library(program, user);
}
