#include "advisor/flags/header_folders.h"

#include <dirent.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "advisor/flags/build_flags.h"
#include "support/path.h"

enum {
    LEVELS_ABOVE = 4
};

static const char *const usual_names[] = {"include", "inc",        "common",
                                          "Common",  "common/inc", "common/include"};

struct guesses {
    struct arena *arena;
    string_array *flags;
    struct map added;
};

static bool hides_system_header(struct arena *arena, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool hides = false;
    for (const struct dirent *entry; !hides && (entry = readdir(listing));)
        hides = path_is_file(arena_format(arena, "/usr/include/%s", entry->d_name));
    closedir(listing);
    return hides;
}

// -idirafter would make them system headers, which the advisor does not read. -I comes before the system's
// folders, so one with its own "time.h" serves only for names in quotes.
static void add_folder(struct guesses *guesses, const char *folder, bool is_guess)
{
    if (map_get(&guesses->added, hash_string(folder)) || is_system_folder(guesses->arena, folder))
        return;
    map_put(&guesses->added, hash_string(folder), 1);
    array_push(guesses->flags, is_guess && hides_system_header(guesses->arena, folder) ? "-iquote" : "-I");
    array_push(guesses->flags, folder);
}

static void add_usual_folders(struct guesses *guesses, const char *folder)
{
    struct arena *arena = guesses->arena;
    for (int level = 0; level <= LEVELS_ABOVE && !same_string(folder, "/"); level++) {
        for (size_t i = 0; i < COUNT_OF(usual_names); i++) {
            const char *usual = path_join(arena, folder, usual_names[i]);
            if (path_is_folder(usual))
                add_folder(guesses, usual, true);
        }
        if (path_is_folder(path_join(arena, folder, ".git")))
            return;
        folder = path_folder(arena, folder);
    }
}

void add_likely_header_folders(struct arena *arena, const struct sources *sources, string_array *flags)
{
    struct guesses guesses = {arena, flags};
    array_each (source, &sources->list) {
        if ((*source)->recorded_file != 0)
            add_folder(&guesses, path_folder(arena, (*source)->path), false);
    }
    array_each (source, &sources->list) {
        if ((*source)->recorded_file != 0)
            add_usual_folders(&guesses, path_folder(arena, (*source)->path));
    }
    map_free(&guesses.added);
}

// Counts the folders that have the header, at a depth given as "", "/*" and so on.
static size_t find_beneath(struct arena *arena, const char *root, const char *depth, const char *header,
                           const char **folder)
{
    const char *pattern =
        arena_format(arena, "%s%s/%s", path_as_pattern(arena, root), depth, path_as_pattern(arena, header));
    glob_t found = {0};
    size_t count = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (count > 0)
        *folder = arena_substring(arena, found.gl_pathv[0], strlen(found.gl_pathv[0]) - strlen(header) - 1);
    globfree(&found);
    return count;
}

// The folder that holds all recorded sources, or else the repository around that.
static const char *project_of(struct arena *arena, const struct source *unit)
{
    const char *root = path_folder(arena, unit->path);
    array_each (source, &unit->all->list) {
        while ((*source)->recorded_file != 0 && !same_string(root, "/") &&
               !path_is_within(root, (*source)->path))
            root = path_folder(arena, root);
    }
    const char *above = root;
    for (int level = 0; level <= LEVELS_ABOVE; level++, above = path_folder(arena, above)) {
        if (access(path_join(arena, above, ".git"), F_OK) == 0)
            return above;
    }
    return root;
}

const char *find_folder_of_header(struct arena *arena, const struct source *unit, const char *header)
{
    static const char *const depths[] = {"", "/*", "/*/*", "/*/*/*"};
    const char *project = project_of(arena, unit);
    const char *folder = NULL;
    size_t count = 0;
    for (const char *root = path_folder(arena, unit->path);
         count == 0 && !same_string(root, "/") && path_is_within(project, root);
         root = path_folder(arena, root)) {
        for (size_t i = 0; i < COUNT_OF(depths); i++)
            count += find_beneath(arena, root, depths[i], header, &folder);
    }
    return count == 1 ? folder : NULL;
}
