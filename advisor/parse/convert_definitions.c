// The bodies of functions, with their parameters and a constructor's initializers.
#include "advisor/parse/converter.h"

// `field` is NULL for a base, and where the constructor hands over to another of its class.
static void add_initializer(struct converter *converter, struct symbol *field, CXCursor value)
{
    struct node *node = converter_node(converter, NODE_INITIALIZE, value);
    node->symbol = field;
    node->type = field ? field->type : node->type;
    node_append(node, convert(converter, value));
    node_append(converter->function->body, node);
    if (!field)
        type_add_base(converter->function->owner, node->type);
}

static bool is_object(CXCursor cursor)
{
    return clang.isExpression(cursor.kind) &&
           clang.getCanonicalType(clang.getCursorType(cursor)).kind == CXType_Record;
}

static void convert_parts(struct converter *converter, CXCursor definition)
{
    struct function *function = converter->function;
    for (int i = 0; i < clang.Cursor_getNumArguments(definition); i++)
        array_push(&function->parameters,
                   converter_symbol(converter, clang.Cursor_getArgument(definition, (unsigned)i)));
    cursor_array parts = cursor_children(definition);
    for (size_t i = 0; i < parts.count; i++) {
        CXCursor part = parts.items[i];
        bool is_generic_lambda = definition.kind == CXCursor_LambdaExpr;
        struct node *lengths = part.kind == CXCursor_ParmDecl ? convert_with_lengths(converter, part) : NULL;
        if (lengths)
            node_append(function->body, lengths);
        if (part.kind == CXCursor_ParmDecl && is_generic_lambda)
            array_push(&function->parameters, converter_symbol(converter, part));
        else if (clang.isStatement(part.kind))
            node_append(function->body, convert(converter, part));
        else if (function->is_constructor && part.kind == CXCursor_MemberRef && i + 1 < parts.count)
            add_initializer(converter, converter_symbol(converter, clang.getCursorReferenced(part)),
                            parts.items[++i]);
        else if (function->is_constructor && is_object(part))
            add_initializer(converter, NULL, part);
    }
    array_free(&parts);
}

// One that is inherited has the name of the base's.
static bool is_inherited(struct converter *converter, CXCursor constructor)
{
    return !same_string(converter_spelling(converter, constructor),
                        converter_spelling(converter, clang.getCursorSemanticParent(constructor)));
}

static void convert_function(struct converter *converter, struct pending_function pending)
{
    struct function *function = pending.function;
    const struct unit *unit = converter->parse->unit;
    if (function->special != SPECIAL_NONE && clang.CXXMethod_isDefaulted(pending.definition)) {
        function->is_defaulted = true;
        function->owner->declared[function->special] -= function->owner->declared[function->special] > 0;
        return;
    }
    CXCursor written = cursor_as_written(pending.definition);
    clang.getFileLocation(clang.getCursorLocation(written), &converter->file, NULL, NULL, NULL);
    function->source = parse_source_of(converter->parse, converter->file);
    if (!function->source)
        return;
    function->is_c = ends_with(unit->source->path, ".c");
    function->is_included = function->source != unit->source;
    function->is_inherited = function->is_constructor && is_inherited(converter, pending.definition);
    converter->function = function;
    function->body = converter_node(converter, NODE_OTHER, written);
    function->body->flags = 0;
    if (pending.definition.kind == CXCursor_VarDecl)
        node_append(function->body, convert_declaration(converter, pending.definition));
    else if (pending.definition.kind == CXCursor_FieldDecl)
        add_initializer(converter, converter_symbol(converter, pending.definition),
                        field_initializer(pending.definition));
    else
        convert_parts(converter, pending.definition);
    converter->function = NULL;
}

void convert_pending(struct converter *converter)
{
    for (size_t i = 0; i < converter->pending.count; i++)
        convert_function(converter, converter->pending.items[i]);
}
