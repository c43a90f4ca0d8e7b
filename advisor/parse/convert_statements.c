#include "advisor/parse/converter.h"

void convert_children(struct converter *converter, struct node *parent, CXCursor cursor)
{
    cursor_array children = cursor_children(cursor);
    struct node *last = NULL;
    array_each (child, &children) {
        bool is_variable = child->kind == CXCursor_VarDecl;
        bool is_binding = child->kind == CXCursor_UnexposedDecl && cursor.kind == CXCursor_DeclStmt;
        if (!is_variable && !is_binding && !clang.isExpression(child->kind) &&
            !clang.isStatement(child->kind))
            continue;
        struct node *node = is_variable ? convert_declaration(converter, *child) : convert(converter, *child);
        node->parent = parent;
        if (last)
            last->next = node;
        else
            node_append(parent, node);
        last = node;
    }
    array_free(&children);
}

struct node *convert_declaration(struct converter *converter, CXCursor variable)
{
    struct node *node = converter_node(converter, NODE_DECLARE, variable);
    CXCursor initializer = clang.Cursor_getVarDeclInitializer(variable);
    node->symbol = converter_symbol(converter, variable);
    node->symbol->declaration = node;
    node->type = type_name(&converter->program->arena, clang.getCursorType(variable));
    node->flags = type_flags(&converter->scratch, clang.getCursorType(variable));
    if (!clang.Cursor_isNull(initializer))
        node_append(node, convert(converter, initializer));
    correct_decayed_type(node);
    if (node->symbol->owner && type_hides_destructor(&converter->scratch, clang.getCursorType(variable)))
        node->flags |= NODE_IS_SCOPE_EXIT;
    return node;
}

static struct node *with_children(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = converter_node(converter, kind, cursor);
    convert_children(converter, node, cursor);
    return node;
}

static struct node *last_child(const struct node *node)
{
    struct node *last = NULL;
    each_child (child, node)
        last = child;
    return last;
}

static bool declares_hidden_destructor(const struct node *statement)
{
    for (const struct node *child = statement->kind == NODE_DECLARATIONS ? statement->first_child : NULL;
         child; child = child->next) {
        if (child->flags & NODE_IS_SCOPE_EXIT)
            return true;
    }
    return false;
}

static struct node *convert_block(struct converter *converter, CXCursor cursor)
{
    struct node *block = with_children(converter, NODE_BLOCK, cursor);
    each_child (statement, block)
        block->flags |= declares_hidden_destructor(statement) ? NODE_IS_SCOPE_EXIT : 0;
    return block;
}

// The condition is the first child that declares nothing. With `if (init; condition)`, the text tells.
static struct node *convert_if(struct converter *converter, CXCursor cursor)
{
    struct node *node = with_children(converter, NODE_IF, cursor);
    struct node *condition = node->first_child;
    while (condition && (condition->kind == NODE_DECLARATIONS || condition->kind == NODE_DECLARE))
        condition = condition->next;
    if (condition && condition->next && condition->end < condition->next->start &&
        matches_any(source_slice(&converter->scratch, converter->function->source, condition->end,
                                 condition->next->start),
                    "; ;? ?;?"))
        condition = condition->next;
    node->body = condition ? condition->next : NULL;
    if (!node->body)
        node->kind = NODE_OPAQUE;
    return node;
}

static struct node *convert_do(struct converter *converter, CXCursor cursor)
{
    struct node *node = with_children(converter, NODE_LOOP, cursor);
    const struct node *condition = last_child(node);
    node->body = node->first_child;
    node->flags |= NODE_ALWAYS_RUNS;
    if (condition && condition->flags & NODE_IS_CONSTANT && condition->value == 0)
        node->kind = NODE_ONCE;
    return node;
}

// The loop's variable comes from an iterator that the tree does not show. It is made to come from the range.
static struct node *convert_range_loop(struct converter *converter, CXCursor cursor)
{
    struct node *loop = with_children(converter, NODE_LOOP, cursor);
    struct node *variable = loop->first_child;
    struct node *range = variable ? variable->next : NULL;
    loop->body = last_child(loop);
    if (!range || variable->kind != NODE_DECLARE || range->next != loop->body) {
        loop->kind = NODE_OPAQUE;
        return loop;
    }
    struct node *element = converter_node(converter, NODE_CALL, cursor);
    element->name = "begin";
    element->library = library_call_of_class(CALL_ACCESSOR);
    element->flags = NODE_RETURNS_REFERENCE;
    variable->next = loop->body;
    variable->first_child = NULL;
    range->next = NULL;
    range->flags |= NODE_BINDS_REFERENCE;
    node_append(element, range);
    node_append(variable, element);
    return loop;
}

static struct node *convert_with_body(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = with_children(converter, kind, cursor);
    node->body = last_child(node);
    if (!node->body)
        node->kind = NODE_OPAQUE;
    return node;
}

static enum node_kind simple_kind(enum CXCursorKind kind)
{
    switch (kind) {
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        return NODE_LABEL;
    case CXCursor_CXXTryStmt:
        return NODE_TRY;
    case CXCursor_IndirectGotoStmt:
        return NODE_GOTO;
    case CXCursor_BreakStmt:
        return NODE_BREAK;
    case CXCursor_ContinueStmt:
        return NODE_CONTINUE;
    case CXCursor_ReturnStmt:
        return NODE_RETURN;
    case CXCursor_DeclStmt:
        return NODE_DECLARATIONS;
    case CXCursor_NullStmt:
    case CXCursor_CXXCatchStmt:
    case CXCursor_UnexposedStmt: // one with an attribute, such as #pragma unroll
        return NODE_OTHER;
    default:
        return NODE_OPAQUE;
    }
}

static struct node *convert_named(struct converter *converter, enum node_kind kind, CXCursor cursor)
{
    struct node *node = with_children(converter, kind, cursor);
    CXCursor label = kind == NODE_GOTO ? clang.getCursorReferenced(cursor) : cursor;
    node->name = clang_take_string(&converter->program->arena, clang.getCursorSpelling(label));
    return node;
}

struct node *convert(struct converter *converter, CXCursor cursor)
{
    if (clang.isExpression(cursor.kind))
        return convert_expression(converter, cursor);
    switch (cursor.kind) {
    case CXCursor_CompoundStmt:
        return convert_block(converter, cursor);
    case CXCursor_IfStmt:
        return convert_if(converter, cursor);
    case CXCursor_DoStmt:
        return convert_do(converter, cursor);
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
        return convert_with_body(converter, NODE_LOOP, cursor);
    case CXCursor_CXXForRangeStmt:
        return convert_range_loop(converter, cursor);
    case CXCursor_SwitchStmt:
        return convert_with_body(converter, NODE_SWITCH, cursor);
    case CXCursor_LabelStmt:
        return convert_named(converter, NODE_LABEL, cursor);
    case CXCursor_GotoStmt:
        return convert_named(converter, NODE_GOTO, cursor);
    default:
        return with_children(converter, simple_kind(cursor.kind), cursor);
    }
}
