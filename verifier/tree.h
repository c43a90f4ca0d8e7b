// Walks, copies and removes trees of files. Symbolic links are never followed.
#pragma once

#include <fts.h>
#include <stdint.h>
#include <sys/stat.h>

#include "support/arena.h"
#include "support/error.h"

enum visit_result {
    VISIT_GO_ON,
    VISIT_SKIP, // a folder's contents
    VISIT_FAILED,
};

// `name` is the entry's path within the tree. The arena lasts for this one visit.
struct visit {
    const FTSENT *entry;
    const char *name;
    struct arena arena;
    struct error *error;
};

// Visits all that is in `root`, each folder before its contents.
bool tree_walk(const char *root, enum visit_result (*visitor)(struct visit *visit, void *context),
               void *context, struct error *error);

// Copies a folder without its contents, a link as it is, or a file with its time. Anything else is left out.
bool tree_copy_entry(const char *path, const struct stat *status, const char *copy, struct error *error);

bool tree_copy(const char *root, const char *copy_root, struct error *error);
void tree_remove(const char *root);

// About the room that a copy of a file or a folder takes. It stops counting above `limit`.
uint64_t tree_bytes(const char *root, uint64_t limit);

// NULL if it is not a link.
const char *link_target(struct arena *arena, const char *path);

// Makes a new file in the place of any that was there.
bool file_replace(const char *path, const char *bytes, size_t count, mode_t mode, struct error *error);
