#include "advisor/parse/converter.h"

#include <string.h>

// Clang declares these where they are first used, so they look like the user's.
#define BUILT_IN_NAMES "__builtin_* __nvvm_* __syncthreads __sync_* __atomic_* __rdtsc*"

enum {
    STREAM_IN_CONFIGURATION = 3
};

static bool is_method(CXCursor callee)
{
    bool is_member = callee.kind == CXCursor_CXXMethod || callee.kind == CXCursor_ConversionFunction ||
                     callee.kind == CXCursor_Destructor;
    return is_member && !clang.CXXMethod_isStatic(callee);
}

static CXCursor first_child(CXCursor parent)
{
    cursor_array parts = cursor_children(parent);
    CXCursor first = parts.count > 0 ? parts.items[0] : clang.getNullCursor();
    array_free(&parts);
    return first;
}

// For an operator, the object is the first argument. Otherwise it is the base of the member that is called.
static struct node *convert_object(struct converter *converter, CXCursor call, bool is_operator)
{
    CXCursor member = first_child(call);
    while (member.kind == CXCursor_ParenExpr)
        member = first_child(member);
    CXCursor base = is_operator ? clang.Cursor_getArgument(call, 0) : cursor_object_of_member(member);
    struct node *object =
        clang.Cursor_isNull(base) ? convert_name_of(converter, NULL, call) : convert(converter, base);
    if (is_operator || !(object->flags & NODE_IS_POINTER))
        object->flags |= NODE_BINDS_REFERENCE;
    return object;
}

static bool is_left_out(CXCursor argument)
{
    CXFile file = NULL;
    clang.getFileLocation(clang.getRangeStart(clang.getCursorExtent(argument)), &file, NULL, NULL, NULL);
    return argument.kind == CXCursor_UnexposedExpr && !file && clang.Cursor_isNull(first_child(argument));
}

// A call does not show a default argument: that is the initializer of the parameter.
static struct node *convert_argument(struct converter *converter, CXCursor argument, CXCursor parameter)
{
    if (!is_left_out(argument))
        return convert(converter, argument);
    CXCursor value = clang.Cursor_getVarDeclInitializer(parameter);
    converter->textless_depth++;
    struct node *node = clang.Cursor_isNull(value) ? converter_node(converter, NODE_OPAQUE, argument)
                                                   : convert(converter, value);
    converter->textless_depth--;
    return node;
}

// A const reference to a pointer or to an iterator still lets its target be written.
static unsigned flags_of_parameter(CXType parameter)
{
    parameter = clang.getCanonicalType(parameter);
    CXType target = clang.getPointeeType(parameter);
    unsigned flags =
        target.kind != CXType_Invalid && clang.isConstQualifiedType(target) ? NODE_IS_CONST_ARGUMENT : 0;
    if (parameter.kind == CXType_RValueReference)
        return flags | NODE_BINDS_REFERENCE | NODE_IS_MOVED;
    return flags | (parameter.kind == CXType_LValueReference ? NODE_BINDS_REFERENCE : 0);
}

static void convert_arguments(struct converter *converter, struct node *node, CXCursor call, CXCursor callee,
                              CXType signature)
{
    int count = clang.Cursor_getNumArguments(call);
    int first = 0;
    if (is_method(callee)) {
        first = starts_with(node->name, "operator") && count > clang.getNumArgTypes(signature);
        node->flags |= NODE_IS_METHOD_CALL;
        node_append(node, convert_object(converter, call, first));
        node->first_child->flags |= clang.CXXMethod_isConst(callee) ? NODE_IS_CONST_ARGUMENT : 0;
        node->argument_count++;
    }
    for (int i = first; i < count; i++) {
        struct node *argument = convert_argument(converter, clang.Cursor_getArgument(call, (unsigned)i),
                                                 clang.Cursor_getArgument(callee, (unsigned)(i - first)));
        bool is_variadic = i - first >= clang.getNumArgTypes(signature);
        if (!is_variadic)
            argument->flags |= flags_of_parameter(clang.getArgType(signature, (unsigned)(i - first)));
        else if (node->name && ends_with(node->name, "printf"))
            argument->flags |= NODE_IS_CONST_ARGUMENT;
        node_append(node, argument);
        node->argument_count++;
    }
}

