#include "advisor/tree/types.h"

#include "advisor/tree/syntax.h"

enum {
    DEEPEST_TYPE = 8 // a class may hold a container of itself
};

bool type_is_text(const struct type *type)
{
    return type_has_model(type, CLASS_CONTAINER) && starts_with(type->name, "std::basic_string<char>");
}

bool type_has_view_inside(const struct type *type)
{
    bool has_one = type_has_model(type, CLASS_POINTER);
    for (size_t i = 0; type_has_model(type, CLASS_INLINE) && i < type->arguments.count; i++)
        has_one = has_one || type_has_view_inside(type->arguments.items[i]);
    return has_one;
}

struct type *type_element(const struct type *type)
{
    while (type && (type->kind == TYPE_ARRAY || type->kind == TYPE_REFERENCE))
        type = type->item;
    return (struct type *)type;
}

static struct type *family_of(const struct type *type)
{
    while (type->relative)
        type = type->relative;
    return (struct type *)type;
}

static bool has_type(const type_array *types, const struct type *type)
{
    array_each (entry, types) {
        if (*entry == type)
            return true;
    }
    return false;
}

static bool is_or_derives_from(const struct type *type, const struct type *ancestor)
{
    bool does = type == ancestor;
    array_each (base, &type->bases)
        does = does || is_or_derives_from(*base, ancestor);
    return does;
}

bool type_add_base(struct type *type, struct type *base)
{
    if (is_or_derives_from(base, type))
        return false;
    if (has_type(&type->bases, base))
        return true;
    array_push(&type->bases, base);
    array_push(&base->derived, type);
    if (!types_are_related(type, base))
        family_of(type)->relative = family_of(base);
    return true;
}

bool types_are_related(const struct type *first, const struct type *second)
{
    return family_of(first) == family_of(second);
}

void type_add_once(type_array *types, struct type *type)
{
    if (!has_type(types, type))
        array_push(types, type);
}

void type_add_with_derived(type_array *types, struct type *type)
{
    if (has_type(types, type))
        return;
    array_push(types, type);
    array_each (derived, &type->derived)
        type_add_with_derived(types, *derived);
}

bool type_shows_all(const struct type *type, enum special_member special)
{
    unsigned shown = 0;
    array_each (method, &type->methods)
        shown += (*method)->owner == type && (*method)->special == special && !(*method)->is_defaulted;
    return shown >= type->declared[special] && type->unseen_bases == 0;
}

bool type_shows_virtual_methods(const struct type *type)
{
    unsigned shown = 0;
    array_each (method, &type->methods)
        shown += (*method)->is_virtual && (*method)->special == SPECIAL_NONE;
    return shown >= type->declared_virtual && type->unseen_bases == 0;
}

static bool are_trivial(const type_array *types, enum special_member special)
{
    array_each (type, types) {
        if (!type_is_trivial(*type, special))
            return false;
    }
    return true;
}

static bool has_trivial_parts(const struct type *type, enum special_member special)
{
    array_each (field, &type->fields) {
        bool has_initializer = special == SPECIAL_INITIALIZE && (*field)->initializer;
        if (has_initializer || !type_is_trivial((*field)->type, special))
            return false;
    }
    return are_trivial(&type->bases, special);
}

bool type_is_trivial(const struct type *type, enum special_member special)
{
    while (type && type->kind == TYPE_ARRAY)
        type = type->item;
    if (!type || type->kind != TYPE_RECORD)
        return true;
    switch (type->model) {
    case CLASS_PLAIN:
        return type->declared[special] == 0 && type->unseen_bases == 0 && has_trivial_parts(type, special);
    case CLASS_INLINE:
        return are_trivial(&type->arguments, special);
    case CLASS_VALUE:
    case CLASS_POINTER:
        return true;
    case CLASS_UNKNOWN:
        return false;
    default:
        return special == SPECIAL_INITIALIZE;
    }
}

static bool brings_users_code(const struct type *type, int depth)
{
    if (!type || depth > DEEPEST_TYPE)
        return type != NULL;
    if (type->is_users || type->takes_operators || type->kind == TYPE_FUNCTION)
        return true;
    array_each (argument, &type->arguments) {
        if (brings_users_code(*argument, depth + 1))
            return true;
    }
    return type->kind != TYPE_RECORD && brings_users_code(type->item, depth + 1);
}

bool type_brings_users_code(const struct type *type)
{
    return brings_users_code(type, 0);
}

void type_free(struct type *type)
{
    array_free(&type->fields);
    array_free(&type->bases);
    array_free(&type->derived);
    array_free(&type->arguments);
    array_free(&type->methods);
}
