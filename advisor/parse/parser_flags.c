#include "advisor/parse/parser_flags.h"

#include <string.h>

#include "advisor/flags/environments.h"
#include "advisor/flags/header_folders.h"
#include "advisor/flags/mpi_headers.h"
#include "advisor/flags/standard_headers.h"
#include "advisor/parse/shown_files.h"
#include "support/path.h"

// conda keeps the toolkit in a folder for each processor, and pip among Python's packages.
static const char *toolkit_in_environment(struct arena *arena, const char *prefix)
{
    static const char *const layouts[] = {"targets/*-linux/bin",
                                          "lib/python3*/site-packages/nvidia/cu[0-9]*/bin"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const char *programs = find_newest(arena, prefix, layouts[i]);
        const char *toolkit = programs ? path_folder(arena, programs) : NULL;
        // Its parts are installed one by one, and most environments have only those that running needs.
        if (toolkit && path_is_file(path_join(arena, toolkit, "include/cuda_runtime.h")) &&
            path_is_file(path_join(arena, toolkit, "include/crt/host_defines.h")))
            return toolkit;
    }
    return NULL;
}

static const char *toolkit_in(struct arena *arena, const char *folder)
{
    if (!folder)
        return NULL;
    bool is_toolkit = path_is_file(arena_format(arena, "%s/include/cuda_runtime.h", folder));
    return is_toolkit ? folder : toolkit_in_environment(arena, folder);
}

const char *find_toolkit(struct arena *arena)
{
    const char *folders[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), prefix_of_program(arena, "nvcc"),
                             "/usr/local/cuda", "/opt/cuda"};
    const char *toolkit = NULL;
    for (size_t i = 0; !toolkit && i < COUNT_OF(folders); i++)
        toolkit = toolkit_in(arena, folders[i]);
    string_array prefixes = {0};
    add_active_prefixes(&prefixes);
    add_own_prefixes(arena, &prefixes);
    for (size_t i = 0; !toolkit && i < prefixes.count; i++)
        toolkit = toolkit_in_environment(arena, prefixes.items[i]);
    array_free(&prefixes);
    return toolkit;
}

static void add_pair(string_array *flags, const char *option, const char *value)
{
    array_push(flags, option);
    array_push(flags, value);
}

static void add_cuda_flags(struct arena *arena, const struct parse_settings *settings, string_array *flags)
{
    add_pair(flags, "--cuda-host-only", "-nocudalib");
    add_pair(flags, "-Xclang", "-fcuda-allow-variadic-functions");
    if (!settings->toolkit) {
        add_pair(flags, "-nocudainc", "--cuda-path=/nonexistent");
        add_pair(flags, "-include",
                 arena_format(arena, "%s/without_toolkit/cuda_runtime.h", settings->own_headers));
        return;
    }
    array_push(flags, arena_format(arena, "--cuda-path=%s", settings->toolkit));
    array_push(flags,
               arena_format(arena, "-D" TOOLKITS_HEADER_MACRO "=\"%s/include/cuda.h\"", settings->toolkit));
    add_pair(flags, "-idirafter", arena_format(arena, "%s/with_toolkit", settings->own_headers));
    add_pair(flags, "-include",
             arena_format(arena, "%s/with_toolkit/nvcc_builtins.h", settings->own_headers));
}

static void add_system_folders(struct arena *arena, const struct parse_settings *settings,
                               string_array *flags)
{
    if (settings->toolkit) {
        add_pair(flags, "-isystem", arena_format(arena, "%s/include/cccl", settings->toolkit));
        add_pair(flags, "-isystem", arena_format(arena, "%s/include", settings->toolkit));
    } else {
        add_pair(flags, "-isystem", arena_format(arena, "%s/without_toolkit", settings->own_headers));
    }
    add_pair(flags, "-idirafter", arena_format(arena, "%s/openmp", settings->own_headers));
}

static bool has_cuda_syntax(const struct source *source)
{
    static const char *const signs[] = {"<<<",    "__global__", "__device__", "__constant__", ".cu\"",
                                        ".cuh\"", ".cuh>",      "<< <",       "__host__"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (memmem(text_string(&source->contents), source->contents.count, signs[i], strlen(signs[i])))
            return true;
    }
    return false;
}

// A header that it names may launch a kernel too, unless that asks which compiler reads it.
static bool looks_like_cuda(const struct source *unit)
{
    bool is_cuda = has_cuda_syntax(unit);
    for (size_t i = 0; !is_cuda && unit->all && i < unit->all->list.count; i++) {
        const struct source *header = unit->all->list.items[i];
        const char *text = text_string(&header->contents);
        is_cuda = header->recorded_file != 0 && strstr(text, "<<<") && !strstr(text, "__CUDACC__") &&
                  !strstr(text, "__NVCC__") &&
                  find_word(text_string(&unit->contents), path_name(header->path));
    }
    return is_cuda;
}

static const char *language_of(const struct source *unit, const struct build_flags *given,
                               const struct build_flags *command)
{
    if (given->language)
        return given->language;
    if (command && command->language)
        return command->language;
    if (ends_with(unit->path, ".c"))
        return "c";
    return ends_with(unit->path, ".cu") || (!command && looks_like_cuda(unit)) ? "cuda" : "c++";
}

// The last standard counts, and one for the other language would abort the parse.
static void add_build_flags(const struct build_flags *build, bool is_c, string_array *flags)
{
    const char *standard = is_c ? build->c_standard : build->cpp_standard;
    if (standard)
        array_push(flags, standard);
    array_each (flag, &build->for_parser)
        array_push(flags, *flag);
}

void compile_flags_for(struct arena *arena, const struct parse_settings *settings,
                       const struct sources *sources, const struct source *unit, string_array *flags)
{
    const struct build_flags *command = build_flags_of(&settings->build, unit->recorded_file);
    const char *language = language_of(unit, &settings->given, command);
    bool is_c = same_string(language, "c");
    add_pair(flags, "-resource-dir", clang.resource_folder);
    add_pair(flags, "-ferror-limit=0", "-Wno-everything");
    add_pair(flags, "-x", language);
    if (!is_c)
        array_push(flags, "-std=gnu++17");
    if (same_string(language, "cuda"))
        add_cuda_flags(arena, settings, flags);
    add_system_folders(arena, settings, flags);
    struct standard_headers standard = standard_headers_find(arena);
    standard_headers_add_flags(arena, &standard, is_c, flags);
    if (command)
        add_build_flags(command, is_c, flags);
    add_build_flags(&settings->given, is_c, flags);
    if (!command || command->problem)
        add_likely_header_folders(arena, sources, flags);
    const char *mpi_folder = find_mpi_folder(arena, sources);
    if (mpi_folder)
        add_pair(flags, "-idirafter", mpi_folder);
}
