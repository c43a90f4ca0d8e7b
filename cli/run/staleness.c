#include "cli/run/staleness.h"

#include <sys/stat.h>

#include "support/map.h"
#include "support/path.h"
#include "support/words.h"

// A launcher, a script or a link may stand for the program, so any word that the two have in common counts.
static bool names_recorded_program(struct arena *arena, const struct recording *recording, const char *word)
{
    const char *resolved = path_resolve(arena, word);
    string_array words = {0};
    split_words(arena, recording->runs.items[0].command, &words);
    bool is_named = words.count > 0 && same_string(path_name(words.items[0]), path_name(word));
    array_free(&words);
    array_each (process, &recording->processes)
        is_named |= same_string(path_name(process->executable), path_name(resolved ? resolved : word));
    return is_named;
}

static const char *changed_module(const struct recording *recording)
{
    struct map seen = {0};
    const char *changed = NULL;
    array_each (frame, &recording->frames) {
        struct stat status;
        if (changed || frame->module == 0 || frame->flags & FRAME_SCRIPT || map_get(&seen, frame->module))
            continue;
        map_put(&seen, frame->module, 1);
        const char *path = recording->names.items[frame->module];
        if (frame->flags & FRAME_REPLACED ||
            (stat(path, &status) == 0 && (uint64_t)status.st_mtime > recording->runs.items[0].unix_time))
            changed = path;
    }
    map_free(&seen);
    return changed;
}

const char *recording_why_stale(struct arena *arena, const struct recording *recording, char **command)
{
    bool is_named = command[0] == NULL;
    for (char **word = command; *word; word++)
        is_named |= names_recorded_program(arena, recording, *word);
    if (!is_named)
        return arena_format(arena, "is of another program, `%s`", recording->runs.items[0].command);
    const char *changed = changed_module(recording);
    return changed ? arena_format(arena, "is older than %s", changed) : NULL;
}
