#include "advisor/parse/converter.h"

#include <string.h>

struct hook_search {
    struct converter *converter;
    function_array *hooks;
    struct map seen;
    cursor_array open;
};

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
        array_push(search->hooks, hook);
    } else if (strchr(clang_take_string(&search->converter->scratch, clang.getCursorUSR(function)), '$')) {
        array_push(&search->open, clang.getCursorDefinition(function));
    }
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    bool may_name = cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr ||
                    cursor.kind == CXCursor_MemberRefExpr;
    CXCursor named = may_name ? clang.getCursorReferenced(cursor) : cursor;
    if (may_name && cursor_is_function(named))
        note_function(context, named);
    return CXChildVisit_Recurse;
}

void find_hooks(struct converter *converter, CXCursor callee, function_array *hooks)
{
    struct hook_search search = {converter, hooks};
    note_function(&search, callee);
    while (search.open.count > 0) {
        CXCursor definition = search.open.items[--search.open.count];
        if (!clang.Cursor_isNull(definition))
            clang.visitChildren(definition, visit, &search);
    }
    array_free(&search.open);
    map_free(&search.seen);
}
