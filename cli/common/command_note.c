#include "cli/common/command_note.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/cache.h"
#include "support/path.h"

// The file is mapped, as it may be larger than the memory that is free.
static const char *note_name(struct arena *arena, const char *recording_path)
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
    return arena_format(arena, "command-%s", hash);
}

enum {
    EXIT_STATUS_FIELD,
    FOLDER_FIELD,
    FIRST_WORD_FIELD,
};

void command_note_save(const char *recording_path, char **words, int exit_status)
{
    struct arena arena = {0};
    const char *name = note_name(&arena, recording_path);
    const char *folder = path_resolve(&arena, ".");
    string_array fields = {0};
    array_push(&fields, arena_format(&arena, "%d", exit_status));
    array_push(&fields, folder);
    for (; *words; words++)
        array_push(&fields, *words);
    if (name && folder)
        cache_save_note(&arena, name, &fields);
    array_free(&fields);
    arena_free(&arena);
}

bool command_note_load(struct arena *arena, const char *recording_path, struct noted_command *command)
{
    const char *name = note_name(arena, recording_path);
    string_array fields = name ? cache_load_note(arena, name) : (string_array){0};
    if (fields.count > FIRST_WORD_FIELD) {
        command->exit_status = (int)strtol(fields.items[EXIT_STATUS_FIELD], NULL, 10);
        command->folder = fields.items[FOLDER_FIELD];
    }
    for (size_t i = FIRST_WORD_FIELD; i < fields.count; i++)
        array_push(&command->words, fields.items[i]);
    array_free(&fields);
    return command->words.count > 0;
}
