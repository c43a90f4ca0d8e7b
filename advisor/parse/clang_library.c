#include "advisor/parse/clang_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "advisor/flags/environments.h"
#include "bundle_layout.h"
#include "support/memory.h"
#include "support/path.h"

#define PACKAGE "the package libclang-dev (clang-devel on Fedora, clang and libclang in conda)"

enum {
    OLDEST_VERSION = 14,
    NEWEST_VERSION = 40,
};

struct clang_functions clang;

const char *clang_take_string(struct arena *arena, CXString string)
{
    const char *characters = clang.getCString(string);
    const char *copy = arena_string(arena, characters ? characters : "");
    clang.disposeString(string);
    return copy;
}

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

CXCursor cursor_child_of_kind(CXCursor parent, enum CXCursorKind kind)
{
    cursor_array children = cursor_children(parent);
    CXCursor found = clang.getNullCursor();
    array_each (child, &children)
        found = child->kind == kind ? *child : found;
    array_free(&children);
    return found;
}

bool cursor_is_expression(CXCursor cursor)
{
    return clang.isExpression(cursor.kind) || cursor.kind == CXCursor_BuiltinBitCastExpr;
}

CXCursor cursor_last_expression(CXCursor parent)
{
    cursor_array children = cursor_children(parent);
    CXCursor found = clang.getNullCursor();
    array_each (child, &children)
        found = cursor_is_expression(*child) ? *child : found;
    array_free(&children);
    return found;
}

CXCursor cursor_object_of_member(CXCursor member)
{
    cursor_array children = cursor_children(member);
    CXSourceLocation start = clang.getRangeStart(clang.getCursorExtent(member));
    CXCursor found = clang.getNullCursor();
    array_each (child, &children) {
        CXFile file = NULL;
        CXSourceLocation own = clang.getRangeStart(clang.getCursorExtent(*child));
        clang.getFileLocation(own, &file, NULL, NULL, NULL);
        if (cursor_is_expression(*child) && (!file || clang.equalLocations(own, start)))
            found = *child;
    }
    array_free(&children);
    return found;
}

bool cursor_is_users(CXCursor cursor)
{
    CXFile file = NULL;
    CXSourceLocation location = clang.getCursorLocation(cursor);
    clang.getFileLocation(location, &file, NULL, NULL, NULL);
    return file && !clang.Location_isInSystemHeader(location);
}

bool cursor_is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_ConversionFunction ||
           cursor.kind == CXCursor_Destructor;
}

// Clang does not understand all of a newer toolkit's headers, and that does no harm.
bool clang_is_harmful(CXDiagnostic diagnostic)
{
    enum CXDiagnosticSeverity severity = clang.getDiagnosticSeverity(diagnostic);
    CXSourceLocation location = clang.getDiagnosticLocation(diagnostic);
    return severity == CXDiagnostic_Fatal ||
           (severity == CXDiagnostic_Error && !clang.Location_isInSystemHeader(location));
}

static bool find_resources_in(struct arena *arena, const char *folder, const char *pattern)
{
    const char *header = find_newest(arena, folder, arena_format(arena, "%s/include/stddef.h", pattern));
    if (header)
        snprintf(clang.resource_folder, sizeof clang.resource_folder, "%s",
                 path_folder(arena, path_folder(arena, header)));
    return header != NULL;
}

// Debian keeps the library among the system's and the headers under /usr/lib/llvm-N. pip's library has none,
// and can use those of the same release in a conda environment. Others keep them together.
static bool find_resources(struct arena *arena)
{
    const char *folder = path_folder(arena, clang.path);
    const char *in_prefix = arena_format(arena, "lib/clang/%d*", clang.version);
    bool is_found =
        find_resources_in(arena, folder, arena_format(arena, "clang/%d*", clang.version)) ||
        find_resources_in(arena, arena_format(arena, "%s/..", folder), in_prefix) ||
        find_resources_in(arena, arena_format(arena, "/usr/lib/llvm-%d", clang.version), in_prefix) ||
        find_resources_in(arena, "/usr", in_prefix);
    string_array prefixes = {0};
    add_active_prefixes(&prefixes);
    for (size_t i = 0; !is_found && i < prefixes.count; i++)
        is_found = find_resources_in(arena, prefixes.items[i], in_prefix);
    array_free(&prefixes);
    return is_found;
}

