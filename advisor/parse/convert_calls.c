#include "advisor/parse/converter.h"

#include <string.h>

// Clang declares these where they are first used, so they look like the user's.
#define BUILT_IN_NAMES "__builtin_* __nvvm_* __syncthreads __sync_* __atomic_*"

enum {
    STREAM_IN_CONFIGURATION = 3
};

static bool is_method(CXCursor callee)
{
    bool is_member = callee.kind == CXCursor_CXXMethod || callee.kind == CXCursor_ConversionFunction ||
                     callee.kind == CXCursor_Destructor;
    return is_member && !clang.CXXMethod_isStatic(callee);
}

// For an operator, the object is the first argument. Otherwise it is the base of the member that is called.
static struct node *convert_object(struct converter *converter, CXCursor call, bool is_operator)
{
    cursor_array parts = cursor_children(call);
    cursor_array bases =
        !is_operator && parts.count > 0 ? cursor_children(parts.items[0]) : (cursor_array){0};
    struct node *object = is_operator ? convert(converter, clang.Cursor_getArgument(call, 0)) : NULL;
    array_each (base, &bases) {
        if (!object && clang.isExpression(base->kind))
            object = convert(converter, *base);
    }
    array_free(&bases);
    array_free(&parts);
    if (!object)
        object = convert_this(converter, call);
    if (is_operator || !(object->flags & NODE_IS_POINTER))
        object->flags |= NODE_BINDS_REFERENCE;
    return object;
}

static void convert_arguments(struct converter *converter, struct node *node, CXCursor call, CXCursor callee)
{
    CXType type = clang.getCursorType(callee);
    int count = clang.Cursor_getNumArguments(call);
    int first = 0;
    if (is_method(callee)) {
        first = starts_with(node->name, "operator") && count > clang.getNumArgTypes(type);
        node->flags |= NODE_IS_METHOD_CALL;
        node_append(node, convert_object(converter, call, first));
        node->first_child->flags |= clang.CXXMethod_isConst(callee) ? NODE_IS_CONST_ARGUMENT : 0;
    }
    for (int i = first; i < count; i++) {
        CXType parameter = clang.getArgType(type, (unsigned)(i - first));
        struct node *argument = convert(converter, clang.Cursor_getArgument(call, (unsigned)i));
        argument->flags &= ~(unsigned)NODE_BINDS_REFERENCE;
        argument->flags |= type_is_reference(parameter) ? NODE_BINDS_REFERENCE : 0;
        argument->flags |= type_protects_target(parameter) ? NODE_IS_CONST_ARGUMENT : 0;
        node_append(node, argument);
    }
}

// A launch gets two more children: all of its configuration but the stream, and the stream.
static void convert_configuration(struct converter *converter, struct node *node, CXCursor call)
{
    cursor_array parts = cursor_children(call);
    array_each (part, &parts) {
        const char *name = part->kind == CXCursor_CallExpr
                               ? clang_take_string(&converter->scratch, clang.getCursorSpelling(*part))
                               : "";
        if (!matches_any(name, "__cudaPushCallConfiguration cudaConfigureCall"))
            continue;
        struct node *shape = converter_node(converter, NODE_OTHER, *part);
        for (unsigned i = 0; i < STREAM_IN_CONFIGURATION; i++)
            node_append(shape, convert(converter, clang.Cursor_getArgument(*part, i)));
        node_append(node, shape);
        node_append(node, convert(converter, clang.Cursor_getArgument(*part, STREAM_IN_CONFIGURATION)));
        node->flags |= NODE_IS_LAUNCH;
    }
    array_free(&parts);
}

static bool may_call_back(struct converter *converter, const char *name, CXCursor call, CXCursor callee)
{
    bool is_member = is_method(callee) || callee.kind == CXCursor_Constructor;
    bool hides = is_member && type_hides_calls(&converter->scratch,
                                               clang.getCursorType(clang.getCursorSemanticParent(callee)));
    hides = hides || (matches_any(name, "make_* allocate_shared") &&
                      type_hides_calls(&converter->scratch, clang.getCursorType(call)));
    for (int i = 0; i < clang.Cursor_getNumArguments(call); i++) {
        CXType type = clang.getCursorType(clang.Cursor_getArgument(call, (unsigned)i));
        hides = hides || type_hides_calls(&converter->scratch, type);
        converter->lambdas_escape |=
            strstr(clang_take_string(&converter->scratch, clang.getTypeSpelling(type)), "(lambda") != NULL;
    }
    return hides;
}

static const struct library_call *classify(struct converter *converter, const struct node *node,
                                           CXCursor call, CXCursor callee)
{
    CXFile file = NULL;
    clang.getFileLocation(clang.getCursorLocation(callee), &file, NULL, NULL, NULL);
    const char *usr = clang_take_string(&converter->scratch, clang.getCursorUSR(callee));
    const struct library_call *row =
        library_call_find(node->name, usr, clang_take_string(&converter->scratch, clang.getFileName(file)));
    bool is_of_cpp = strstr(usr, "@N@") || matches_any(node->name, "qsort bsearch atexit");
    bool calls_back = is_of_cpp && may_call_back(converter, node->name, call, callee);
    if (calls_back && row->class == CALL_PLAIN)
        return library_call_of_class(CALL_BARRIER);
    return callee.kind == CXCursor_Constructor && row->class == CALL_PLAIN && !is_of_cpp
               ? library_call_of_class(CALL_TRIVIAL_COPY)
               : row;
}

