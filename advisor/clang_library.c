#include "advisor/clang_library.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/memory.h"
#include "support/path.h"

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

// Debian keeps the library among the system's and the headers under /usr/lib/llvm-N. Others keep them
// together.
static bool find_resources(struct arena *arena, const char *library, int version)
{
    const char *wanted = version > 0 ? arena_format(arena, "%d*", version) : "*";
    const char *patterns[] = {
        arena_format(arena, "%s/clang/%s/include/stddef.h", path_folder(arena, library), wanted),
        arena_format(arena, "%s/../lib/clang/%s/include/stddef.h", path_folder(arena, library), wanted),
        arena_format(arena, "/usr/lib/llvm-%d/lib/clang/*/include/stddef.h", version),
    };
    for (size_t i = 0; i < COUNT_OF(patterns) && clang.resource_folder[0] == '\0'; i++) {
        glob_t found;
        if (glob(patterns[i], 0, NULL, &found) == 0)
            snprintf(clang.resource_folder, sizeof clang.resource_folder, "%s",
                     path_folder(arena, path_folder(arena, found.gl_pathv[0])));
        globfree(&found);
    }
    return clang.resource_folder[0] != '\0';
}

static bool try_library(struct arena *arena, const char *name, int version)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    bool complete = library != NULL;
#define LOOK_UP(function)                                                                             \
    clang.function = library ? (__typeof__(clang.function))dlsym(library, "clang_" #function) : NULL; \
    complete = complete && clang.function;
    CLANG_FUNCTIONS(LOOK_UP)
    Dl_info loaded;
    return complete && dladdr((void *)clang.createIndex, &loaded) &&
           find_resources(arena, loaded.dli_fname, version);
}

static bool search(struct arena *arena)
{
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        if (try_library(arena, arena_format(arena, "/usr/lib/llvm-%d/lib/libclang.so.1", version), version) ||
            try_library(arena, arena_format(arena, "libclang.so.%d", version), version) ||
            try_library(arena, arena_format(arena, "libclang.so.%d.1", version), version))
            return true;
    }
    return try_library(arena, "libclang.so", 0);
}

bool clang_library_load(struct error *error)
{
    if (clang.resource_folder[0] != '\0')
        return true;
    struct arena arena = {0};
    const char *chosen = getenv(LIBCLANG_PATH_VARIABLE);
    bool loaded = chosen ? try_library(&arena, chosen, 0) : search(&arena);
    arena_free(&arena);
    if (!loaded && chosen)
        return fail(error,
                    LIBCLANG_PATH_VARIABLE " names %s, which is no libclang with its headers beside it",
                    chosen);
    return loaded || fail(error, "libclang was not found: install it (the package libclang-dev, version 16 "
                                 "or later), or set " LIBCLANG_PATH_VARIABLE " to its path");
}
