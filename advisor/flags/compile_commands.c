#include "advisor/flags/compile_commands.h"

#include <errno.h>
#include <string.h>

#include <jansson.h>

#include "store/limits.h"
#include "support/path.h"
#include "support/words.h"

#define MAKE_IT_AGAIN "make it again, with `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` or `bear -- make`"

enum {
    LARGEST_DATABASE_BYTES = 1 << 30
};

// The better, the higher.
enum match {
    MATCH_NONE,
    MATCH_MOVED,
    MATCH_AS_RECORDED,
    MATCH_IN_PLACE,
};

static const char *field(const json_t *entry, const char *name)
{
    return json_string_value(json_object_get(entry, name));
}

static bool is_list_of_strings(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_string(json_array_get(list, i)))
            return false;
    }
    return json_is_array(list);
}

static const char *missing_field(const json_t *entry)
{
    if (!field(entry, "file"))
        return "\"file\"";
    if (!field(entry, "directory"))
        return "\"directory\"";
    if (!field(entry, "command") && !is_list_of_strings(json_object_get(entry, "arguments")))
        return "\"command\", nor a list of strings as \"arguments\"";
    return NULL;
}

static bool has_too_long_a_path(const json_t *entry)
{
    return GREATER(strlen(field(entry, "file")), strlen(field(entry, "directory"))) > LONGEST_PATH_BYTES;
}

static bool check_shape(const json_t *entries, const char *path, struct error *error)
{
    if (!json_is_array(entries))
        return fail(error, "%s is not a list of compile commands: " MAKE_IT_AGAIN, path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *missing = missing_field(json_array_get(entries, i));
        if (missing)
            return fail(error, "entry %zu of %s has no %s: " MAKE_IT_AGAIN, i + 1, path, missing);
        if (has_too_long_a_path(json_array_get(entries, i)))
            return fail(error, "entry %zu of %s has a path of more than %d bytes: " MAKE_IT_AGAIN, i + 1,
                        path, LONGEST_PATH_BYTES);
    }
    return true;
}

static json_t *read_json(const char *path, struct error *error)
{
    struct text contents = {0};
    json_t *json = NULL;
    if (file_read_up_to(path, LARGEST_DATABASE_BYTES, &contents)) {
        json_error_t syntax;
        const char *start = without_byte_order_mark(text_string(&contents));
        json = json_loadb(start, contents.count - (size_t)(start - text_string(&contents)), 0, &syntax);
        if (!json)
            error_set(error, "%s is not JSON in UTF-8 (line %d: %s): " MAKE_IT_AGAIN, path, syntax.line,
                      syntax.text);
    } else {
        error_set(error, "cannot read %s (%s): check the path, or " MAKE_IT_AGAIN, path, strerror(errno));
    }
    text_free(&contents);
    return json;
}

bool compile_commands_load(struct arena *arena, struct compile_commands *commands, const char *path,
                           struct error *error)
{
    const char *resolved = path_resolve(arena, path);
    commands->folder = path_folder(arena, resolved ? resolved : path);
    commands->entries = read_json(path, error);
    if (commands->entries && check_shape(commands->entries, path, error))
        return true;
    compile_commands_free(commands);
    return false;
}

void compile_commands_free(struct compile_commands *commands)
{
    json_decref(commands->entries);
    commands->entries = NULL;
}

// Unlike path_join it keeps "..", which after a symbolic link leads elsewhere.
static const char *seen_from(struct arena *arena, const char *folder, const char *path)
{
    return path[0] == '/' ? path : arena_format(arena, "%s/%s", folder, path);
}

static bool leads_to(struct arena *arena, const char *path, const char *target)
{
    const char *resolved = path_resolve(arena, path);
    return same_string(resolved ? resolved : path_join(arena, "", path), target);
}

