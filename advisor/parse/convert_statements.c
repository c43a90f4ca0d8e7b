#include "advisor/parse/converter.h"

static bool has_variable_length(CXType type)
{
    type = clang.getCanonicalType(type);
    if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference)
        return has_variable_length(clang.getPointeeType(type));
    if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray)
        return has_variable_length(clang.getArrayElementType(type));
    return type.kind == CXType_VariableArray;
}

static struct node *convert_child(struct converter *converter, CXCursor child, CXCursor parent)
{
    if (child.kind == CXCursor_VarDecl)
        return convert_declaration(converter, child);
    if (clang.isDeclaration(child.kind) && has_variable_length(clang.getCursorType(child)))
        return convert_with_children(converter, NODE_OPAQUE, child);
    if (child.kind == CXCursor_UnexposedDecl && parent.kind == CXCursor_DeclStmt)
        return convert_decomposition(converter, child);
    return clang.isExpression(child.kind) || clang.isStatement(child.kind) ? convert(converter, child) : NULL;
}

struct node *convert_with_children(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *parent = converter_node(converter, kind, cursor);
    cursor_array children = cursor_children(cursor);
    struct node **link = &parent->first_child;
    array_each (child, &children) {
        *link = convert_child(converter, *child, cursor);
        if (!*link)
            continue;
        (*link)->parent = parent;
        link = &(*link)->next;
    }
    array_free(&children);
    return parent;
}

// They are evaluated in the place of an initializer.
static struct node *convert_lengths(struct converter *converter, CXCursor array)
{
    struct node *lengths = convert_with_children(converter, NODE_OTHER, array);
    lengths->type = lengths->first_child ? lengths->first_child->type
                                         : convert_type(converter, clang.getCursorType(array));
    return lengths;
}

struct node *convert_with_lengths(struct converter *converter, CXCursor cursor)
{
    CXType type = clang.getCursorType(cursor);
    if (!has_variable_length(type))
        return NULL;
    bool is_reference = clang.getCanonicalType(type).kind == CXType_LValueReference;
    struct node *node = convert_with_children(converter, is_reference ? NODE_OPAQUE : NODE_OTHER, cursor);
    convert_type_of(converter, node, type);
    return node;
}

// The function of a `cleanup` attribute is not shown, so the variable counts as one of an unknown class.
struct node *convert_declaration(struct converter *converter, CXCursor variable)
{
    struct node *node = converter_node(converter, NODE_DECLARE, variable);
    CXCursor initializer = clang.Cursor_getVarDeclInitializer(variable);
    node->symbol = converter_symbol(converter, variable);
    convert_type_of(converter, node, clang.getCursorType(variable));
    if (clang.Cursor_getStorageClass(variable) != CX_SC_Extern || !clang.Cursor_isNull(initializer))
        node->symbol->declaration = node;
    node->symbol->has_cleanup = converter_has_attribute(converter, variable, "*cleanup*");
    bool has_lengths = has_variable_length(clang.getCursorType(variable));
    if (!clang.Cursor_isNull(initializer))
        node_append(node, has_lengths ? convert_with_lengths(converter, variable)
                                      : convert(converter, initializer));
    else if (has_lengths)
        node_append(node, convert_lengths(converter, variable));
    correct_decayed_type(node);
    return node;
}

static struct node *last_child(const struct node *node)
{
    struct node *last = NULL;
    each_child (child, node)
        last = child;
    return last;
}

static bool follows(struct converter *converter, const cursor_array *parts, size_t position,
                    const char *token)
{
    CXCursor earlier = position > 0 ? parts->items[position - 1] : clang.getNullCursor();
    return token_before(&converter->parse->tokens, parts->items[position], earlier, token)[0] != '\0';
}

// libclang leaves out the first part of some headers. A macro's argument may bring the semicolon too.
static bool has_init(struct converter *converter, CXCursor statement, const cursor_array *parts)
{
    return statement_may_have_init(&converter->parse->tokens, statement) ||
           (parts->count > 0 && parts->items[0].kind != CXCursor_VarDecl &&
            follows(converter, parts, 0, ";"));
}