struct member_search {
    struct converter *converter;
    bool found;
};

static enum CXVisitorResult find_hiding_field(CXCursor field, CXClientData context)
{
    struct member_search *search = context;
    CXType type = clang.getCursorType(field);
    search->found |= !(type_flags(&search->converter->scratch, type) & NODE_IS_POINTER) &&
                     type_hides_calls(&search->converter->scratch, type);
    return CXVisit_Continue;
}

// The C++ library's classes are left to the table of library calls.
static bool is_written_by_compiler(struct converter *converter, CXCursor callee)
{
    return clang.CXXMethod_isDefaulted(callee) &&
           (cursor_is_users(callee) ||
            !starts_with(clang_take_string(&converter->scratch, clang.getCursorUSR(callee)), "c:@N@"));
}

// What the compiler writes for a class copies its members, unless those have code of their own.
static void make_implicit_member(struct converter *converter, struct node *node, CXCursor callee)
{
    struct member_search search = {converter, false};
    clang.Type_visitFields(clang.getCursorType(clang.getCursorSemanticParent(callee)), find_hiding_field,
                           &search);
    if (callee.kind == CXCursor_Constructor && !node->first_child)
        convert_field_initializers(converter, node, callee);
    if (search.found)
        node->library = library_call_of_class(CALL_BARRIER);
    else if (callee.kind == CXCursor_Constructor)
        node->library = library_call_of_class(CALL_TRIVIAL_COPY);
    else
        node->kind = NODE_ASSIGN;
}

// A temporary's destructor runs at the end of the statement.
static struct node *with_destructor(struct converter *converter, struct node *node, CXCursor call)
{
    bool makes_object = !(node->flags & NODE_RETURNS_REFERENCE) && node->kind == NODE_CALL;
    if (makes_object && type_hides_destructor(&converter->scratch, clang.getCursorType(call)))
        node->flags |= NODE_IS_SCOPE_EXIT;
    return node;
}

// In a template's own text, a call with an argument of a dependent type has only the name that was written.
static struct node *convert_unresolved(struct converter *converter, struct node *node, CXCursor call)
{
    cursor_array parts = cursor_children(call);
    cursor_array names = parts.count > 0 ? cursor_children(parts.items[0]) : (cursor_array){0};
    bool is_named = names.count > 0 && array_last(&names)->kind == CXCursor_OverloadedDeclRef;
    const char *name =
        is_named ? clang_take_string(&converter->program->arena, clang.getCursorSpelling(*array_last(&names)))
                 : "";
    const struct library_call *row = library_call_find(name, "", "");
    array_free(&names);
    array_free(&parts);
    if (row->class != CALL_FREE && row->class != CALL_HEAP_FREE) {
        node->library = library_call_of_class(CALL_UNKNOWN);
        convert_children(converter, node, call);
        return node;
    }
    node->name = name;
    node->library = row;
    node_append(node, convert(converter, clang.Cursor_getArgument(call, 0)));
    return node;
}

static void describe_thrust_call(struct converter *converter, struct node *node, CXCursor call,
                                 CXCursor callee)
{
    if (!starts_with(clang_take_string(&converter->scratch, clang.getCursorUSR(callee)), "c:@N@thrust@"))
        return;
    node->flags |= NODE_IS_THRUST;
    if (node->first_child && !is_method(callee))
        node->first_child->type =
            type_name(&converter->program->arena, clang.getCursorType(clang.Cursor_getArgument(call, 0)));
}

struct node *convert_call(struct converter *converter, CXCursor cursor)
{
    CXCursor callee = clang.getCursorReferenced(cursor);
    struct node *node = converter_node(converter, NODE_CALL, cursor);
    node->name = clang_take_string(&converter->program->arena, clang.getCursorSpelling(cursor));
    bool is_known = callee.kind == CXCursor_FunctionDecl || callee.kind == CXCursor_CXXMethod ||
                    callee.kind == CXCursor_Constructor || callee.kind == CXCursor_ConversionFunction ||
                    callee.kind == CXCursor_Destructor;
    if (!is_known)
        return convert_unresolved(converter, node, cursor);
    node->flags |= type_is_reference(clang.getCursorResultType(callee)) ? NODE_RETURNS_REFERENCE : 0;
    convert_arguments(converter, node, cursor, callee);
    convert_configuration(converter, node, cursor);
    describe_thrust_call(converter, node, cursor, callee);
    if (is_written_by_compiler(converter, callee))
        make_implicit_member(converter, node, callee);
    else if (!cursor_is_users(callee) || matches_any(node->name, BUILT_IN_NAMES))
        node->library = classify(converter, node, cursor, callee);
    else if (clang.Cursor_isDynamicCall(cursor))
        node->library = library_call_of_class(CALL_BARRIER);
    else
        node->callee = converter_function(converter, callee);
    return with_destructor(converter, node, cursor);
}
