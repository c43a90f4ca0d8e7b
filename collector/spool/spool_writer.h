// Appends records to one thread's spool file, through a shared mapping that outlives a crash.
//
// A writer belongs to one thread and takes no lock. When it has no room it counts what it loses, leaves the
// cause in the folder, and the program goes on.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "spool_format.h"

struct spool_writer {
    unsigned char *chunk;
    size_t chunk_bytes;
    size_t used_bytes;
    size_t file_bytes;

    unsigned serial;
    bool failed;
};

// Names the folder for all writers of this process. False if the path is too long.
bool spool_set_folder(const char *folder);

// Returns zeroed room for a record, or NULL if it is lost. Commit it before reserving the next.
void *spool_reserve(struct spool_writer *writer, size_t bytes);
void spool_commit(struct spool_writer *writer, void *record, enum spool_type type, size_t bytes);

// Writes `fixed_bytes` of a record, header included, and then `text` if that is not NULL.
void spool_append(struct spool_writer *writer, enum spool_type type, const void *fixed, size_t fixed_bytes,
                  const char *text);

// For the whole process, as a thread may have had no room for a file of its own.
void spool_count_losses(size_t count);

void spool_close(struct spool_writer *writer);
