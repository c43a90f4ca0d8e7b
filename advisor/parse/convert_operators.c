#include "advisor/parse/converter.h"

// A comma is not among them: it also stands between the arguments of a macro.
#define BINARY_SIGNS "[-+*/%&|^=<>] [-+*/%&|^=<>!]= << >> <<= >>= && || .[*] ->[*] and or"

static const char *kept(struct converter *converter, const char *sign)
{
    return arena_string(&converter->program->arena, sign);
}

// The operand of a postfix operator cannot begin with a prefix one. The compiler puts the `*` of a range-for
// at its colon.
struct node *convert_unary(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_OTHER, cursor);
    const char *sign = token_near(&converter->parse->tokens, cursor, 0);
    node->sign = kept(converter, same_string(sign, "not") ? "!" : sign);
    if (!node->first_child || sign[0] == '\0' || matches_any(sign, "__real* __imag* && co_await"))
        node->kind = NODE_OPAQUE;
    else if (matches_any(sign, "[*:]"))
        node->kind = NODE_DEREFERENCE;
    else if (matches_any(sign, "& bitand"))
        node->kind = NODE_ADDRESS;
    else if (same_string(sign, "__extension__"))
        node->kind = NODE_CONVERT;
    else if (!matches_any(sign, "[-+!~] not compl"))
        node->kind = matches_any(sign, "++ -- :: ( [A-Za-z_]*") ? NODE_ASSIGN : NODE_OPAQUE;
    node->sign = node->kind == NODE_ASSIGN ? "++" : node->sign;
    return node;
}

// A place whose value is taken lies in an implicit conversion, so a bare one is being changed, or stands
// beside a comma.
static bool is_bare_place(CXCursor cursor, const struct node *node)
{
    while (node->kind == NODE_CONVERT && cursor.kind != CXCursor_UnexposedExpr) {
        cursor = cursor_last_expression(cursor);
        node = node->first_child;
    }
    if (node->kind == NODE_CHOICE)
        return is_bare_place(cursor_last_expression(cursor), node_child(node, 2));
    return cursor.kind != CXCursor_UnexposedExpr && cursor.kind != CXCursor_CXXThisExpr &&
           node_is_place(node);
}

static const char *binary_sign(struct converter *converter, CXCursor left, CXCursor right)
{
    struct tokens *tokens = &converter->parse->tokens;
    const char *sign = token_before(tokens, right, left, BINARY_SIGNS);
    if (matches_any(sign, "and or"))
        return sign[0] == 'a' ? "&&" : "||";
    bool is_one_word =
        token_near(tokens, left, 0)[0] != '(' && clang.Cursor_isNull(cursor_last_expression(left));
    if (sign[0] == '\0' && is_one_word && matches_any(token_near(tokens, left, 1), "== !="))
        sign = token_near(tokens, left, 1);
    return kept(converter, sign);
}

static CXCursor without_implicit(CXCursor cursor)
{
    while (cursor.kind == CXCursor_UnexposedExpr && !clang.Cursor_isNull(cursor_last_expression(cursor)))
        cursor = cursor_last_expression(cursor);
    return cursor;
}

// Where a macro's arguments hide the sign, the node stands for any operator that its operands allow.
struct node *convert_binary(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_BINARY, cursor);
    cursor_array operands = cursor_children(cursor);
    const struct node *left = node->first_child;
    if (operands.count != 2 || !left || !left->next) {
        node->kind = NODE_OPAQUE;
        array_free(&operands);
        return node;
    }
    CXCursor first = without_implicit(operands.items[0]);
    node->sign = binary_sign(converter, first.kind == CXCursor_DeclRefExpr ? first : operands.items[0],
                             operands.items[1]);
    if (node->sign[0] == '\0' && is_bare_place(operands.items[1], left->next))
        node->sign = ",";
    bool may_assign = node->sign[0] == '\0' && is_bare_place(operands.items[0], left);
    if (left->next->type->kind == TYPE_MEMBER_POINTER && left->type->kind != TYPE_MEMBER_POINTER)
        node->kind = NODE_SOME_MEMBER;
    else if (cursor.kind == CXCursor_CompoundAssignOperator || node_has_sign(node, "=") || may_assign)
        node->kind = NODE_ASSIGN;
    array_free(&operands);
    return node;
}

struct node *convert_comma(struct converter *converter, CXCursor cursor, CXCursor base,
                           struct node *(*convert_rest)(struct converter *, CXCursor))
{
    struct node *comma = converter_node(converter, NODE_BINARY, cursor);
    comma->sign = ",";
    node_append(comma, convert(converter, base));
    node_append(comma, convert_rest(converter, cursor));
    return comma;
}
