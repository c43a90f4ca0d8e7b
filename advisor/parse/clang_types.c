#include "advisor/parse/clang_types.h"

#include <string.h>

#include "advisor/tree/syntax.h"

enum {
    DEEPEST_TYPE = 8
};

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData children)
{
    (void)parent;
    array_push((cursor_array *)children, child);
    return CXChildVisit_Continue;
}

cursor_array cursor_children(CXCursor parent)
{
    cursor_array children = {0};
    clang.visitChildren(parent, collect, &children);
    return children;
}

bool cursor_is_users(CXCursor cursor)
{
    CXFile file = NULL;
    CXSourceLocation location = clang.getCursorLocation(cursor);
    clang.getFileLocation(location, &file, NULL, NULL, NULL);
    return file && !clang.Location_isInSystemHeader(location);
}

static bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

unsigned type_flags(struct arena *arena, CXType type)
{
    type = clang.getCanonicalType(type);
    switch (type.kind) {
    case CXType_Pointer:
        return NODE_IS_POINTER;
    case CXType_Enum:
        return NODE_IS_PLAIN_NUMBER | (matches_any(clang_take_string(arena, clang.getTypeSpelling(type)),
                                                   "*cudaError *cudaError_enum")
                                           ? NODE_IS_STATUS
                                           : 0);
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
        return NODE_IS_PLAIN_NUMBER | NODE_IS_FRACTIONAL;
    case CXType_ULong:
    case CXType_ULongLong:
    case CXType_Long:
    case CXType_LongLong:
        return 0;
    default:
        if (is_array(type))
            return NODE_IS_ARRAY;
        return type.kind >= CXType_Void && type.kind <= CXType_LongDouble ? NODE_IS_PLAIN_NUMBER : 0;
    }
}

int64_t type_item_bytes(CXType type)
{
    type = clang.getCanonicalType(type);
    if (type.kind != CXType_Pointer && !is_array(type))
        return 0;
    CXType item = is_array(type) ? clang.getArrayElementType(type) : clang.getPointeeType(type);
    bool has_size = item.kind == CXType_Record || item.kind == CXType_Pointer ||
                    (item.kind > CXType_Void && item.kind <= CXType_LongDouble);
    long long bytes = has_size ? clang.Type_getSizeOf(item) : 0;
    return GREATER(bytes, 0);
}

const char *type_name(struct arena *arena, CXType type)
{
    return clang_take_string(arena, clang.getTypeSpelling(clang.getCanonicalType(type)));
}

bool type_is_reference(CXType type)
{
    enum CXTypeKind kind = clang.getCanonicalType(type).kind;
    return kind == CXType_LValueReference || kind == CXType_RValueReference;
}

bool type_is_pointer_to(CXType pointer, CXType pointee)
{
    pointer = clang.getCanonicalType(pointer);
    return pointer.kind == CXType_Pointer &&
           clang.equalTypes(clang.getCanonicalType(clang.getPointeeType(pointer)),
                            clang.getCanonicalType(pointee));
}

// A const reference to a pointer or to an iterator still lets its target be written.
bool type_protects_target(CXType type)
{
    CXType target = clang.getCanonicalType(clang.getPointeeType(clang.getCanonicalType(type)));
    return target.kind != CXType_Invalid && target.kind != CXType_Pointer &&
           clang.isConstQualifiedType(target);
}

struct search {
    struct arena *arena;
    bool destructors_only;
    int depth;
    bool found;
};

static bool hides(struct search search, CXType type);

static enum CXVisitorResult search_field(CXCursor field, CXClientData context)
{
    struct search *search = context;
    search->found = hides(*search, clang.getCursorType(field));
    return search->found ? CXVisit_Break : CXVisit_Continue;
}

static bool member_hides(struct search search, CXCursor member)
{
    if (member.kind == CXCursor_CXXBaseSpecifier)
        return hides(search, clang.getCursorType(member));
    bool is_operator =
        member.kind == CXCursor_CXXMethod &&
        starts_with(clang_take_string(search.arena, clang.getCursorSpelling(member)), "operator");
    bool counts = member.kind == CXCursor_Destructor ||
                  (!search.destructors_only && (member.kind == CXCursor_Constructor || is_operator));
    return counts && !clang.CXXMethod_isDefaulted(member);
}

// An instance of a template shows no members: they are read from the template.
static bool users_class_hides(struct search search, CXType type, CXCursor declaration)
{
    CXCursor template = clang.getSpecializedCursorTemplate(declaration);
    cursor_array members = cursor_children(clang.Cursor_isNull(template) ? declaration : template);
    array_each (member, &members)
        search.found = search.found || member_hides(search, *member);
    array_free(&members);
    if (!search.found)
        clang.Type_visitFields(type, search_field, &search);
    return search.found;
}

static bool library_class_hides(struct search search, CXType type, const char *spelling)
{
    static const char harmless[] = "std::* __gnu_cxx::* dim3 *[1-4] __half* __nv_* cuda[A-Z]* CUuuid_st "
                                   "cooperative_groups::* nvcuda::* timeval timespec _IO_FILE stat tm";
    static const char hand_offs[] = "std::*thread* std::*lock* std::*future* std::function*";
    if (starts_with(spelling, "const "))
        spelling += strlen("const ");
    if (starts_with(spelling, "struct "))
        return false;
    if (!matches_any(spelling, harmless) || matches_any(spelling, hand_offs))
        return !matches_any(spelling, "std::chrono::*");
    for (int i = 0; i < clang.Type_getNumTemplateArguments(type); i++) {
        if (hides(search, clang.Type_getTemplateArgumentAsType(type, (unsigned)i)))
            return true;
    }
    return false;
}

static bool hides(struct search search, CXType type)
{
    type = clang.getCanonicalType(type);
    if (++search.depth > DEEPEST_TYPE)
        return true;
    if (is_array(type))
        return hides(search, clang.getArrayElementType(type));
    if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto)
        return !search.destructors_only;
    if (type.kind != CXType_Record) {
        bool follows = !search.destructors_only && search.depth <= 2 &&
                       (type.kind == CXType_Pointer || type_is_reference(type));
        return follows && hides(search, clang.getPointeeType(type));
    }
    const char *spelling = clang_take_string(search.arena, clang.getTypeSpelling(type));
    if (matches_any(spelling, "(lambda* const?(lambda*"))
        return !search.destructors_only;
    CXCursor declaration = clang.getTypeDeclaration(type);
    return cursor_is_users(declaration) ? users_class_hides(search, type, declaration)
                                        : library_class_hides(search, type, spelling);
}

bool type_hides_destructor(struct arena *arena, CXType type)
{
    return hides((struct search){.arena = arena, .destructors_only = true}, type);
}

bool type_hides_calls(struct arena *arena, CXType type)
{
    return hides((struct search){.arena = arena}, type);
}