static void convert_configuration(struct converter *converter, struct node *node, CXCursor call)
{
    cursor_array parts = cursor_children(call);
    array_each (part, &parts) {
        if (part->kind != CXCursor_CallExpr || !matches_any(converter_spelling(converter, *part),
                                                            "__cudaPushCallConfiguration cudaConfigureCall"))
            continue;
        CXCursor callee = clang.getCursorReferenced(*part);
        struct node *shape = converter_node(converter, NODE_OTHER, *part);
        node_append(node, shape);
        for (unsigned i = 0; i <= STREAM_IN_CONFIGURATION; i++)
            node_append(i < STREAM_IN_CONFIGURATION ? shape : node,
                        convert_argument(converter, clang.Cursor_getArgument(*part, i),
                                         clang.Cursor_getArgument(callee, i)));
        node->flags |= NODE_IS_LAUNCH;
    }
    array_free(&parts);
}

static bool brings_users_code(const struct node *call)
{
    each_child (argument, call) {
        if (type_brings_users_code(argument->type))
            return true;
    }
    return type_brings_users_code(call->type) || type_brings_users_code(call->callee_class);
}

// The name of a function with the linkage of C does not list its parameters.
static bool is_overload_for_class(struct converter *converter, CXCursor callee, const struct node *call)
{
    each_child (argument, call) {
        const struct type *type =
            argument->type->kind == TYPE_POINTER ? argument->type->item : argument->type;
        if (type && type->kind == TYPE_RECORD)
            return strchr(clang_take_string(&converter->scratch, clang.getCursorUSR(callee)), '#') != NULL;
    }
    return false;
}

static void describe_library_call(struct converter *converter, struct node *node, CXCursor callee)
{
    CXFile file = NULL;
    clang.getFileLocation(clang.getCursorLocation(callee), &file, NULL, NULL, NULL);
    struct library_function function = {
        .name = node->name,
        .scope = outermost_namespace(converter, callee),
        .header = clang_take_string(&converter->scratch, clang.getFileName(file)),
        .owner = node->callee_class,
        .is_constructor = callee.kind == CXCursor_Constructor,
        .first = node->first_child ? node->first_child->type : NULL,
        .is_overload_for_class = is_overload_for_class(converter, callee, node),
    };
    if (function.owner && function.owner->model == CLASS_UNKNOWN && node->flags & NODE_IS_METHOD_CALL &&
        function.first && function.first->kind == TYPE_RECORD && !function.first->is_users)
        function.owner = function.first;
    node->library = library_call_find(&function);
    node->flags |= same_string(function.scope, "thrust") ? NODE_IS_THRUST : 0;
    node->flags |= matches_any(function.scope, "std __gnu_cxx") || node->library->class != CALL_UNKNOWN ||
                           node_passes_message(node) ||
                           !matches_any(function.header, "*cuda* *nvidia* *nccl* *mpi* *cccl*")
                       ? 0
                       : NODE_MAY_USE_GPU;
    bool may_compute_item =
        node->flags & NODE_IS_THRUST && matches_any(node->name, "operator[*] operator[[]] operator->");
    if ((node->library->class != CALL_ACCESSOR || may_compute_item) && brings_users_code(node))
        find_hooks(converter, callee, node);
}

static struct node *convert_indirect(struct converter *converter, struct node *node, CXCursor call)
{
    CXCursor target = first_child(call);
    CXType signature = clang.getCanonicalType(clang.getCursorType(target));
    signature = signature.kind == CXType_Pointer ? clang.getPointeeType(signature) : signature;
    if (signature.kind != CXType_FunctionProto && signature.kind != CXType_FunctionNoProto)
        return convert_with_children(converter, NODE_OPAQUE, call);
    node->flags |=
        NODE_IS_INDIRECT |
        (flags_of_parameter(clang.getResultType(signature)) & NODE_BINDS_REFERENCE ? NODE_RETURNS_REFERENCE
                                                                                   : 0);
    convert_arguments(converter, node, call, clang.getNullCursor(), signature);
    node_append(node, convert(converter, target));
    convert_configuration(converter, node, call);
    return node;
}

