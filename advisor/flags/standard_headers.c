#include "advisor/flags/standard_headers.h"

#include <sys/utsname.h>

#include "advisor/flags/environments.h"
#include "support/path.h"

// As GCC installs itself, and the two layouts of conda's.
static const char *const cpp_layouts[] = {"include/c++/[0-9]*/vector", "lib/gcc/*/*/include/c++/vector",
                                          "*-conda-linux-gnu/include/c++/*/vector"};

static const char *folder_above(struct arena *arena, const char *path, int levels)
{
    for (; path && levels > 0; levels--)
        path = path_folder(arena, path);
    return path;
}

// Debian keeps it apart from the other C++ headers, beside those of any other processor.
static const char *find_machine_folder(struct arena *arena, const char *prefix, const char *cpp_folder)
{
    struct utsname system;
    uname(&system);
    const char *settings = find_newest(arena, cpp_folder, "*/bits/c++config.h");
    if (!settings)
        settings = find_newest(arena, prefix,
                               arena_format(arena, "include/%s-*/c++/%s/bits/c++config.h", system.machine,
                                            path_name(cpp_folder)));
    return folder_above(arena, settings, 2);
}

static struct standard_headers find_in_prefix(struct arena *arena, const char *prefix)
{
    const char *vector = NULL;
    for (size_t i = 0; prefix && !vector && i < COUNT_OF(cpp_layouts); i++)
        vector = find_newest(arena, prefix, cpp_layouts[i]);
    const char *cpp_folder = folder_above(arena, vector, 1);
    const char *machine_folder = cpp_folder ? find_machine_folder(arena, prefix, cpp_folder) : NULL;
    if (!machine_folder)
        return (struct standard_headers){0};
    const char *stdio = find_newest(arena, prefix, "*-conda-linux-gnu/sysroot/usr/include/stdio.h");
    return (struct standard_headers){cpp_folder, machine_folder, folder_above(arena, stdio, 3)};
}

struct standard_headers standard_headers_find(struct arena *arena)
{
    const char *chosen = getenv("CXX");
    string_array prefixes = {0};
    array_push(&prefixes, prefix_of_program(arena, chosen && chosen[0] != '\0' ? chosen : "g++"));
    array_push(&prefixes, "/usr");
    add_active_prefixes(&prefixes);
    add_own_prefixes(arena, &prefixes);
    struct standard_headers headers = {0};
    for (size_t i = 0; !headers.cpp_folder && i < prefixes.count; i++)
        headers = find_in_prefix(arena, prefixes.items[i]);
    array_free(&prefixes);
    return headers;
}

// With -isystem they would come before clang's CUDA wrappers, which have to be read first.
static void add_cpp_folder(const char *folder, string_array *flags)
{
    array_push(flags, "-stdlib++-isystem");
    array_push(flags, folder);
}

void standard_headers_add_flags(struct arena *arena, const struct standard_headers *headers, bool is_c,
                                string_array *flags)
{
    if (headers->sysroot) {
        array_push(flags, arena_format(arena, "--sysroot=%s", headers->sysroot));
        array_push(flags, "-idirafter/usr/local/include"); // other libraries' headers stay in reach
        array_push(flags, "-idirafter/usr/include");
    }
    if (!headers->cpp_folder || is_c)
        return;
    add_cpp_folder(headers->cpp_folder, flags);
    add_cpp_folder(headers->machine_folder, flags);
    add_cpp_folder(path_join(arena, headers->cpp_folder, "backward"), flags);
}
