// Ties the columns of schema.sql to the fields of struct recording, for saving and loading alike.
#pragma once

#include "store/recording.h"
#include "support/text.h"

enum {
    RECORDING_APPLICATION_ID = 0x43556164, // "CUad"
    RECORDING_FORMAT_VERSION = 1,
};

struct column {
    const char *name;
    size_t offset;
    size_t bytes;   // 0 for text
    uint64_t limit; // values lie below this, or it is 0
    size_t rows_of; // or, if not 0, they lie below the count of the array at this offset in the recording
};

// Tables come after those that they refer to.
struct table {
    const char *name;
    size_t array_offset;
    size_t row_bytes;
    const struct column *columns;
    size_t column_count;
};

extern const struct table tables[];
extern const size_t table_count;

// Any ARRAY in a recording, without its type. Copied in and out, as the types differ.
struct rows {
    char *items;
    size_t count;
    size_t capacity;
};

struct rows rows_at(const struct recording *recording, size_t array_offset);
void rows_set(struct recording *recording, size_t array_offset, struct rows rows);

uint64_t column_get(const struct column *column, const char *row);
void column_set(const struct column *column, char *row, uint64_t value);

// "id, first, second, …"
void table_list_columns(const struct table *table, struct text *sql);