// Three expressions may be `if (init; condition) body`, or have an else. libclang 14 leaves the first part
// out.
static struct node *convert_if(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_IF, cursor);
    cursor_array parts = cursor_children(cursor);
    size_t position = 0;
    while (position < parts.count && !clang.isExpression(parts.items[position].kind))
        position++;
    size_t rest = parts.count - position;
    bool may_be_init =
        position < parts.count && rest >= 3 && clang.isExpression(parts.items[position + 1].kind);
    bool is_init = may_be_init && (rest == 4 || follows(converter, &parts, position + 1, ";"));
    bool is_unclear = may_be_init && !is_init && !follows(converter, &parts, position + 1, ")") &&
                      !follows(converter, &parts, position + 2, "else");
    bool shows_init = is_init || (position > 0 && parts.items[0].kind == CXCursor_DeclStmt);
    bool lacks_part = !shows_init && has_init(converter, cursor, &parts);
    node->condition = node_child(node, (int)position + is_init);
    node->body = node->condition ? node->condition->next : NULL;
    if (!node->body || is_unclear || lacks_part)
        node->kind = NODE_OPAQUE;
    node->variant = lacks_part ? VARIANT_LACKS_INIT : VARIANT_NONE;
    array_free(&parts);
    return node;
}

static struct node *convert_do(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_LOOP, cursor);
    node->condition = last_child(node);
    node->body = node->first_child;
    node->flags |= NODE_ALWAYS_RUNS;
    if (node->condition->flags & NODE_IS_CONSTANT && node->condition->value == 0)
        node->kind = NODE_ONCE;
    return node;
}

// A `while` or a `switch`: the condition is the last part of its header.
static struct node *convert_with_condition(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, kind, cursor);
    cursor_array parts = cursor_children(cursor);
    node->body = last_child(node);
    node->condition = node->body ? node_previous(node->body) : NULL;
    if (node->condition && kind == NODE_SWITCH && parts.items[0].kind != CXCursor_DeclStmt &&
        has_init(converter, cursor, &parts))
        node->variant = VARIANT_LACKS_INIT;
    if (!node->condition || node->variant == VARIANT_LACKS_INIT)
        node->kind = NODE_OPAQUE;
    array_free(&parts);
    return node;
}

// The parts that are left out have no cursors.
static struct node *convert_for(struct converter *converter, CXCursor cursor)
{
    struct node *loop = convert_with_children(converter, NODE_LOOP, cursor);
    cursor_array parts = cursor_children(cursor);
    size_t count = parts.count - 1;
    loop->body = last_child(loop);
    bool starts_header = follows(converter, &parts, 0, "(") &&
                         same_string(token_near(&converter->parse->tokens, parts.items[0], -2), "for");
    bool has_start = count >= 3 || (count > 0 && (parts.items[0].kind == CXCursor_DeclStmt || starts_header));
    size_t rest = count - has_start;
    bool is_unclear = !has_start && count > 0 && !follows(converter, &parts, 0, ";");
    if (rest == 1 && !follows(converter, &parts, count - 1, ";"))
        is_unclear = true;
    array_each (part, &parts)
        is_unclear = is_unclear || part->kind == CXCursor_VarDecl;
    if (rest == 1 && same_string(token_near(&converter->parse->tokens, parts.items[count - 1], -2), ";")) {
        loop->step = node_child(loop, has_start);
    } else if (rest > 0) {
        loop->condition = node_child(loop, has_start);
        loop->step = rest > 1 ? loop->condition->next : NULL;
    }
    loop->kind = is_unclear ? NODE_OPAQUE : NODE_LOOP;
    array_free(&parts);
    return loop;
}

static enum CXChildVisitResult find_hidden_variable(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    CXCursor named = clang.getCursorReferenced(cursor);
    if (cursor.kind != CXCursor_DeclRefExpr || named.kind != CXCursor_VarDecl)
        return CXChildVisit_Recurse;
    *(CXCursor *)found = named;
    return CXChildVisit_Break;
}

static CXCursor variable_behind(CXCursor variable)
{
    CXCursor found = clang.getNullCursor();
    CXCursor initializer = clang.Cursor_getVarDeclInitializer(variable);
    if (!clang.Cursor_isNull(initializer))
        clang.visitChildren(initializer, find_hidden_variable, &found);
    return found;
}

static struct node *name_of_declared(struct converter *converter, const struct node *declaration)
{
    struct node *name = convert_name_of(converter, declaration->symbol, clang.getNullCursor());
    name->type = declaration->symbol->is_reference ? declaration->type->item : declaration->type;
    name->flags = declaration->flags;
    return name;
}

