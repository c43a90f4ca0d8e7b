// libclang 16 does not name operators, and the text cannot tell inside a macro. They are known by their
// operands instead: a place that is only read is wrapped in an implicit conversion, so a bare one is being
// changed, or is having its address taken.
#include "advisor/parse/converter.h"

struct node *convert_this(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_NAME, cursor);
    node->symbol = converter->function->this_pointer;
    node->flags = NODE_IS_POINTER;
    return node;
}

static bool is_function(enum CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod;
}

static struct node *convert_name(struct converter *converter, CXCursor cursor)
{
    CXCursor declaration = clang.getCursorReferenced(cursor);
    bool is_variable = declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl;
    struct node *node = converter_node(converter, is_variable ? NODE_NAME : NODE_OTHER, cursor);
    if (is_variable)
        node->symbol = converter_symbol(converter, declaration);
    else if (is_function(declaration.kind) && cursor_is_users(declaration))
        converter_function(converter, declaration)->has_hidden_callers = true;
    else if (!is_function(declaration.kind) && declaration.kind != CXCursor_EnumConstantDecl)
        node->kind =
            NODE_OPAQUE; // a structured binding, or a name that depends on a generic lambda's parameter
    return node;
}

// threadIdx.x and its like are members of nothing.
static struct node *convert_member(struct converter *converter, CXCursor cursor)
{
    CXCursor member = clang.getCursorReferenced(cursor);
    if (member.kind == CXCursor_VarDecl)
        return convert_name(converter, cursor);
    struct node *node =
        converter_node(converter, member.kind == CXCursor_FieldDecl ? NODE_MEMBER : NODE_OTHER, cursor);
    if (node->kind != NODE_MEMBER)
        return node;
    node->symbol = converter_symbol(converter, member);
    convert_children(converter, node, cursor);
    if (!node->first_child)
        node_append(node, convert_this(converter, cursor));
    return node;
}

static bool is_bare_place(CXCursor cursor, const struct node *node)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_CStyleCastExpr ||
           (cursor.kind >= CXCursor_CXXStaticCastExpr && cursor.kind <= CXCursor_CXXConstCastExpr)) {
        cursor_array inner = cursor_children(cursor);
        bool has_operand = inner.count > 0 && node->first_child;
        cursor = has_operand ? *array_last(&inner) : cursor;
        array_free(&inner);
        if (!has_operand)
            return false;
        node = node->first_child;
    }
    if (cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_CXXThisExpr)
        return false;
    return node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ||
           node->flags & NODE_RETURNS_REFERENCE ||
           (node->kind == NODE_CHOICE && node->flags & NODE_BINDS_REFERENCE);
}

// Of the unary operators, only * takes the value of a pointer that is written as an array. So does !, which
// is then taken for one more read.
static enum node_kind operator_on_decayed(const struct node *node, CXCursor operand)
{
    if (!is_bare_place(operand, node->first_child))
        return NODE_DEREFERENCE;
    return node->flags & NODE_IS_POINTER ? NODE_ADDRESS : NODE_ASSIGN;
}

static struct node *convert_operator(struct converter *converter, CXCursor cursor)
{
    bool is_unary = cursor.kind == CXCursor_UnaryOperator;
    struct node *node = converter_node(converter, is_unary ? NODE_OTHER : NODE_BINARY, cursor);
    cursor_array operands = cursor_children(cursor);
    convert_children(converter, node, cursor);
    if (operands.count > 0 && node->first_child) {
        CXType type = clang.getCursorType(cursor);
        CXType operand_type = clang.getCursorType(operands.items[0]);
        if (is_unary && node->first_child->flags & NODE_IS_POINTER &&
            type_flags(&converter->scratch, operand_type) & NODE_IS_ARRAY)
            node->kind = operator_on_decayed(node, operands.items[0]);
        else if (is_unary && type_is_pointer_to(type, operand_type))
            node->kind = NODE_ADDRESS;
        else if (is_unary && type_is_pointer_to(operand_type, type))
            node->kind = NODE_DEREFERENCE;
        else if (cursor.kind == CXCursor_CompoundAssignOperator ||
                 is_bare_place(operands.items[0], node->first_child))
            node->kind = NODE_ASSIGN;
    }
    array_free(&operands);
    return node;
}

// A choice between two places is a place.
static struct node *convert_choice(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_CHOICE, cursor);
    cursor_array operands = cursor_children(cursor);
    convert_children(converter, node, cursor);
    if (operands.count == 3 && node_child(node, 1) && is_bare_place(operands.items[1], node_child(node, 1)))
        node->flags |= NODE_BINDS_REFERENCE;
    array_free(&operands);
    return node;
}

static bool takes_address(struct converter *converter, CXCursor new_expression)
{
    cursor_array parts = cursor_children(new_expression);
    bool takes = parts.count > 0 && clang.isExpression(parts.items[0].kind) &&
                 same_string(clang_take_string(&converter->scratch,
                                               clang.getTypeSpelling(clang.getCursorType(parts.items[0]))),
                             "void *");
    array_free(&parts);
    return takes;
}

