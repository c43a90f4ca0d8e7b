#include "advisor/tree/sources.h"

#include <string.h>

#include "store/limits.h"
#include "support/path.h"

struct source *sources_open(struct sources *sources, const char *path)
{
    path = path_resolve(&sources->arena, path);
    uint32_t number = path ? map_get(&sources->numbers, hash_string(path)) : 0;
    if (!path || number != 0)
        return path ? sources->list.items[number - 1] : NULL;
    struct source *source = arena_allocate(&sources->arena, 1, sizeof *source);
    source->path = path;
    if (!file_read_up_to(path, LARGEST_SOURCE_BYTES, &source->contents)) {
        text_free(&source->contents);
        return NULL;
    }
    text_append(&source->contents, "");
    for (uint32_t offset = 0; offset < source->contents.count; offset++) {
        if (offset == 0 || source->contents.items[offset - 1] == '\n')
            array_push(&source->line_starts, offset);
    }
    source->all = sources;
    array_push(&sources->list, source);
    map_put(&sources->numbers, hash_string(path), (uint32_t)sources->list.count);
    return source;
}

static struct source *locate(struct sources *sources, const struct source_file *file,
                             const string_array *folders, const char *run_folder)
{
    struct arena *arena = &sources->arena;
    struct source *changed = NULL;
    array_each (folder, folders) {
        struct source *source =
            sources_open(sources, path_join(arena, *folder, path_relative(arena, run_folder, file->path)));
        if (source && same_string(content_hash(arena, &source->contents), file->hash))
            return source;
        changed = changed ? changed : source;
    }
    if (!changed)
        return NULL;
    changed->has_changed = true;
    changed->problem =
        arena_format(arena, "%s has changed since the recording: record the program again", changed->path);
    return changed;
}

void sources_locate(struct sources *sources, const struct recording *recording, const char *recording_path)
{
    *sources = (struct sources){0};
    struct arena *arena = &sources->arena;
    const char *run_folder = recording->runs.items[0].folder;
    string_array folders = {0};
    const char *here = path_resolve(arena, ".") ? path_resolve(arena, ".") : "/";
    array_push(&folders, here);
    for (const char *root = run_folder; root[0] == '/' && !same_string(root, "/");) {
        root = path_folder(arena, root);
        array_push(&folders, path_join(arena, here, path_relative(arena, root, run_folder)));
    }
    for (const char *above = path_resolve(arena, recording_path); above && !same_string(above, "/");) {
        above = path_folder(arena, above);
        array_push(&folders, above);
    }
    array_push(&folders, run_folder);
    sources->by_recorded_file = arena_allocate(arena, recording->files.count, sizeof(struct source *));
    for (uint32_t i = 1; i < recording->files.count; i++) {
        const struct source_file *file = &recording->files.items[i];
        struct source *source =
            file->flags & FILE_IS_USERS ? locate(sources, file, &folders, run_folder) : NULL;
        sources->by_recorded_file[i] = source;
        if (source)
            source->recorded_file = i;
        if (source && file->flags & FILE_IS_STALE)
            source->problem = arena_format(
                arena, "%s is newer than the program that was recorded: build and record it again",
                source->path);
    }
    array_free(&folders);
}

void sources_free(struct sources *sources)
{
    array_each (source, &sources->list) {
        text_free(&(*source)->contents);
        array_free(&(*source)->line_starts);
    }
    array_free(&sources->list);
    map_free(&sources->numbers);
    arena_free(&sources->arena);
}

uint32_t source_line_at(const struct source *source, uint32_t offset)
{
    size_t low = 0;
    size_t high = source->line_starts.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (source->line_starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

uint32_t source_line_start(const struct source *source, uint32_t line)
{
    return line > 0 && line <= source->line_starts.count ? source->line_starts.items[line - 1]
                                                         : (uint32_t)source->contents.count;
}

const char *source_slice(struct arena *arena, const struct source *source, uint32_t start, uint32_t end)
{
    if (start >= end || end > source->contents.count)
        return "";
    char *slice = arena_allocate(arena, end - start + 1, 1);
    for (uint32_t i = start; i < end; i++)
        slice[i - start] = (char)(source->contents.items[i] != '\0' ? source->contents.items[i] : ' ');
    return slice;
}

const char *source_line_content(struct arena *arena, const struct source *source, uint32_t line)
{
    const char *start = source->contents.items + source_line_start(source, line);
    start += strspn(start, " \t");
    return arena_substring(arena, start, strcspn(start, "\r\n"));
}
