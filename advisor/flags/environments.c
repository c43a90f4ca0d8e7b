#include "advisor/flags/environments.h"

#include <glob.h>
#include <string.h>

#include "bundle_layout.h"
#include "support/path.h"

void add_own_prefixes(struct arena *arena, string_array *prefixes)
{
    const char *own = prefix_of_program(arena, "/proc/self/exe");
    if (!own)
        return;
    array_push(prefixes, path_join(arena, own, BUNDLE_PREFIX));
    array_push(prefixes, own);
}

void add_active_prefixes(string_array *prefixes)
{
    static const char *const variables[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *prefix = getenv(variables[i]);
        if (prefix && prefix[0] == '/')
            array_push(prefixes, prefix);
    }
}

const char *prefix_of_program(struct arena *arena, const char *program)
{
    const char *found = strchr(program, '/') ? program : program_on_path(arena, program);
    const char *path = found ? path_resolve(arena, found) : NULL;
    return path && path_is_file(path) ? path_folder(arena, path_folder(arena, path)) : NULL;
}

const char *find_newest(struct arena *arena, const char *folder, const char *pattern)
{
    glob_t found = {0};
    const char *newest = NULL;
    glob(arena_format(arena, "%s/%s", path_as_pattern(arena, folder), pattern), GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!newest || strverscmp(found.gl_pathv[i], newest) > 0)
            newest = arena_string(arena, found.gl_pathv[i]);
    }
    globfree(&found);
    return newest;
}
