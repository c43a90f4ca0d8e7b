// Code of the user's that the tree does not show where it runs. It can name any global variable, and so leave
// behind pointers to it or change the pointers in it.
#include "advisor/lower/lowering.h"

#include <string.h>

static bool is_changeable_global(const struct symbol *symbol)
{
    return symbol->is_users && !symbol->owner && !symbol->is_field &&
           !(symbol->is_constant && type_element(symbol->type)->kind == TYPE_NUMBER);
}

void let_globals_escape(struct lowering *lowering)
{
    if (lowering->has_let_globals_escape)
        return;
    lowering->has_let_globals_escape = true;
    bool is_on_device = lowering->function->is_on_device || lowering->function->is_kernel;
    array_each (symbol, &lowering->graphs->program->symbols) {
        if (is_changeable_global(*symbol) && (!is_on_device || (*symbol)->is_on_device))
            constrain(lowering, LET_ESCAPE, 0, address_of_variable(lowering, *symbol));
    }
}

// Only the declaration's text tells which it is, unless a macro hides that.
void call_cleanup_function(struct lowering *lowering, const struct node *declaration, value_id address)
{
    struct arena arena = {0};
    const char *text = node_text(&arena, declaration);
    bool is_found = false;
    array_each (function, &lowering->graphs->program->functions) {
        if (!(*function)->body || (*function)->owner ||
            !strstr(text, arena_format(&arena, "cleanup(%s)", (*function)->name)))
            continue;
        uint32_t another = emit_branch(lowering, NULL);
        emit_call(lowering, declaration, (struct call){.callee = *function, .others = {address, address}});
        place_label(lowering, another);
        is_found = true;
    }
    if (!is_found)
        let_globals_escape(lowering);
    arena_free(&arena);
}

static bool is_first_visit(struct map *seen, const void *visited)
{
    uint64_t key = hash_pair((uintptr_t)visited, 0);
    bool is_first = map_get(seen, key) == 0;
    map_put(seen, key, 1);
    return is_first;
}

static bool type_may_name_globals(const struct type *type, struct map *seen);
static bool function_may_name_globals(const struct function *function, struct map *seen);

static bool node_may_name_globals(const struct node *node, struct map *seen)
{
    const unsigned goes_elsewhere = NODE_IS_VIRTUAL | NODE_IS_INDIRECT;
    if (node->hidden || node->kind == NODE_OPAQUE || node->flags & goes_elsewhere || node->hooks.count > 0)
        return true;
    if (node->kind == NODE_NAME && is_changeable_global(node->symbol))
        return true;
    return (node->callee && function_may_name_globals(node->callee, seen)) ||
           type_may_name_globals(node->type, seen);
}

static bool function_may_name_globals(const struct function *function, struct map *seen)
{
    if (function->is_defaulted || !is_first_visit(seen, function))
        return false;
    bool may = !function->body && function->is_users;
    array_each (parameter, &function->parameters)
        may = may || (*parameter)->has_computed_default || type_may_name_globals((*parameter)->type, seen);
    each_node (node, function->body)
        may = may || node_may_name_globals(node, seen);
    return may;
}

// The members of a template may be missing, and so may a class's own templates and conversions.
static bool type_may_name_globals(const struct type *type, struct map *seen)
{
    type = type_element(type);
    if (!type || type->kind != TYPE_RECORD || !is_first_visit(seen, type))
        return false;
    bool may = type->is_users && (type->has_conversion || type->unseen_bases > 0 ||
                                  (type->has_constructor && strchr(type->name, '<')));
    array_each (method, &type->methods) {
        bool runs_unasked =
            (*method)->is_constructor || (*method)->special != SPECIAL_NONE || type->is_closure;
        may = may || (runs_unasked && function_may_name_globals(*method, seen));
    }
    array_each (field, &type->fields) {
        may = may || type_may_name_globals((*field)->type, seen) ||
              ((*field)->initializer && function_may_name_globals((*field)->initializer, seen));
    }
    array_each (base, &type->bases)
        may = may || type_may_name_globals(*base, seen);
    array_each (argument, &type->arguments)
        may = may || type_may_name_globals(*argument, seen);
    return may;
}

bool making_may_name_globals(const struct type *made, const struct node *value)
{
    struct map seen = {0};
    bool may = type_may_name_globals(made, &seen);
    each_node (part, value)
        may = may || type_may_name_globals(part->type, &seen);
    map_free(&seen);
    return may;
}