// libclang names the function of `f(x)` also for `f(x)(y)`.
static bool calls_result_of_call(CXCursor call, CXCursor callee)
{
    CXCursor target = first_child(call);
    while (target.kind == CXCursor_UnexposedExpr || target.kind == CXCursor_ParenExpr)
        target = first_child(target);
    return target.kind == CXCursor_CallExpr && callee.kind != CXCursor_Constructor &&
           clang.getCanonicalType(clang.getCursorType(first_child(call))).kind != CXType_Record &&
           clang.getCursorReferenced(target).data[0] == callee.data[0] &&
           clang.Cursor_getArgument(call, 0).data[1] != first_child(call).data[1];
}

// It gives the address of the lambda's code.
static struct node *convert_closure_conversion(struct converter *converter, CXCursor call)
{
    struct node *node = converter_node(converter, NODE_OTHER, call);
    node_append(node, convert_object(converter, call, false));
    array_each (method, &node->first_child->type->methods) {
        struct node *address = converter_node(converter, NODE_FUNCTION, call);
        address->callee = *method;
        node_append(node, address);
    }
    return node;
}

// libclang says so only of a call that is written with a dot or an arrow.
static bool is_virtual_call(CXCursor call, CXCursor callee, const struct node *node)
{
    bool is_operator = clang.Cursor_getNumArguments(call) == (int)node->argument_count;
    return clang.Cursor_isDynamicCall(call) || (is_operator && clang.CXXMethod_isVirtual(callee));
}

static struct node *convert_named_call(struct converter *converter, CXCursor cursor)
{
    CXCursor callee = clang.getCursorReferenced(cursor);
    struct node *node = converter_node(converter, NODE_CALL, cursor);
    node->name = clang_take_string(&converter->program->arena, clang.getCursorSpelling(cursor));
    if (!cursor_is_function(callee) || calls_result_of_call(cursor, callee))
        return convert_indirect(converter, node, cursor);
    if (callee.kind != CXCursor_FunctionDecl)
        node->callee_class =
            convert_type(converter, clang.getCursorType(clang.getCursorSemanticParent(callee)));
    if (callee.kind == CXCursor_ConversionFunction && node->callee_class->is_closure)
        return convert_closure_conversion(converter, cursor);
    node->flags |= callee.kind == CXCursor_Constructor ? NODE_IS_CONSTRUCTION : 0;
    node->flags |= flags_of_parameter(clang.getCursorResultType(callee)) & NODE_BINDS_REFERENCE
                       ? NODE_RETURNS_REFERENCE
                       : 0;
    convert_arguments(converter, node, cursor, callee, clang.getCursorType(callee));
    convert_configuration(converter, node, cursor);
    bool is_compilers =
        type_has_model(node->callee_class, CLASS_PLAIN) && clang.CXXMethod_isDefaulted(callee);
    if (is_compilers || (cursor_is_users(callee) && !matches_any(node->name, BUILT_IN_NAMES)))
        node->callee = converter_function(converter, callee);
    else
        describe_library_call(converter, node, callee);
    node->flags |= is_virtual_call(cursor, callee, node) ? NODE_IS_VIRTUAL : 0;
    return node;
}

static struct node *with_spelling(struct converter *converter, CXCursor cursor, struct node *call)
{
    if (call->kind == NODE_CALL && call->library && starts_with(call->name, "cu"))
        call->spelled_in = parse_source_of(
            converter->parse, token_spelled_place(&converter->parse->tokens, clang.getCursorLocation(cursor),
                                                  &call->spelled_at));
    return call;
}

struct node *convert_call(struct converter *converter, CXCursor cursor)
{
    CXCursor callee = clang.getCursorReferenced(cursor);
    CXCursor member = first_child(cursor);
    while (member.kind == CXCursor_UnexposedExpr || member.kind == CXCursor_ParenExpr)
        member = first_child(member);
    bool is_static = callee.kind == CXCursor_CXXMethod && clang.CXXMethod_isStatic(callee);
    CXCursor base = is_static && member.kind == CXCursor_MemberRefExpr ? cursor_object_of_member(member)
                                                                       : clang.getNullCursor();
    if (clang.Cursor_isNull(base))
        return with_spelling(converter, cursor, convert_named_call(converter, cursor));
    return convert_comma(converter, cursor, base, convert_named_call);
}
