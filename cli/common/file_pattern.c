#include "cli/common/file_pattern.h"

#include <string.h>

#include "analyzer/findings/selection.h"
#include "analyzer/model/places.h"
#include "cli/common/cli.h"
#include "support/path.h"

#define WILDCARDS "*?[\\"

// "../src/*/*.cu" has the path "../src" and the rest "*/*.cu".
struct written_path {
    const char *path;
    const char *rest;
};

static struct written_path split_at_wildcard(struct arena *arena, const char *written)
{
    size_t length = strcspn(written, WILDCARDS);
    if (written[length] == '\0' || path_resolve(arena, written))
        return (struct written_path){written, ""};
    while (length > 0 && written[length - 1] != '/')
        length--;
    return (struct written_path){length > 0 ? arena_substring(arena, written, length) : ".",
                                 written + length};
}

// NULL unless it matches.
static const char *pattern_of(struct arena *arena, const struct recording *recording, const char *path,
                              const char *rest)
{
    struct text escaped = {0};
    for (const char *next = path; *next; next++)
        text_format(&escaped, "%s%c", strchr(WILDCARDS, *next) ? "\\" : "", *next);
    const char *pattern = path_join(arena, text_string(&escaped), rest);
    text_free(&escaped);
    return recording_has_file(recording, pattern) ? pattern : NULL;
}

// What this folder was called in the recording, if it holds a recorded source. The longest end of a recorded
// path that leads to a file from here tells.
static const char *recorded_name_of(struct arena *arena, const struct recording *recording,
                                    const char *folder)
{
    const char *name = NULL;
    size_t longest = 0;
    array_each (file, &recording->files) {
        if (!(file->flags & FILE_IS_USERS))
            continue;
        for (const char *end = strchr(file->path, '/'); end && strlen(end) > longest;
             end = strchr(end + 1, '/')) {
            if (!path_is_file(path_join(arena, folder, end + 1)))
                continue;
            name = arena_substring(arena, file->path, (size_t)(end + 1 - file->path));
            longest = strlen(end);
        }
    }
    return name;
}

// The same for any absolute path, by the nearest folder around it that holds a source.
static const char *path_before_move(struct arena *arena, const struct recording *recording, const char *path)
{
    for (const char *folder = path; !same_string(folder, "/"); folder = path_folder(arena, folder)) {
        const char *name = recorded_name_of(arena, recording, folder);
        if (name)
            return path_join(arena, name, same_string(folder, path) ? "." : path_inside(folder, path));
    }
    return NULL;
}

static const char *absolute_path(struct arena *arena, const char *path)
{
    const char *resolved = path_resolve(arena, path);
    const char *current = path_resolve(arena, ".");
    return resolved ? resolved : path_join(arena, current ? current : "/", path);
}

static const char *find_as_path(struct arena *arena, const struct recording *recording, const char *written)
{
    struct written_path parts = split_at_wildcard(arena, written);
    const char *here = absolute_path(arena, parts.path);
    const char *pattern = pattern_of(arena, recording, here, parts.rest);
    if (pattern)
        return pattern;
    const char *recorded = path_before_move(arena, recording, here);
    if (!recorded)
        recorded = path_join(arena, recording->runs.items[0].folder, parts.path);
    return pattern_of(arena, recording, recorded, parts.rest);
}

static void complain_about(const struct recording *recording, const char *written)
{
    for (uint32_t file = 1; file < recording->files.count; file++) {
        if (!(recording->files.items[file].flags & FILE_IS_USERS))
            continue;
        complain(
            "none of the recorded source files matches '%s': one is %s, and `cuadvise profile --by-line` "
            "shows more",
            written, shown_path(recording, file));
        return;
    }
    complain(
        "none of the recorded source files matches '%s', as there are none: build the program with -g, and "
        "record again",
        written);
}

const char *file_pattern_find(struct arena *arena, const struct recording *recording, const char *written)
{
    bool has_name = written[strspn(written, "./")] != '\0';
    if (has_name && recording_has_file(recording, written))
        return written;
    const char *pattern = find_as_path(arena, recording, written);
    if (!pattern)
        complain_about(recording, written);
    return pattern;
}
