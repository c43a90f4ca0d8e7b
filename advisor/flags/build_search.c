#include "advisor/flags/build_search.h"

#include <dirent.h>

#include "advisor/flags/compile_commands.h"
#include "advisor/tree/sources.h"
#include "support/path.h"

struct search {
    struct build *build;
    const struct recording *recording;
    struct sources sources;
    struct map visited;
    const char *executable;
    id_array units_left; // the recorded files that have no command yet
};

static void list_units(struct search *search)
{
    for (uint32_t i = 0; i < search->recording->files.count; i++) {
        array_push(&search->build->by_recorded_file, NULL);
        if (search->recording->files.items[i].flags & FILE_IS_UNIT && search->sources.by_recorded_file[i])
            array_push(&search->units_left, i);
    }
}

static bool take_command(struct search *search, const struct compile_commands *commands, uint32_t unit)
{
    struct build *build = search->build;
    struct compiled_file file = {search->sources.by_recorded_file[unit]->path,
                                 search->recording->files.items[unit].path, path_name(search->executable)};
    struct build_flags flags = {0};
    if (!compile_commands_flags(&build->arena, commands, &file, &flags))
        return false;
    build->by_recorded_file.items[unit] = arena_allocate(&build->arena, 1, sizeof flags);
    *build->by_recorded_file.items[unit] = flags;
    if (flags.problem)
        array_push(&build->warnings,
                   arena_format(&build->arena,
                                "some flags for %s are missing, since %s: configure the build again, or give "
                                "them after --",
                                file.path, flags.problem));
    return true;
}

static bool take_commands(struct search *search, const char *path, struct error *error)
{
    struct compile_commands commands;
    if (!compile_commands_load(&search->build->arena, &commands, path, error))
        return false;
    size_t left = 0;
    array_each (unit, &search->units_left) {
        if (!take_command(search, &commands, *unit))
            search->units_left.items[left++] = *unit;
    }
    search->units_left.count = left;
    compile_commands_free(&commands);
    return true;
}

static bool take_named(struct search *search, const char *named, struct error *error)
{
    struct arena *arena = &search->build->arena;
    bool is_folder = path_is_folder(named);
    const char *path = is_folder ? arena_format(arena, "%s/" COMPILE_COMMANDS_NAME, named) : named;
    if (!take_commands(search, path, error))
        return false;
    array_each (unit, &search->units_left)
        array_push(&search->build->warnings,
                   arena_format(arena, "%s has no command for %s: if it needs flags, give them after --",
                                path, search->sources.by_recorded_file[*unit]->path));
    return true;
}

static bool visit_once(struct search *search, const char *path)
{
    bool is_new = search->units_left.count > 0 && !map_get(&search->visited, hash_string(path));
    map_put(&search->visited, hash_string(path), 1);
    return is_new;
}

static void look_in(struct search *search, const char *folder)
{
    struct arena *arena = &search->build->arena;
    const char *path = path_resolve(arena, arena_format(arena, "%s/" COMPILE_COMMANDS_NAME, folder));
    struct error error;
    if (path && visit_once(search, path) && !take_commands(search, path, &error))
        array_push(&search->build->warnings, arena_string(arena, error.message));
}

static string_array list_folders(struct arena *arena, const char *parent, const char *patterns)
{
    string_array folders = {0};
    struct dirent **entries = NULL;
    int count = scandir(parent, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (matches_any(entries[i]->d_name, patterns))
            array_push(&folders, path_join(arena, parent, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return folders;
}

// Presets put a folder for each configuration into `build`.
static void look_in_build_folders(struct search *search, const char *parent)
{
    struct arena *arena = &search->build->arena;
    string_array folders = list_folders(arena, parent, "build* cmake-build-*");
    array_each (folder, &folders) {
        look_in(search, *folder);
        string_array configurations = list_folders(arena, *folder, "[!.]*");
        array_each (configuration, &configurations)
            look_in(search, *configuration);
        array_free(&configurations);
    }
    array_free(&folders);
}

// A repository's root is as far as a project goes.
static void look_around(struct search *search, const char *file)
{
    struct arena *arena = &search->build->arena;
    for (const char *folder = path_folder(arena, file); visit_once(search, folder);
         folder = path_folder(arena, folder)) {
        look_in(search, folder);
        look_in_build_folders(search, folder);
        if (path_is_folder(arena_format(arena, "%s/.git", folder)))
            return;
    }
}

// Of several builds, the one that holds the executable is the one that was recorded.
static void look_above_executable(struct search *search)
{
    struct arena *arena = &search->build->arena;
    const char *path = search->executable[0] == '/' ? path_resolve(arena, search->executable) : NULL;
    while (path && !same_string(path, "/")) {
        path = path_folder(arena, path);
        look_in(search, path);
    }
}

static void look_everywhere(struct search *search, const char *recording_path)
{
    struct arena *arena = &search->build->arena;
    look_above_executable(search);
    look_in(search, path_folder(arena, recording_path));
    for (uint32_t i = 0; i < search->recording->files.count; i++) {
        if (search->recording->files.items[i].flags & FILE_IS_UNIT && search->sources.by_recorded_file[i])
            look_around(search, search->sources.by_recorded_file[i]->path);
    }
}

bool build_find(struct build *build, const char *named, const struct recording *recording,
                const char *recording_path, struct error *error)
{
    *build = (struct build){0};
    struct search search = {.build = build, .recording = recording};
    search.executable = recording->processes.count > 0 ? recording->processes.items[0].executable : "";
    sources_locate(&search.sources, recording, recording_path);
    list_units(&search);
    bool is_well = true;
    if (named)
        is_well = take_named(&search, named, error);
    else
        look_everywhere(&search, recording_path);
    array_free(&search.units_left);
    map_free(&search.visited);
    sources_free(&search.sources);
    return is_well;
}

void build_free(struct build *build)
{
    array_each (flags, &build->by_recorded_file) {
        if (*flags)
            build_flags_free(*flags);
    }
    array_free(&build->by_recorded_file);
    array_free(&build->warnings);
    arena_free(&build->arena);
}

const struct build_flags *build_flags_of(const struct build *build, uint32_t recorded_file)
{
    return recorded_file < build->by_recorded_file.count ? build->by_recorded_file.items[recorded_file]
                                                         : NULL;
}
