#include "advisor/parse/converter.h"

#include <string.h>

struct hook_search {
    struct converter *converter;
    struct node *call;
    struct map seen;
    cursor_array open;
};

// It gives a function whose body libclang does not show, so the lambda's code goes out of sight.
static void note_closure_conversion(struct hook_search *search, const struct type *closure)
{
    search->call->library = library_call_named("");
    array_each (method, &closure->methods)
        array_push(&search->call->hooks, *method);
}

// Only a template can name the user's code.
static void note_function(struct hook_search *search, CXCursor function)
{
    uint64_t key = hash_pair((uintptr_t)function.data[0], 0);
    if (map_get(&search->seen, key))
        return;
    map_put(&search->seen, key, 1);
    bool is_users = cursor_is_users(function) &&
                    !starts_with(converter_spelling(search->converter, function), "__builtin");
    if (is_users) {
        struct function *hook = converter_function(search->converter, function);
        array_push(&search->call->hooks, hook);
        if (function.kind == CXCursor_ConversionFunction && hook->owner->is_closure)
            note_closure_conversion(search, hook->owner);
    } else if (strchr(clang_take_string(&search->converter->scratch, clang.getCursorUSR(function)), '$')) {
        array_push(&search->open, clang.getCursorDefinition(function));
    }
}

// libclang shows no call of its destructor.
static void note_temporary(struct hook_search *search, CXCursor call, CXCursor callee)
{
    CXType type = clang.getCanonicalType(clang.getCursorType(call));
    enum CXTypeKind result = clang.getCanonicalType(clang.getCursorResultType(callee)).kind;
    if (type.kind != CXType_Record || result == CXType_LValueReference || result == CXType_RValueReference ||
        !cursor_is_users(clang.getTypeDeclaration(type)))
        return;
    struct type *made = convert_type(search->converter, type);
    if (!type_is_trivial(made, SPECIAL_DESTROY))
        type_add_once(&search->call->temporaries, made);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    bool may_name = cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr ||
                    cursor.kind == CXCursor_MemberRefExpr;
    CXCursor named = may_name ? clang.getCursorReferenced(cursor) : cursor;
    if (may_name && cursor_is_function(named))
        note_function(context, named);
    if (cursor.kind == CXCursor_CallExpr)
        note_temporary(context, cursor, named);
    return CXChildVisit_Recurse;
}

void find_hooks(struct converter *converter, CXCursor callee, struct node *call)
{
    struct hook_search search = {converter, call};
    note_function(&search, callee);
    while (search.open.count > 0) {
        CXCursor definition = search.open.items[--search.open.count];
        if (!clang.Cursor_isNull(definition))
            clang.visitChildren(definition, visit, &search);
    }
    array_free(&search.open);
    map_free(&search.seen);
}
