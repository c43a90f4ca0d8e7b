#include "cli/common/command_note.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/cache.h"
#include "support/path.h"

// The file is mapped, as it may be larger than the memory that is free.
static const char *note_path(struct arena *arena, const char *recording_path)
{
    int file = open(recording_path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return NULL;
    const char *hash = content_hash(arena, &(struct text){.items = bytes, .count = size});
    munmap(bytes, size);
    return arena_format(arena, "%s/command-%s", cache_folder(arena), hash);
}

// A note is the exit status, the folder and the words, each with a NUL after it.
static void write_note(const char *path, char *draft, const char *folder, char **words, int exit_status)
{
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    bool written = dprintf(file, "%d%c%s%c", exit_status, '\0', folder, '\0') > 0;
    for (; written && *words; words++)
        written = dprintf(file, "%s%c", *words, '\0') > 0;
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}

void command_note_save(const char *recording_path, char **words, int exit_status)
{
    struct arena arena = {0};
    const char *path = note_path(&arena, recording_path);
    const char *folder = path_resolve(&arena, ".");
    if (path && folder)
        write_note(path, arena_format(&arena, "%s.XXXXXX", path), folder, words, exit_status);
    arena_free(&arena);
}

static bool is_private(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

bool command_note_load(struct arena *arena, const char *recording_path, struct noted_command *command)
{
    const char *path = note_path(arena, recording_path);
    struct text note = {0};
    bool is_read = path && is_private(path) && file_read(path, &note);
    for (size_t offset = 0; is_read && offset < note.count; offset += strlen(note.items + offset) + 1) {
        const char *field = arena_string(arena, note.items + offset);
        if (offset == 0)
            command->exit_status = (int)strtol(field, NULL, 10);
        else if (!command->folder)
            command->folder = field;
        else
            array_push(&command->words, field);
    }
    text_free(&note);
    return command->words.count > 0;
}