// The file's name does not tell: every release from 13 on can be libclang.so.13.
static int read_version(struct arena *arena)
{
    const char *label = "version ";
    const char *found = strstr(clang_take_string(arena, clang.getClangVersion()), label);
    return found ? (int)strtol(found + strlen(label), NULL, 10) : 0;
}

static bool look_up_functions(void *library)
{
    bool complete = true;
#define LOOK_UP(function)                                                            \
    clang.function = (__typeof__(clang.function))dlsym(library, "clang_" #function); \
    complete = complete && clang.function;
    CLANG_FUNCTIONS(LOOK_UP)
    return complete;
}

// Sets the path and the version for any libclang, also for one without its headers.
static bool try_library(struct arena *arena, const char *name)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    Dl_info loaded;
    if (!library || !look_up_functions(library) || !dladdr((void *)clang.createIndex, &loaded))
        return false;
    int version = read_version(arena);
    if (version < OLDEST_VERSION)
        return false;
    snprintf(clang.path, sizeof clang.path, "%s", loaded.dli_fname);
    clang.version = version;
    return find_resources(arena);
}

static bool search_system(struct arena *arena)
{
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        if (try_library(arena, arena_format(arena, "/usr/lib/llvm-%d/lib/libclang.so.1", version)) ||
            try_library(arena, arena_format(arena, "libclang.so.%d", version)) ||
            try_library(arena, arena_format(arena, "libclang.so.%d.1", version)))
            return true;
    }
    return try_library(arena, "libclang.so");
}

// As a package of cuadvise, conda and pip lay it out.
static bool search_prefixes(struct arena *arena, const string_array *prefixes)
{
    static const char *const layouts[] = {BUNDLED_LIBCLANG, "lib/libclang.so*",
                                          "lib/python3*/site-packages/clang/native/libclang.so"};
    array_each (prefix, prefixes) {
        for (size_t i = 0; i < COUNT_OF(layouts); i++) {
            const char *library = find_newest(arena, *prefix, layouts[i]);
            if (library && try_library(arena, library))
                return true;
        }
    }
    return false;
}

static bool search(struct arena *arena)
{
    string_array own = {0};
    string_array active = {0};
    add_own_prefixes(arena, &own);
    add_active_prefixes(&active);
    bool is_found = search_prefixes(arena, &own) || search_system(arena) || search_prefixes(arena, &active);
    array_free(&own);
    array_free(&active);
    return is_found;
}

static bool explain_failure(const char *chosen, struct error *error)
{
    if (clang.path[0] != '\0')
        return fail(error,
                    "%s lacks clang's own headers: install the package libclang-common-%d-dev "
                    "(clang-libs on Fedora, clang-%d in conda)",
                    clang.path, clang.version, clang.version);
    if (chosen)
        return fail(error,
                    LIBCLANG_PATH_VARIABLE " names %s, which is no libclang: correct it, or unset it and "
                                           "install " PACKAGE,
                    chosen);
    return fail(error,
                "libclang was not found: install " PACKAGE ", or set " LIBCLANG_PATH_VARIABLE " to its path");
}

bool clang_library_load(struct error *error)
{
    if (clang.resource_folder[0] != '\0')
        return true;
    struct arena arena = {0};
    const char *setting = getenv(LIBCLANG_PATH_VARIABLE);
    const char *chosen = setting && setting[0] != '\0' ? setting : NULL;
    bool loaded = chosen ? try_library(&arena, chosen) : search(&arena);
    arena_free(&arena);
    return loaded || explain_failure(chosen, error);
}

bool cursor_is_in_template(CXCursor cursor)
{
    for (; clang.isDeclaration(cursor.kind); cursor = clang.getCursorSemanticParent(cursor)) {
        if (cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_FunctionTemplate ||
            cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    }
    return false;
}

CXCursor cursor_as_written(CXCursor definition)
{
    CXCursor pattern = clang.getCursorDefinition(clang.getSpecializedCursorTemplate(definition));
    bool has_its_body = cursor_is_function(definition) && !clang.Cursor_isNull(pattern) &&
                        clang.equalLocations(clang.getRangeEnd(clang.getCursorExtent(pattern)),
                                             clang.getRangeEnd(clang.getCursorExtent(definition)));
    return has_its_body ? pattern : definition;
}
