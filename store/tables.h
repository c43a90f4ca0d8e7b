// Ties the columns of schema.sql to the fields of struct recording, for saving and loading alike.
#pragma once

#include <string.h>

#include "store/recording.h"
#include "support/progress.h"
#include "support/text.h"

enum {
    RECORDING_APPLICATION_ID = 0x43556164, // "CUad"
    FIRST_FORMAT_VERSION = 1,              // every release reads all formats from this one to its own
    RECORDING_FORMAT_VERSION = 3,
};

struct sqlite3;

struct column {
    const char *name;
    size_t offset;
    size_t bytes;   // 0 for text
    uint64_t limit; // values, or the lengths of texts, lie below this, or it is 0
    size_t rows_of; // or, if not 0, they lie below the count of the array at this offset in the recording
};

// Tables come after those that they refer to.
struct table {
    const char *name;
    size_t array_offset;
    size_t row_bytes;
    const struct column *columns;
    size_t column_count;
    size_t most_rows;
    uint32_t first_version; // a file of an earlier format lacks it, and it is loaded as empty
};

extern const struct table tables[];
extern const size_t table_count;

// Any ARRAY in a recording, without its type. Copied in and out, as the types differ.
struct rows {
    char *items;
    size_t count;
    size_t capacity;
};

static inline struct rows rows_at(const struct recording *recording, size_t array_offset)
{
    struct rows rows;
    memcpy(&rows, (const char *)recording + array_offset, sizeof rows);
    return rows;
}

void rows_set(struct recording *recording, size_t array_offset, struct rows rows);

struct row_progress {
    const char *activity;
    uint64_t done;
    uint64_t total;
};

static inline void count_row(struct row_progress *progress)
{
    progress_step(progress->activity, progress->done++, progress->total);
}

// Whether btree_read and btree_write can take it.
bool table_is_all_integers(const struct table *table);

// The page at which it starts in the database, or 0.
uint32_t table_root_page(const struct table *table, struct sqlite3 *database);

// Of all values in order, whatever their place in a file or their width in memory.
uint64_t table_checksum(const struct table *table, struct rows rows);

// A table's checksum starts as its number of rows. Each step can be undone, so a change to one value always
// changes the result.
static inline uint64_t checksum_add(uint64_t checksum, uint64_t value)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t product = (checksum ^ value) * golden_ratio;
    return product ^ product >> 32;
}

static inline const char *column_text(const struct column *column, const char *row)
{
    return *(const char *const *)(row + column->offset);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a narrow field is copied as a wide value's first bytes");

// A copy of a constant size is one instruction, and any other is a call.
static inline uint64_t column_get(const struct column *column, const char *row)
{
    uint64_t wide;
    uint32_t middle;
    uint16_t narrow;
    switch (column->bytes) {
    case 1:
        return (unsigned char)row[column->offset];
    case sizeof narrow:
        memcpy(&narrow, row + column->offset, sizeof narrow);
        return narrow;
    case sizeof middle:
        memcpy(&middle, row + column->offset, sizeof middle);
        return middle;
    default:
        memcpy(&wide, row + column->offset, sizeof wide);
        return wide;
    }
}

static inline void column_set(const struct column *column, char *row, uint64_t value)
{
    if (column->bytes == 1)
        row[column->offset] = (char)value;
    else if (column->bytes == sizeof(uint16_t))
        memcpy(row + column->offset, &value, sizeof(uint16_t));
    else if (column->bytes == sizeof(uint32_t))
        memcpy(row + column->offset, &value, sizeof(uint32_t));
    else
        memcpy(row + column->offset, &value, sizeof value);
}

// "id, first, second, …"
void table_list_columns(const struct table *table, struct text *sql);