// The database was written in the command's folder or in one above it, and may have moved with the sources.
// The highest such folder that leads to a file says which file the entry is about.
static bool moved_together(struct arena *arena, const struct compile_commands *commands,
                           const char *old_folder, const char *old_path, const char *path)
{
    if (path_inside(commands->folder, arena_format(arena, "%s/", old_folder)))
        return false;
    bool is_same_file = false;
    for (; old_folder[0] == '/' && old_folder[1] != '\0'; old_folder = path_folder(arena, old_folder)) {
        const char *moved = path_join(arena, commands->folder, path_relative(arena, old_folder, old_path));
        if (path_is_file(moved))
            is_same_file = leads_to(arena, moved, path);
    }
    return is_same_file;
}

// The roots are what remains of the two paths without their common end.
static void find_roots(struct arena *arena, const char *old_path, const char *new_path,
                       struct build_place *place)
{
    while (path_name(new_path)[0] != '\0' && same_string(path_name(old_path), path_name(new_path))) {
        old_path = path_folder(arena, old_path);
        new_path = path_folder(arena, new_path);
    }
    place->old_root = old_path;
    place->new_root = new_path;
}

static enum match match_entry(struct arena *arena, const struct compile_commands *commands,
                              const json_t *entry, const struct compiled_file *file,
                              struct build_place *place)
{
    const char *name = path_name(field(entry, "file"));
    if (!same_string(name, path_name(file->path)) && !same_string(name, path_name(file->recorded_path)))
        return MATCH_NONE;
    place->folder = seen_from(arena, commands->folder, field(entry, "directory"));
    const char *path = seen_from(arena, place->folder, field(entry, "file"));
    if (leads_to(arena, path, file->path))
        return MATCH_IN_PLACE;
    path = path_join(arena, "", path);
    find_roots(arena, path, file->path, place);
    if (same_string(path, file->recorded_path))
        return MATCH_AS_RECORDED;
    return moved_together(arena, commands, path_join(arena, "", place->folder), path, file->path)
               ? MATCH_MOVED
               : MATCH_NONE;
}

static bool read_command(struct arena *arena, const json_t *entry, string_array *words)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    if (!is_list_of_strings(arguments))
        return split_words(arena, field(entry, "command"), words);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        array_push(words, arena_string(arena, json_string_value(json_array_get(arguments, i))));
    return true;
}

// CMake keeps a target's objects in CMakeFiles/TARGET.dir.
static bool is_for_executable(struct arena *arena, const json_t *entry, const char *executable)
{
    const char *command = field(entry, "command");
    return command && strstr(command, arena_format(arena, "CMakeFiles/%s.dir/", executable));
}

// The compiler may follow a launcher such as ccache.
static bool runs_nvcc(const string_array *words)
{
    for (size_t i = 0; i < words->count && words->items[i][0] != '-'; i++) {
        if (matches_any(path_name(words->items[i]), "nvcc nvcc[-_]*"))
            return true;
    }
    return false;
}

static void read_entry(struct arena *arena, const json_t *entry, const struct build_place *place,
                       struct build_flags *flags)
{
    string_array words = {0};
    if (!read_command(arena, entry, &words))
        flags->problem = "its command has a quote that is not closed";
    build_flags_read(arena, flags, &words, runs_nvcc(&words), place);
    array_free(&words);
}

bool compile_commands_flags(struct arena *arena, const struct compile_commands *commands,
                            const struct compiled_file *file, struct build_flags *flags)
{
    const json_t *best = NULL;
    enum match best_match = MATCH_NONE;
    struct build_place best_place = {0};
    for (size_t i = 0; i < json_array_size(commands->entries); i++) {
        const json_t *entry = json_array_get(commands->entries, i);
        struct build_place place = {0};
        enum match match = match_entry(arena, commands, entry, file, &place);
        if (match > best_match ||
            (best && match == best_match && is_for_executable(arena, entry, file->executable))) {
            best = entry;
            best_match = match;
            best_place = place;
        }
    }
    if (best)
        read_entry(arena, best, &best_place, flags);
    return best != NULL;
}
