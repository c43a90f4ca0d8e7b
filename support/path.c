#include "support/path.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <xxhash.h>

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_substring(arena, path, (size_t)(slash - path));
}

static void append_part(struct text *joined, const char *part, size_t length)
{
    const char *last = path_name(text_string(joined));
    if (length == 0 || (length == 1 && part[0] == '.'))
        return;
    if (length == 2 && starts_with(part, "..") && last[0] != '\0' && !same_string(last, "..")) {
        joined->count = (size_t)(last - joined->items);
        joined->count -= joined->count > 1;
        joined->items[joined->count] = '\0';
        return;
    }
    if (last[0] != '\0')
        text_append(joined, "/");
    text_append_bytes(joined, part, length);
}

const char *path_join(struct arena *arena, const char *folder, const char *path)
{
    const char *whole =
        path[0] == '/' || folder[0] == '\0' ? path : arena_format(arena, "%s/%s", folder, path);
    struct text joined = {0};
    text_append(&joined, whole[0] == '/' ? "/" : "");
    while (*whole) {
        size_t length = strcspn(whole, "/");
        append_part(&joined, whole, length);
        whole += length + (whole[length] == '/');
    }
    const char *result = arena_string(arena, joined.count > 0 ? joined.items : ".");
    text_free(&joined);
    return result;
}

const char *path_resolve(struct arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *result = resolved ? arena_string(arena, resolved) : NULL;
    free(resolved);
    return result;
}

const char *path_inside(const char *folder, const char *path)
{
    size_t length = same_string(folder, "/") ? 0 : strlen(folder);
    return strncmp(folder, path, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

// How many bytes of an absolute folder's path name a folder that also holds `path`.
static size_t shared_folder_length(const char *folder, const char *path)
{
    size_t length = 0;
    for (size_t i = 0; i == 0 || (folder[i - 1] != '\0' && folder[i - 1] == path[i - 1]); i++) {
        if (path[i] == '/' && (folder[i] == '/' || folder[i] == '\0'))
            length = i;
    }
    return length;
}

const char *path_relative(struct arena *arena, const char *folder, const char *path)
{
    if (path_inside(folder, path))
        return arena_string(arena, path_inside(folder, path));
    if (folder[0] != '/' || path[0] != '/')
        return path;
    size_t shared = shared_folder_length(folder, path);
    struct text way_up = {0};
    for (const char *rest = folder + shared; *rest; rest++)
        text_append(&way_up, *rest == '/' ? "../" : "");
    const char *relative = arena_format(arena, "%s%s", text_string(&way_up), path + shared + 1);
    text_free(&way_up);
    return relative;
}

const char *path_as_pattern(struct arena *arena, const char *path)
{
    struct text pattern = {0};
    for (; *path; path++)
        text_format(&pattern, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
    const char *copy = arena_string(arena, text_string(&pattern));
    text_free(&pattern);
    return copy;
}

bool path_is_file(const char *path)
{
    struct stat status;
    errno = EINVAL;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

string_array programs_on_path(struct arena *arena, const char *name)
{
    string_array programs = {0};
    const char *search_path = getenv("PATH");
    char *folders = arena_string(arena, search_path ? search_path : "/bin:/usr/bin");
    while (folders) {
        const char *folder = strsep(&folders, ":");
        const char *path = arena_format(arena, "%s/%s", folder[0] != '\0' ? folder : ".", name);
        if (path_is_file(path) && access(path, X_OK) == 0)
            array_push(&programs, path);
    }
    return programs;
}

const char *program_on_path(struct arena *arena, const char *name)
{
    string_array programs = programs_on_path(arena, name);
    const char *first = programs.count > 0 ? programs.items[0] : NULL;
    array_free(&programs);
    return first;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool read_start(const char *path, size_t bytes, struct text *contents)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char block[1 << 14];
    for (size_t length; (length = fread(block, 1, LESSER(sizeof block, bytes), file)) > 0; bytes -= length)
        text_append_bytes(contents, block, length);
    bool complete = !ferror(file);
    fclose(file);
    return complete;
}

bool file_read(const char *path, struct text *contents)
{
    return path_is_file(path) && read_start(path, SIZE_MAX, contents);
}

bool file_read_up_to(const char *path, size_t most_bytes, struct text *contents)
{
    struct stat status;
    if (!path_is_file(path) || stat(path, &status) != 0)
        return false;
    errno = EFBIG;
    return (size_t)status.st_size <= most_bytes && read_start(path, (size_t)status.st_size, contents);
}

const char *content_hash(struct arena *arena, const struct text *contents)
{
    XXH128_hash_t hash = XXH3_128bits(text_string(contents), contents->count);
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64, (uint64_t)hash.low64);
}

bool path_is_within(const char *folder, const char *path)
{
    return same_string(folder, path) || path_inside(folder, path);
}
