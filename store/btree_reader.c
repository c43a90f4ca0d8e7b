#include "store/btree_reader.h"

#include <endian.h>
#include <unistd.h>

#include "store/btree_format.h"

enum {
    DEEPEST_TREE = 8,
    // With this much after a page, a cell that starts inside it can be read before its end is checked.
    MARGIN_BYTES = 512,
};

struct reader {
    int file;
    const struct table *table;
    const uint64_t *highest;
    struct rows *rows;
    struct row_progress *progress;
    uint64_t checksum;
};

static const unsigned char *take_varint(const unsigned char *next, uint64_t *number)
{
    *number = 0;
    for (int i = 0; i < LONGEST_VARINT_BYTES; i++) {
        *number = *number << 7 | (*next & 0x7f);
        if (*next++ < 0x80)
            break;
    }
    return next;
}

// Returns where the values end, or NULL.
static const unsigned char *take_values(struct reader *reader, const unsigned char *types, char *row)
{
    const struct column *columns = reader->table->columns;
    size_t count = reader->table->column_count;
    const uint64_t *highest = reader->highest;
    uint64_t checksum = reader->checksum;
    const unsigned char *next = types + count;
    for (size_t i = 0; i < count; i++) {
        unsigned type = types[i];
        uint64_t value = type == TYPE_ONE;
        if (type != TYPE_NULL && type <= TYPE_WIDEST_INTEGER) {
            memcpy(&value, next, sizeof value);
            value = (uint64_t)((int64_t)be64toh(value) >> (64 - 8 * integer_type_bytes(type)));
            next += integer_type_bytes(type);
        } else if (type != TYPE_ZERO && type != TYPE_ONE) {
            return NULL;
        }
        if (value > highest[i])
            return NULL;
        column_set(&columns[i], row, value);
        checksum = checksum_add(checksum, value);
    }
    reader->checksum = checksum;
    return next;
}

static bool read_row(struct reader *reader, const unsigned char *cell, const unsigned char *page_end)
{
    struct rows *rows = reader->rows;
    uint64_t id;
    const unsigned char *record = take_varint(cell + 1, &id);
    if (id != rows->count || id == rows->capacity || record[0] != 2 + reader->table->column_count ||
        record[1] != TYPE_NULL)
        return false;
    const unsigned char *end =
        take_values(reader, record + 2, rows->items + rows->count++ * reader->table->row_bytes);
    count_row(reader->progress);
    return end == record + cell[0] && end <= page_end;
}

// Every page has to bring new rows, so a tree that leads in a circle soon fails.
static bool read_page(struct reader *reader, uint32_t number, int depth)
{
    unsigned char page[PAGE_BYTES + MARGIN_BYTES] = {0};
    if (depth > DEEPEST_TREE ||
        pread(reader->file, page, PAGE_BYTES, ((off_t)number - 1) * PAGE_BYTES) != PAGE_BYTES)
        return false;
    bool is_leaf = page[0] == LEAF_PAGE;
    size_t header_bytes = is_leaf ? LEAF_HEADER_BYTES : INTERIOR_HEADER_BYTES;
    size_t cell_count = read_big_endian(page + CELL_COUNT_OFFSET, 2);
    bool is_read = (is_leaf || page[0] == INTERIOR_PAGE) && cell_count > 0 &&
                   header_bytes + 2 * cell_count <= PAGE_BYTES;
    for (size_t i = 0; is_read && i < cell_count; i++) {
        size_t offset = read_big_endian(page + header_bytes + 2 * i, 2);
        if (offset >= PAGE_BYTES)
            return false;
        is_read = is_leaf ? read_row(reader, page + offset, page + PAGE_BYTES)
                          : read_page(reader, read_big_endian(page + offset, 4), depth + 1);
    }
    return is_read && (is_leaf || read_page(reader, read_big_endian(page + LAST_CHILD_OFFSET, 4), depth + 1));
}

bool btree_read(int file, uint32_t root_page, const struct table *table, const uint64_t *highest,
                uint64_t checksum, struct rows *rows, struct row_progress *progress)
{
    struct reader reader = {file, table, highest, rows, progress, .checksum = rows->capacity};
    return read_page(&reader, root_page, 1) && rows->count == rows->capacity && reader.checksum == checksum;
}
