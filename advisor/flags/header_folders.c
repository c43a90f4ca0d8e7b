#include "advisor/flags/header_folders.h"

#include <dirent.h>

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
