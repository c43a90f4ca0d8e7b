// Reads a spool folder: its files, grouped by process, and their records, each checked against its size.
#pragma once

#include "spool_format.h"
#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

struct spool_file {
    const char *name;
    const struct spool_thread *thread; // a copy of its first record
    size_t bytes;
    const unsigned char *data; // NULL while it is not loaded
    size_t fetches_left;
};

// A run may have had more threads than a process can have mappings. So a file is loaded only while it is
// needed, and a record lasts only until the next one is asked for.
struct spool {
    const char *folder;
    struct error *error;
    bool has_failed;
    struct arena arena;
    // The files of one process are neighbours, and processes are in the order in which they began.
    ARRAY(struct spool_file) files;
    struct spool_file *last_used;
};

// Where a record lies.
struct spool_place {
    uint64_t offset : 40;
    uint64_t file : 24;
};

// A failure, here or later, sets `has_failed` and the error. The caller releases the spool in any case.
void spool_open(struct spool *spool, const char *folder, struct error *error);
void spool_release(struct spool *spool);

// Gives back the memory of all that was read so far. It comes from the files again.
void spool_drop_pages(const struct spool *spool);

// NULL at the end of the file, where `damaged` tells whether a record made no sense, and after a failure.
// Text in a record is known to end, and its arrays to fit.
const struct spool_header *spool_read(struct spool *spool, struct spool_place place, bool *damaged);

// To read records again in any order, announce them all, and then fetch each once: a file stays loaded from
// its first fetch to its last. NULL after a failure.
void spool_announce(struct spool *spool, struct spool_place place);
const void *spool_fetch(struct spool *spool, struct spool_place place, enum spool_type type);

static inline size_t spool_touch_count(const struct spool_event *event)
{
    return (event->header.size - sizeof *event) / sizeof event->touches[0];
}

static inline size_t spool_frame_count(const struct spool_stack *stack)
{
    return (stack->header.size - sizeof *stack) / sizeof stack->frames[0];
}

// Removes the folder with its files.
void spool_remove(const char *folder);
