#include "advisor/builder.h"

void build_children(struct builder *builder, struct node *parent, CXCursor cursor)
{
    cursor_array children = cursor_children(cursor);
    struct node *last = NULL;
    array_each (child, &children) {
        bool is_variable = child->kind == CXCursor_VarDecl;
        bool is_binding = child->kind == CXCursor_UnexposedDecl && cursor.kind == CXCursor_DeclStmt;
        if (!is_variable && !is_binding && !clang.isExpression(child->kind) &&
            !clang.isStatement(child->kind))
            continue;
        struct node *node = is_variable ? build_declaration(builder, *child) : build(builder, *child);
        node->parent = parent;
        if (last)
            last->next = node;
        else
            node_append(parent, node);
        last = node;
    }
    array_free(&children);
}

struct node *build_declaration(struct builder *builder, CXCursor variable)
{
    struct node *node = builder_node(builder, NODE_DECLARE, variable);
    CXCursor initializer = clang.Cursor_getVarDeclInitializer(variable);
    node->symbol = builder_symbol(builder, variable);
    node->symbol->declaration = node;
    node->type = type_name(&builder->program->arena, clang.getCursorType(variable));
    node->flags = type_flags(&builder->scratch, clang.getCursorType(variable));
    if (!clang.Cursor_isNull(initializer))
        node_append(node, build(builder, initializer));
    correct_decayed_type(node);
    if (node->symbol->owner && type_hides_destructor(&builder->scratch, clang.getCursorType(variable)))
        node->flags |= NODE_IS_SCOPE_EXIT;
    return node;
}

static struct node *with_children(struct builder *builder, enum node_kind kind, CXCursor cursor)
{
    struct node *node = builder_node(builder, kind, cursor);
    build_children(builder, node, cursor);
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

static struct node *build_block(struct builder *builder, CXCursor cursor)
{
    struct node *block = with_children(builder, NODE_BLOCK, cursor);
    each_child (statement, block)
        block->flags |= declares_hidden_destructor(statement) ? NODE_IS_SCOPE_EXIT : 0;
    return block;
}

// The condition is the first child that declares nothing. With `if (init; condition)`, the text tells.
static struct node *build_if(struct builder *builder, CXCursor cursor)
{
    struct node *node = with_children(builder, NODE_IF, cursor);
    struct node *condition = node->first_child;
    while (condition && (condition->kind == NODE_DECLARATIONS || condition->kind == NODE_DECLARE))
        condition = condition->next;
    if (condition && condition->next && condition->end < condition->next->start &&
        matches_any(source_slice(&builder->scratch, builder->function->source, condition->end,
                                 condition->next->start),
                    "; ;? ?;?"))
        condition = condition->next;
    node->body = condition ? condition->next : NULL;
    if (!node->body)
        node->kind = NODE_OPAQUE;
    return node;
}

static struct node *build_do(struct builder *builder, CXCursor cursor)
{
    struct node *node = with_children(builder, NODE_LOOP, cursor);
    const struct node *condition = last_child(node);
    node->body = node->first_child;
    node->flags |= NODE_ALWAYS_RUNS;
    if (condition && condition->flags & NODE_IS_CONSTANT && condition->value == 0)
        node->kind = NODE_ONCE;
    return node;
}

// The loop's variable comes from an iterator that the tree does not show. It is made to come from the range.
static struct node *build_range_loop(struct builder *builder, CXCursor cursor)
{
    struct node *loop = with_children(builder, NODE_LOOP, cursor);
    struct node *variable = loop->first_child;
    struct node *range = variable ? variable->next : NULL;
    loop->body = last_child(loop);
    if (!range || variable->kind != NODE_DECLARE || range->next != loop->body) {
        loop->kind = NODE_OPAQUE;
        return loop;
    }
    struct node *element = builder_node(builder, NODE_CALL, cursor);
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

static struct node *build_with_body(struct builder *builder, enum node_kind kind, CXCursor cursor)
{
    struct node *node = with_children(builder, kind, cursor);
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

static struct node *build_named(struct builder *builder, enum node_kind kind, CXCursor cursor)
{
    struct node *node = with_children(builder, kind, cursor);
    CXCursor label = kind == NODE_GOTO ? clang.getCursorReferenced(cursor) : cursor;
    node->name = clang_take_string(&builder->program->arena, clang.getCursorSpelling(label));
    return node;
}

struct node *build(struct builder *builder, CXCursor cursor)
{
    if (clang.isExpression(cursor.kind))
        return build_expression(builder, cursor);
    switch (cursor.kind) {
    case CXCursor_CompoundStmt:
        return build_block(builder, cursor);
    case CXCursor_IfStmt:
        return build_if(builder, cursor);
    case CXCursor_DoStmt:
        return build_do(builder, cursor);
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
        return build_with_body(builder, NODE_LOOP, cursor);
    case CXCursor_CXXForRangeStmt:
        return build_range_loop(builder, cursor);
    case CXCursor_SwitchStmt:
        return build_with_body(builder, NODE_SWITCH, cursor);
    case CXCursor_LabelStmt:
        return build_named(builder, NODE_LABEL, cursor);
    case CXCursor_GotoStmt:
        return build_named(builder, NODE_GOTO, cursor);
    default:
        return with_children(builder, simple_kind(cursor.kind), cursor);
    }
}
