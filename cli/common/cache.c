#include "cli/common/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/path.h"

const char *cache_folder(struct arena *arena)
{
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *caches =
        chosen && chosen[0] == '/' ? chosen : arena_format(arena, "%s/.cache", home ? home : "");
    const char *ours = arena_format(arena, "%s/cuadvise", caches);
    mkdir(caches, 0700);
    mkdir(ours, 0700);
    return ours;
}

// Each field has a NUL after it.
void cache_save_note(struct arena *arena, const char *name, const string_array *fields)
{
    const char *path = arena_format(arena, "%s/%s", cache_folder(arena), name);
    char *draft = arena_format(arena, "%s.XXXXXX", path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    bool written = true;
    array_each (field, fields)
        written = written && dprintf(file, "%s%c", *field, '\0') > 0;
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}

static bool is_private(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

string_array cache_load_note(struct arena *arena, const char *name)
{
    const char *path = arena_format(arena, "%s/%s", cache_folder(arena), name);
    string_array fields = {0};
    struct text note = {0};
    bool is_read = is_private(path) && file_read(path, &note);
    for (size_t offset = 0; is_read && offset < note.count; offset += strlen(note.items + offset) + 1)
        array_push(&fields, arena_string(arena, note.items + offset));
    text_free(&note);
    return fields;
}
