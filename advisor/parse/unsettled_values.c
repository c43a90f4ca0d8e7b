#include "advisor/parse/unsettled_values.h"

#include "advisor/parse/converter.h"

enum verdict {
    NOT_JUDGED,
    SETTLED,
    UNSETTLED
};

struct inquiry {
    struct unsettled_values *values;
    struct parse *parse;
    bool is_unsettled;
};

void unsettled_values_find(struct unsettled_values *values, const struct conditionals *conditionals,
                           const expansion_array *expansions)
{
    array_each (group, &conditionals->groups) {
        if (group->has_other_side && !group->is_only_on_device)
            array_push(&values->places,
                       (struct expansion){.source = group->source, .start = group->start, .end = group->end});
    }
    array_each (expansion, expansions) {
        if (map_get(&conditionals->macro_doubts, hash_string(expansion->name)) != MACRO_IS_SURE)
            array_push(&values->places, *expansion);
    }
}

void unsettled_values_free(struct unsettled_values *values)
{
    array_free(&values->places);
    map_free(&values->verdicts);
}

static enum CXChildVisitResult visit_part(CXCursor part, CXCursor parent, CXClientData context)
{
    (void)parent;
    struct inquiry *inquiry = context;
    inquiry->is_unsettled = names_unsettled_value(inquiry->values, inquiry->parse, part);
    return inquiry->is_unsettled ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool is_unsettled(struct unsettled_values *values, struct parse *parse, CXCursor declaration)
{
    CXSourceRange extent = clang.getCursorExtent(declaration);
    uint32_t start = 0;
    uint32_t end = 0;
    const struct source *source = parse_source_at(parse, clang.getRangeStart(extent), &start);
    clang.getFileLocation(clang.getRangeEnd(extent), NULL, NULL, NULL, &end);
    uint64_t key = hash_pair(hash_pair((uintptr_t)source, start), end);
    if (map_get(&values->verdicts, key) != NOT_JUDGED)
        return map_get(&values->verdicts, key) == UNSETTLED;
    map_put(&values->verdicts, key, SETTLED); // it may name itself
    struct inquiry inquiry = {values, parse};
    array_each (place, &values->places)
        inquiry.is_unsettled |= place->source == source && place->start <= end && start < place->end;
    if (!inquiry.is_unsettled)
        clang.visitChildren(declaration, visit_part, &inquiry);
    map_put(&values->verdicts, key, inquiry.is_unsettled ? UNSETTLED : SETTLED);
    return inquiry.is_unsettled;
}

// An enumerator may count on from the one before it, so the whole enum is judged.
bool names_unsettled_value(struct unsettled_values *values, struct parse *parse, CXCursor name)
{
    if (values->places.count == 0 ||
        (name.kind != CXCursor_DeclRefExpr && name.kind != CXCursor_MemberRefExpr))
        return false;
    CXCursor declaration = clang.getCursorReferenced(name);
    if (declaration.kind == CXCursor_EnumConstantDecl)
        declaration = clang.getCursorSemanticParent(declaration);
    CXCursor definition = clang.getCursorDefinition(declaration);
    return cursor_is_users(declaration) &&
           (is_unsettled(values, parse, declaration) ||
            (!clang.Cursor_isNull(definition) && is_unsettled(values, parse, definition)));
}
