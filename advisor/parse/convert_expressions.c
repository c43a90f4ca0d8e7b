#include "advisor/parse/converter.h"

#include <string.h>

// In a lambda, it is that of the function around it.
static struct symbol *this_pointer_of(struct converter *converter)
{
    struct function *function = converter->function;
    while (function->owner && function->owner->is_closure && function->owner->maker) {
        function = function->owner->maker;
        function->this_pointer->is_captured = true;
    }
    return function->this_pointer;
}

struct node *convert_name_of(struct converter *converter, struct symbol *symbol, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_NAME, cursor);
    static struct type pointer = {TYPE_POINTER, "void *"};
    node->symbol = symbol ? symbol : this_pointer_of(converter);
    if (!symbol && cursor.kind != CXCursor_CXXThisExpr) {
        node->type = &pointer;
        node->flags = NODE_IS_POINTER;
    }
    return node;
}

// Through a pointer to a method, the call may go to any overrider.
static struct node *convert_function_name(struct converter *converter, CXCursor cursor, CXCursor declaration)
{
    struct node *node = converter_node(converter, NODE_FUNCTION, cursor);
    node->callee = converter_function(converter, declaration);
    node->name = node->callee->name;
    if (declaration.kind != CXCursor_CXXMethod || clang.CXXMethod_isStatic(declaration))
        return node;
    struct node *method = converter_node(converter, NODE_OPAQUE, cursor);
    node_append(method, node);
    return method;
}

// As a template's parameter is within an instance.
static bool is_number(CXCursor cursor)
{
    CXEvalResult value = clang.Cursor_Evaluate(cursor);
    bool is_known = value && clang.EvalResult_getKind(value) == CXEval_Int;
    if (value)
        clang.EvalResult_dispose(value);
    return is_known;
}

static struct node *convert_name(struct converter *converter, CXCursor cursor)
{
    CXCursor declaration = clang.getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl)
        return convert_name_of(converter, converter_symbol(converter, declaration), cursor);
    if (cursor_is_function(declaration))
        return convert_function_name(converter, cursor, declaration);
    if (declaration.kind == CXCursor_UnexposedDecl)
        return convert_bound_name(converter, cursor, declaration);
    bool is_constant = declaration.kind == CXCursor_EnumConstantDecl ||
                       declaration.kind == CXCursor_FieldDecl || is_number(cursor);
    struct node *node = converter_node(converter, is_constant ? NODE_OTHER : NODE_OPAQUE, cursor);
    node->variant = is_constant ? VARIANT_NONE : VARIANT_ANY_MEMORY;
    return node;
}

// threadIdx.x and its like are no fields.
static struct node *convert_member(struct converter *converter, CXCursor cursor)
{
    CXCursor member = clang.getCursorReferenced(cursor);
    CXCursor base =
        member.kind == CXCursor_FieldDecl ? cursor_last_expression(cursor) : cursor_object_of_member(cursor);
    if (member.kind != CXCursor_FieldDecl) {
        if (strstr(convert_type(converter, clang.getCursorType(base))->name, "__cuda_builtin_"))
            return converter_node(converter, NODE_OTHER, cursor);
        if (clang.Cursor_isNull(base) ||
            (base.kind == CXCursor_DeclRefExpr && member.kind != CXCursor_CXXMethod))
            return convert_name(converter, cursor);
        return member.kind == CXCursor_VarDecl || member.kind == CXCursor_EnumConstantDecl
                   ? convert_comma(converter, cursor, base, convert_name)
                   : convert_with_children(converter, NODE_OPAQUE, cursor);
    }
    struct node *node = converter_node(converter, NODE_MEMBER, cursor);
    node->symbol = converter_symbol(converter, member);
    node_append(node, clang.Cursor_isNull(base) ? convert_name_of(converter, NULL, cursor)
                                                : convert(converter, base));
    return node;
}

