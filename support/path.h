// Paths and whole files. Strings that are returned live in the arena.
#pragma once

#include <stdbool.h>

#include "support/arena.h"
#include "support/array.h"
#include "support/text.h"

const char *path_name(const char *path);
const char *path_folder(struct arena *arena, const char *path);

// `path` as seen from `folder`, without "." and ".." parts. It looks at no file.
const char *path_join(struct arena *arena, const char *folder, const char *path);

// The absolute path without symbolic links, or NULL if there is no such file.
const char *path_resolve(struct arena *arena, const char *path);

// The rest of `path` after `folder`, or NULL if it is not inside. Both are absolute.
const char *path_inside(const char *folder, const char *path);

// Whether `path` is the folder, or inside it.
bool path_is_within(const char *folder, const char *path);

// The way from `folder` to `path`, with ".." as needed. Both are absolute.
const char *path_relative(struct arena *arena, const char *folder, const char *path);

// The pattern for glob that matches only this path.
const char *path_as_pattern(struct arena *arena, const char *path);

bool path_is_file(const char *path);
bool path_is_folder(const char *path);

// The executable files of this name in the folders of PATH, in the order in which execvp tries them.
string_array programs_on_path(struct arena *arena, const char *name);

// The first of those, or NULL.
const char *program_on_path(struct arena *arena, const char *name);

// Appends a regular file's bytes. False, with errno set, if it cannot be read.
bool file_read(const char *path, struct text *contents);

// The same for a path that comes from someone else. It fails with EFBIG for a larger file, and reads no more
// than a file's stated size, as some under /proc have no end.
bool file_read_up_to(const char *path, size_t most_bytes, struct text *contents);

// The 128-bit hash of some bytes, in hexadecimal.
const char *content_hash(struct arena *arena, const struct text *contents);
