#include "advisor/compile_flags.h"

#include <string.h>

#include "advisor/clang_library.h"
#include "support/path.h"

static const char *toolkit_on_path(struct arena *arena)
{
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        size_t length = strcspn(folders, ":");
        const char *compiler = path_resolve(arena, arena_format(arena, "%.*s/nvcc", (int)length, folders));
        if (compiler)
            return path_folder(arena, path_folder(arena, compiler));
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

const char *find_toolkit(struct arena *arena)
{
    const char *candidates[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), toolkit_on_path(arena),
                                "/usr/local/cuda", "/opt/cuda"};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (candidates[i] && path_is_file(arena_format(arena, "%s/include/cuda_runtime.h", candidates[i])))
            return candidates[i];
    }
    return NULL;
}

static void add_pair(string_array *flags, const char *option, const char *value)
{
    array_push(flags, option);
    array_push(flags, value);
}

static void add_cuda_flags(struct arena *arena, const struct parse_settings *settings, string_array *flags)
{
    add_pair(flags, "-x", "cuda");
    add_pair(flags, "--cuda-host-only", "-nocudalib");
    add_pair(flags, "-Xclang", "-fcuda-allow-variadic-functions");
    array_push(flags, "-std=c++17");
    if (!settings->toolkit) {
        add_pair(flags, "-nocudainc", "--cuda-path=/nonexistent");
        add_pair(flags, "-include",
                 arena_format(arena, "%s/without_toolkit/cuda_runtime.h", settings->own_headers));
        return;
    }
    array_push(flags, arena_format(arena, "--cuda-path=%s", settings->toolkit));
    add_pair(flags, "-isystem", arena_format(arena, "%s/include/cccl", settings->toolkit));
    add_pair(flags, "-idirafter", arena_format(arena, "%s/with_toolkit", settings->own_headers));
    add_pair(flags, "-include",
             arena_format(arena, "%s/with_toolkit/nvcc_builtins.h", settings->own_headers));
}

static void add_source_folders(struct arena *arena, const struct sources *sources, string_array *flags)
{
    struct map added = {0};
    array_each (source, &sources->list) {
        const char *folder = path_folder(arena, (*source)->path);
        if ((*source)->recorded_file == 0 || map_get(&added, hash_string(folder)))
            continue;
        map_put(&added, hash_string(folder), 1);
        add_pair(flags, "-I", folder);
    }
    map_free(&added);
}

void compile_flags_for(struct arena *arena, const struct parse_settings *settings,
                       const struct sources *sources, const struct source *unit, string_array *flags)
{
    add_pair(flags, "-resource-dir", clang.resource_folder);
    add_pair(flags, "-ferror-limit=0", "-Wno-everything");
    if (ends_with(unit->path, ".c"))
        add_pair(flags, "-x", "c");
    else
        add_cuda_flags(arena, settings, flags);
    add_pair(flags, "-isystem",
             settings->toolkit ? arena_format(arena, "%s/include", settings->toolkit)
                               : arena_format(arena, "%s/without_toolkit", settings->own_headers));
    array_each (flag, &settings->extra_flags)
        array_push(flags, *flag);
    add_source_folders(arena, sources, flags);
}