static struct node *convert_plain(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_OTHER, cursor);
    convert_children(converter, node, cursor);
    if (cursor.kind == CXCursor_ArraySubscriptExpr)
        node->kind = NODE_DEREFERENCE;
    else if (cursor.kind == CXCursor_CXXNewExpr)
        node->kind = takes_address(converter, cursor) ? NODE_OPAQUE : NODE_NEW;
    else if (cursor.kind == CXCursor_CXXThrowExpr)
        node->kind = NODE_THROW;
    else if (node->first_child && !node->first_child->next)
        node->kind = NODE_CONVERT;
    if (node->kind == NODE_NEW && clang.isPODType(clang.getPointeeType(clang.getCursorType(cursor))))
        node->flags |= NODE_HAS_PLAIN_ITEMS;
    return node;
}

// Its children are the values that it captures.
static struct node *convert_lambda(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_OTHER, cursor);
    cursor_array parts = cursor_children(cursor);
    converter_function(converter, cursor);
    array_each (part, &parts) {
        if (clang.isExpression(part->kind) && part->kind != CXCursor_DeclRefExpr)
            node_append(node, convert(converter, *part));
    }
    array_free(&parts);
    return node;
}

static enum CXVisitorResult find_reference(CXCursor field, CXClientData found)
{
    *(bool *)found |= type_is_reference(clang.getCursorType(field));
    return CXVisit_Continue;
}

static struct node *convert_list(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_OTHER, cursor);
    bool has_reference = false;
    clang.Type_visitFields(clang.getCanonicalType(clang.getCursorType(cursor)), find_reference,
                           &has_reference);
    convert_children(converter, node, cursor);
    each_child (child, node)
        child->flags |= has_reference ? NODE_BINDS_REFERENCE : 0;
    return node;
}

static struct node *convert_delete(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_CALL, cursor);
    cursor_array operands = cursor_children(cursor);
    bool hides = operands.count == 0 ||
                 type_hides_destructor(&converter->scratch,
                                       clang.getPointeeType(clang.getCursorType(operands.items[0])));
    node->name = "delete";
    node->library = hides ? library_call_of_class(CALL_BARRIER) : library_call_find("free", "", "");
    convert_children(converter, node, cursor);
    array_free(&operands);
    return node;
}

static struct node *convert_by_kind(struct converter *converter, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return convert_name(converter, cursor);
    case CXCursor_MemberRefExpr:
        return convert_member(converter, cursor);
    case CXCursor_CXXThisExpr:
        return convert_this(converter, cursor);
    case CXCursor_CallExpr:
        return convert_call(converter, cursor);
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return convert_operator(converter, cursor);
    case CXCursor_ConditionalOperator:
        return convert_choice(converter, cursor);
    case CXCursor_CXXDeleteExpr:
        return convert_delete(converter, cursor);
    case CXCursor_LambdaExpr:
        return convert_lambda(converter, cursor);
    case CXCursor_InitListExpr:
        return convert_list(converter, cursor);
    case CXCursor_UnaryExpr: // sizeof does not evaluate its operand
        return converter_node(converter, NODE_OTHER, cursor);
    default:
        return convert_plain(converter, cursor);
    }
}

// The only pointers that library functions take by default are null ones.
static void evaluate(struct node *node, CXCursor cursor)
{
    enum CXTypeKind type = clang.getCanonicalType(clang.getCursorType(cursor)).kind;
    bool is_null = cursor.kind == CXCursor_CXXNullPtrLiteralExpr || cursor.kind == CXCursor_GNUNullExpr;
    bool is_default_argument = cursor.kind == CXCursor_UnexposedExpr && !node->first_child &&
                               node->end == 0 && type == CXType_Pointer;
    if (is_null || is_default_argument)
        node->flags |= NODE_IS_CONSTANT;
    bool is_integer = type == CXType_Enum || (type >= CXType_Bool && type <= CXType_LongLong);
    if (!is_integer || node->kind == NODE_CALL || node->kind == NODE_ASSIGN)
        return;
    CXEvalResult result = clang.Cursor_Evaluate(cursor);
    if (result && clang.EvalResult_getKind(result) == CXEval_Int) {
        node->flags |= NODE_IS_CONSTANT;
        node->value = clang.EvalResult_getAsLongLong(result);
    }
    if (result)
        clang.EvalResult_dispose(result);
}

static bool is_decayed(const struct node *node)
{
    const struct symbol *symbol = node->symbol;
    if (node->kind == NODE_NAME)
        return (symbol->is_parameter && !symbol->is_reference) ||
               (symbol->declaration && symbol->declaration->flags & NODE_IS_POINTER);
    bool passes_value_on = node->kind == NODE_CONVERT || node->kind == NODE_BINARY ||
                           node->kind == NODE_CHOICE || node->kind == NODE_ASSIGN ||
                           node->kind == NODE_DECLARE;
    each_child (child, node) {
        if (passes_value_on && child->flags & NODE_IS_POINTER)
            return true;
    }
    return false;
}

void correct_decayed_type(struct node *node)
{
    if (node->flags & NODE_IS_ARRAY && is_decayed(node))
        node->flags ^= NODE_IS_ARRAY | NODE_IS_POINTER;
}

struct node *convert_expression(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_by_kind(converter, cursor);
    correct_decayed_type(node);
    evaluate(node, cursor);
    return node;
}