// Only the standard forms are understood. A macro may hide the parenthesis in front of an address.
static struct node *convert_new(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_NEW, cursor);
    bool is_global = same_string(token_near(&converter->parse->tokens, cursor, 0), "::");
    bool has_arguments = same_string(token_near(&converter->parse->tokens, cursor, 1 + is_global), "(");
    const char *first = node->first_child ? node->first_child->type->name : "";
    bool has_placement = same_string(first, "void *");
    if (has_arguments != has_placement && !matches_any(first, "std::nothrow_t *std::align_val_t")) {
        node->kind = NODE_OPAQUE;
        return node;
    }
    node->condition = has_placement ? node->first_child : NULL;
    each_child (part, node)
        node->body = part != node->condition && !(part->flags & NODE_IS_PLAIN_NUMBER) ? part : NULL;
    if (!has_placement && clang.isPODType(clang.getPointeeType(clang.getCursorType(cursor))))
        node->flags |= NODE_HAS_PLAIN_ITEMS;
    return node;
}

static struct node *convert_delete(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_CALL, cursor);
    node->name = "delete";
    node->library = library_call_named("free");
    node->argument_count = 1;
    return node;
}

struct capture_search {
    struct converter *converter;
    struct type *closure;
    bool copies_values;
};

static enum CXVisitorResult note_capture(CXCursor field, CXClientData context)
{
    struct capture_search *search = context;
    struct type *type = convert_type(search->converter, clang.getCursorType(field));
    search->copies_values |= type->kind != TYPE_REFERENCE;
    if (!type_is_text(type) &&
        (!type_is_trivial(type, SPECIAL_COPY) || !type_is_trivial(type, SPECIAL_DESTROY)))
        array_push(&search->closure->arguments, type);
    return CXVisit_Continue;
}

// A generic lambda has no call operator before it is called. Its text stands in, for code out of sight.
static struct function *closure_code(struct converter *converter, CXCursor lambda)
{
    cursor_array members = cursor_children(clang.getTypeDeclaration(clang.getCursorType(lambda)));
    struct function *code = NULL;
    array_each (member, &members) {
        if (member->kind == CXCursor_CXXMethod &&
            same_string(converter_spelling(converter, *member), "operator()"))
            code = converter_function(converter, *member);
    }
    array_free(&members);
    if (code)
        return code;
    code = program_add_function(converter->program, "operator()");
    code->is_users = true;
    code->owner = convert_type(converter, clang.getCursorType(lambda));
    array_push(&code->owner->methods, code);
    array_push(&converter->pending, (struct pending_function){code, lambda});
    return code;
}

// A captured copy is taken for the variable itself. That is not enough where copying it runs code.
static struct node *convert_lambda(struct converter *converter, CXCursor cursor)
{
    struct node *node = converter_node(converter, NODE_LAMBDA, cursor);
    struct capture_search search = {converter, node->type};
    node->type->arguments.count = 0;
    cursor_array parts = cursor_children(cursor);
    node->type->maker = converter->function;
    array_each (part, &parts) {
        CXCursor variable = clang.getCursorReferenced(*part);
        bool is_declared_here = part->kind == CXCursor_VariableRef && variable.kind == CXCursor_VarDecl &&
                                !converter_symbol(converter, variable)->declaration;
        if (is_declared_here)
            node_append(node, convert_declaration(converter, variable));
    }
    array_free(&parts);
    node->callee = closure_code(converter, cursor);
    clang.Type_visitFields(clang.getCursorType(cursor), note_capture, &search);
    // Clang does not capture a reference that is a constant, and GCC copies what it refers to.
    search.copies_values |= same_string(token_near(&converter->parse->tokens, cursor, 1), "=");
    node->flags |= search.copies_values ? 0 : NODE_BINDS_ALL_CAPTURES;
    node->type->model = node->type->arguments.count > 0 ? CLASS_UNKNOWN : CLASS_PLAIN;
    return node;
}

// libclang shows a list as it is written, so braces may be left out and fields be named.
static bool gives_fields_in_order(const struct node *list)
{
    const struct type *type = list->type;
    size_t position = 0;
    if (type->kind != TYPE_RECORD || !type->is_users || type->bases.count + type->unseen_bases > 0)
        return false;
    each_child (child, list) {
        const struct symbol *field = position < type->fields.count ? type->fields.items[position++] : NULL;
        if (!field || field->is_overlaid || field->name[0] == '\0' ||
            same_string(child->type->name, "void") ||
            (type_is_aggregate(field->type) && type_element(child->type) != type_element(field->type) &&
             child->kind != NODE_LIST))
            return false;
    }
    return true;
}