// The loop's variable comes from the compiler's iterator, and that from its reference to the range.
static struct node *convert_range_loop(struct converter *converter, CXCursor cursor)
{
    cursor_array parts = cursor_children(cursor);
    CXCursor iterator = parts.count == 3 ? variable_behind(parts.items[0]) : clang.getNullCursor();
    CXCursor range = variable_behind(iterator);
    bool lacks_part = has_init(converter, cursor, &parts);
    if (clang.Cursor_isNull(range) || lacks_part) {
        array_free(&parts);
        struct node *opaque = convert_with_children(converter, NODE_OPAQUE, cursor);
        opaque->variant = lacks_part ? VARIANT_LACKS_INIT : VARIANT_NONE;
        return opaque;
    }
    struct node *loop = converter_node(converter, NODE_LOOP, cursor);
    struct node *start = converter_node(converter, NODE_DECLARATIONS, parts.items[1]);
    node_append(start, convert_declaration(converter, range));
    node_append(start, convert_declaration(converter, iterator));
    node_append(loop, start);
    loop->condition = converter_node(converter, NODE_OTHER, clang.getNullCursor());
    loop->condition->flags = NODE_ADVANCES_RANGE | NODE_IS_PLAIN_NUMBER;
    each_child (declaration, start)
        node_append(loop->condition, name_of_declared(converter, declaration));
    node_append(loop, loop->condition);
    node_append(loop, parts.items[0].kind == CXCursor_VarDecl
                          ? convert_declaration(converter, parts.items[0])
                          : convert_decomposition(converter, parts.items[0]));
    loop->body = convert(converter, parts.items[2]);
    node_append(loop, loop->body);
    array_free(&parts);
    return loop;
}

static struct node *convert_named(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, kind, cursor);
    CXCursor label = kind == NODE_GOTO ? clang.getCursorReferenced(cursor) : cursor;
    node->name = clang_take_string(&converter->program->arena, clang.getCursorSpelling(label));
    return node;
}

static enum node_kind simple_kind(struct converter *converter, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_CompoundStmt:
        return NODE_BLOCK;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        return NODE_LABEL;
    case CXCursor_CXXTryStmt:
        return NODE_TRY;
    case CXCursor_CXXCatchStmt:
        return NODE_CATCH;
    case CXCursor_BreakStmt:
        return NODE_BREAK;
    case CXCursor_ContinueStmt:
        return NODE_CONTINUE;
    case CXCursor_ReturnStmt:
        return NODE_RETURN;
    case CXCursor_DeclStmt:
        return NODE_DECLARATIONS;
    case CXCursor_NullStmt:
        return NODE_OTHER;
    case CXCursor_UnexposedStmt: // one with an attribute, such as #pragma unroll, or else part of a coroutine
        return matches_any(token_near(&converter->parse->tokens, cursor, 0), "co_* {") ? NODE_OPAQUE
                                                                                       : NODE_OTHER;
    default:
        return NODE_OPAQUE;
    }
}

struct node *convert(struct converter *converter, CXCursor cursor)
{
    if (cursor_is_expression(cursor))
        return convert_expression(converter, cursor);
    switch (cursor.kind) {
    case CXCursor_IfStmt:
        return convert_if(converter, cursor);
    case CXCursor_DoStmt:
        return convert_do(converter, cursor);
    case CXCursor_ForStmt:
        return convert_for(converter, cursor);
    case CXCursor_WhileStmt:
        return convert_with_condition(converter, NODE_LOOP, cursor);
    case CXCursor_CXXForRangeStmt:
        return convert_range_loop(converter, cursor);
    case CXCursor_SwitchStmt:
        return convert_with_condition(converter, NODE_SWITCH, cursor);
    case CXCursor_LabelStmt:
        return convert_named(converter, NODE_LABEL, cursor);
    case CXCursor_GotoStmt:
        return convert_named(converter, NODE_GOTO, cursor);
    default: {
        struct node *node = convert_with_children(converter, simple_kind(converter, cursor), cursor);
        node->variant = cursor.kind == CXCursor_IndirectGotoStmt ? VARIANT_ANY_LABEL : VARIANT_NONE;
        node->flags |= cursor.kind == CXCursor_DefaultStmt ? NODE_IS_DEFAULT_CASE : 0;
        return node;
    }
    }
}
