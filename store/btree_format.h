// The little of SQLite's file format that it takes to read and write a table of integers. SQLite documents
// the format, and keeps it stable. Through SQL, a long run's rows take several times as long.
//
// A table is a tree of pages, which count from 1. After a page's header come the offsets of its cells, in
// order. A leaf's cell is a row, and an interior page's is a child with the last row ID in it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FILE_MAGIC "SQLite format 3"

// In the file's header, which starts with that.
enum {
    PAGE_BYTES_OFFSET = 16,
    PAGE_COUNT_OFFSET = 28,
    USER_VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
    FILE_HEADER_BYTES = 100,
};

// In a page's header, which starts with its type.
enum {
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    CELL_COUNT_OFFSET = 3,
    CONTENT_START_OFFSET = 5,
    LAST_CHILD_OFFSET = 8,
    LEAF_HEADER_BYTES = 8,
    INTERIOR_HEADER_BYTES = 12,
};

// A row lists its values' types, and then their bytes. Types 1 to 6 are signed integers.
enum {
    TYPE_NULL = 0, // stands for the ID, which is the cell's key
    TYPE_WIDEST_INTEGER = 6,
    TYPE_ZERO = 8,
    TYPE_ONE = 9,
    MOST_COLUMNS = 13, // with more, a row's length may need a second byte, which our code does not handle
    LONGEST_VARINT_BYTES = 9,
};

enum {
    PAGE_BYTES = 4096
};

static inline size_t integer_type_bytes(unsigned type)
{
    static const unsigned char bytes[TYPE_ONE + 1] = {0, 1, 2, 3, 4, 6, 8};
    return bytes[type];
}

static inline uint32_t read_big_endian(const unsigned char *bytes, size_t count)
{
    uint32_t number = 0;
    for (size_t i = 0; i < count; i++)
        number = number << 8 | bytes[i];
    return number;
}
