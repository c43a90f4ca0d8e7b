// Structured bindings: a nameless variable, and a name for each of its parts.
#include "advisor/parse/converter.h"

static bool binds_fields(const struct converter *converter, const struct type *type)
{
    return type_has_model(type, CLASS_PLAIN) && type->is_users && !converter->has_own_tuple &&
           type->bases.count + type->unseen_bases == 0;
}

// The copy of an array is not shown.
static bool is_understood(const struct converter *converter, const struct type *declared)
{
    const struct type *type = declared->kind == TYPE_REFERENCE ? declared->item : declared;
    return (type->kind == TYPE_ARRAY && type != declared) || type_has_model(type, CLASS_INLINE) ||
           binds_fields(converter, type);
}

// Otherwise its names become opaque, so what they are bound to has to be within the reach of such code.
struct node *convert_decomposition(struct converter *converter, CXCursor declaration)
{
    const struct type *declared = convert_type(converter, clang.getCursorType(declaration));
    if (clang.Cursor_isNull(clang.Cursor_getVarDeclInitializer(declaration)) ||
        !is_understood(converter, declared))
        return convert_with_children(converter, NODE_OPAQUE, declaration);
    struct node *node = convert_declaration(converter, declaration);
    const struct type *type = declared->kind == TYPE_REFERENCE ? declared->item : declared;
    cursor_array parts = cursor_children(declaration);
    size_t count = 0;
    array_each (part, &parts)
        count += part->kind == CXCursor_UnexposedDecl;
    struct symbol **field = count == type->fields.count ? type->fields.items : NULL;
    array_each (part, &parts) {
        if (part->kind == CXCursor_UnexposedDecl)
            array_push(&converter->bound_names,
                       (struct bound_name){*part, declaration, field ? *field++ : NULL});
    }
    array_free(&parts);
    return node;
}

static struct node *convert_part(struct converter *converter, CXCursor cursor, struct bound_name name)
{
    struct node *part = converter_node(converter, name.field ? NODE_MEMBER : NODE_SOME_MEMBER, cursor);
    struct node *whole =
        convert_name_of(converter, converter_symbol(converter, name.whole), clang.getNullCursor());
    whole->type = whole->symbol->is_reference ? whole->symbol->type->item : whole->symbol->type;
    whole->flags = whole->type->kind == TYPE_ARRAY ? NODE_IS_ARRAY : 0;
    part->symbol = name.field;
    node_append(part, whole);
    return part;
}

struct node *convert_bound_name(struct converter *converter, CXCursor cursor, CXCursor binding)
{
    array_each (name, &converter->bound_names) {
        if (name->binding.data[0] == binding.data[0])
            return convert_part(converter, cursor, *name);
    }
    struct node *node = converter_node(converter, NODE_OPAQUE, cursor);
    node->variant = VARIANT_ANY_MEMORY;
    return node;
}