static struct node *convert_list(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_LIST, cursor);
    node->flags |= gives_fields_in_order(node) ? NODE_IS_BY_FIELD : 0;
    return node;
}

// Any other cast of a place has an implicit conversion in between, which reads the value.
static bool casts_to_reference(CXCursor cast, const struct node *node)
{
    CXCursor operand = cursor_last_expression(cast);
    while (operand.kind == CXCursor_ParenExpr)
        operand = cursor_last_expression(operand);
    return cast.kind != CXCursor_ParenExpr && operand.kind != CXCursor_UnexposedExpr && node_is_place(node) &&
           node->type->bytes > 0 && node->first_child->type->kind != TYPE_RECORD &&
           node->type != node->first_child->type;
}

static struct node *convert_cast(struct converter *converter, CXCursor cursor)
{
    CXCursor operand = cursor_last_expression(cursor);
    struct node *node = cursor.kind == CXCursor_ParenExpr ? NULL : convert_with_lengths(converter, cursor);
    if (node)
        return node;
    node = converter_node(converter, clang.Cursor_isNull(operand) ? NODE_OTHER : NODE_CONVERT, cursor);
    if (node->kind != NODE_CONVERT)
        return node;
    node_append(node, convert(converter, operand));
    node->variant = casts_to_reference(cursor, node) ? VARIANT_REINTERPRETS : VARIANT_NONE;
    return node;
}

// With one operand, it is an implicit conversion, a temporary or the like, or else va_arg. With none, it is a
// constant or a zero. The atomic built-ins and `a ?: b` have more.
static struct node *convert_unexposed(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_CONVERT, cursor);
    const struct node *operand = node->first_child;
    if (!operand) {
        node->kind = NODE_OTHER;
        node->flags |= node->type->kind == TYPE_NUMBER ? 0 : NODE_IS_CONSTANT;
    } else if (operand->next || !operand->type) {
        node->kind = NODE_OPAQUE;
    } else if (operand->type && strstr(operand->type->name, "__va_list") &&
               !strstr(node->type->name, "__va_list")) {
        node->kind = node->type->kind == TYPE_RECORD ? NODE_OPAQUE : NODE_DEREFERENCE;
        node->variant = VARIANT_ADVANCES;
    }
    return node;
}

static struct node *convert_choice(struct converter *converter, CXCursor cursor)
{
    struct node *node = convert_with_children(converter, NODE_CHOICE, cursor);
    node->kind = node_child(node, 2) ? NODE_CHOICE : NODE_OPAQUE;
    return node;
}

// The operand of sizeof is evaluated only if it is an array of variable length.
static struct node *convert_size(struct converter *converter, CXCursor cursor)
{
    CXEvalResult value = clang.Cursor_Evaluate(cursor);
    if (!value)
        return convert_with_children(converter, NODE_OTHER, cursor);
    clang.EvalResult_dispose(value);
    return converter_node(converter, NODE_OTHER, cursor);
}

// Its operand is evaluated only if that has virtual methods, and it may then throw.
static struct node *convert_typeid(struct converter *converter, CXCursor cursor)
{
    CXCursor operand = cursor_last_expression(cursor);
    bool is_object = clang.getCanonicalType(clang.getCursorType(operand)).kind == CXType_Record;
    return is_object ? convert_with_children(converter, NODE_OPAQUE, cursor)
                     : converter_node(converter, NODE_OTHER, cursor);
}

static bool is_literal(enum CXCursorKind kind)
{
    return (kind >= CXCursor_IntegerLiteral && kind <= CXCursor_CharacterLiteral) ||
           kind == CXCursor_CXXBoolLiteralExpr || kind == CXCursor_CXXNullPtrLiteralExpr ||
           kind == CXCursor_GNUNullExpr || kind == CXCursor_SizeOfPackExpr;
}

static bool is_cast(enum CXCursorKind kind)
{
    return (kind >= CXCursor_CXXStaticCastExpr && kind <= CXCursor_CXXFunctionalCastExpr) ||
           kind == CXCursor_CStyleCastExpr || kind == CXCursor_ParenExpr ||
           kind == CXCursor_CompoundLiteralExpr;
}

static struct node *convert_by_kind(struct converter *converter, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
        return convert_name(converter, cursor);
    case CXCursor_MemberRefExpr:
        return convert_member(converter, cursor);
    case CXCursor_CXXThisExpr:
        return convert_name_of(converter, NULL, cursor);
    case CXCursor_CallExpr:
        return convert_call(converter, cursor);
    case CXCursor_UnaryOperator:
        return convert_unary(converter, cursor);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return convert_binary(converter, cursor);
    case CXCursor_ConditionalOperator:
        return convert_choice(converter, cursor);
    case CXCursor_ArraySubscriptExpr:
        return convert_with_children(converter, NODE_DEREFERENCE, cursor);
    case CXCursor_CXXNewExpr:
        return convert_new(converter, cursor);
    case CXCursor_CXXDeleteExpr:
        return convert_delete(converter, cursor);
    case CXCursor_CXXThrowExpr:
        return convert_with_children(converter, NODE_THROW, cursor);
    case CXCursor_LambdaExpr:
        return convert_lambda(converter, cursor);
    case CXCursor_InitListExpr:
        return convert_list(converter, cursor);
    case CXCursor_CXXDynamicCastExpr: // one to a reference may throw
        return clang.getCanonicalType(clang.getCursorType(cursor)).kind == CXType_Record
                   ? convert_with_children(converter, NODE_OPAQUE, cursor)
                   : convert_cast(converter, cursor);
    case CXCursor_CXXTypeidExpr:
        return convert_typeid(converter, cursor);
    case CXCursor_StmtExpr:
        return convert_with_children(converter, NODE_OTHER, cursor);
    case CXCursor_UnaryExpr:
        return convert_size(converter, cursor);
    case CXCursor_UnexposedExpr:
        return convert_unexposed(converter, cursor);
    default:
        if (is_literal(cursor.kind))
            return converter_node(converter, NODE_OTHER, cursor);
        return is_cast(cursor.kind) ? convert_cast(converter, cursor)
                                    : convert_with_children(converter, NODE_OPAQUE, cursor);
    }
}

// Clang also folds an expression whose parts have effects, such as `(f(), 1)`.
static bool may_be_constant(const struct node *node)
{
    if (node->kind == NODE_CALL || node->kind == NODE_ASSIGN || node->kind == NODE_OPAQUE ||
        node->variant == VARIANT_UNSETTLED)
        return false;
    each_child (operand, node) {
        if (!(operand->flags & NODE_IS_CONSTANT) && !may_be_constant(operand))
            return false;
    }
    return true;
}

static void evaluate(struct node *node, CXCursor cursor)
{
    enum CXTypeKind type = clang.getCanonicalType(clang.getCursorType(cursor)).kind;
    if (cursor.kind == CXCursor_CXXNullPtrLiteralExpr || cursor.kind == CXCursor_GNUNullExpr)
        node->flags |= NODE_IS_CONSTANT;
    bool is_integer = type == CXType_Enum || (type >= CXType_Bool && type <= CXType_LongLong);
    if (!is_integer || !may_be_constant(node))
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

// What depends on a template's parameter, or did not parse, has no type that says what it does.
struct node *convert_expression(struct converter *converter, CXCursor cursor)
{
    bool is_dependent = clang.getCanonicalType(clang.getCursorType(cursor)).kind == CXType_Dependent;
    struct node *node = is_dependent && cursor.kind != CXCursor_DeclRefExpr
                            ? convert_with_children(converter, NODE_OPAQUE, cursor)
                            : convert_by_kind(converter, cursor);
    correct_decayed_type(node);
    bool is_named_value = node->kind == NODE_NAME ? node->symbol->is_constant : node->kind == NODE_OTHER;
    if (is_named_value && names_unsettled_value(&converter->unsettled, converter->parse, cursor))
        node->variant = VARIANT_UNSETTLED;
    evaluate(node, cursor);
    return node;
}
