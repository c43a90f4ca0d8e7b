#include "store/btree_writer.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "store/btree_format.h"
#include "support/side_task.h"

enum {
    LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1, // SQLite locks files at this place, and never uses it
    LONGEST_CELL_BYTES = 3 + LONGEST_VARINT_BYTES + MOST_COLUMNS * (1 + sizeof(uint64_t)),
    MOST_CHILDREN =
        (PAGE_BYTES - INTERIOR_HEADER_BYTES) / (2 + 4 + 5), // an ID of 32 bits takes up to 5 bytes
    PAGES_IN_A_WRITE = 1024,
};

struct child {
    uint32_t page;
    uint32_t last_id;
};

typedef ARRAY(struct child) child_list;

struct page {
    unsigned char bytes[PAGE_BYTES];
    size_t offsets_end;
    size_t content_start;
    size_t cell_count;
};

// Pages that go to the file while the next ones are made.
struct batch {
    int file;
    struct text pages;
    off_t start;
    int cause; // of a failure, or 0
};

struct writer {
    int file;
    uint32_t root_page;
    uint32_t page_count; // with those that are not yet written
    struct text unwritten;
    struct page page;
    child_list level; // the pages so far of the level that is being made
    uint64_t checksum;
    struct batch batch;
    struct side_task task; // that writes it
    int cause;             // of the first failure, or 0
};

static void put_big_endian(unsigned char *bytes, size_t count, uint64_t number)
{
    for (; count > 0; number >>= 8)
        bytes[--count] = (unsigned char)number;
}

// Returns its length.
static size_t put_varint(unsigned char *bytes, uint32_t number)
{
    size_t length = 1;
    while ((uint64_t)number >> 7 * length != 0)
        length++;
    for (size_t i = 0; i < length; i++)
        bytes[i] = (number >> 7 * (length - 1 - i) & 0x7f) | (i + 1 < length ? 0x80 : 0);
    return length;
}

static unsigned type_of(uint64_t value)
{
    static const unsigned char by_bytes[] = {1, 2, 3, 4, 5, 5, 6, 6, 6};
    return value <= 1 ? TYPE_ZERO + (unsigned)value : by_bytes[(64 - __builtin_clzll(value)) / 8];
}

// Returns its length. The row's own length, and that of its types, each fit one byte.
static size_t make_row_cell(unsigned char *cell, const struct table *table, const char *row, uint32_t id,
                            uint64_t *checksum)
{
    const struct column *columns = table->columns;
    uint64_t sum = *checksum;
    unsigned char *record = cell + 1 + put_varint(cell + 1, id);
    unsigned char *next = record + 2 + table->column_count;
    record[0] = (unsigned char)(next - record);
    record[1] = TYPE_NULL;
    for (size_t i = 0, count = table->column_count; i < count; i++) {
        uint64_t value = column_get(&columns[i], row);
        unsigned type = type_of(value);
        size_t bytes = integer_type_bytes(type);
        uint64_t at_front = htobe64(value << (64 - 8 * bytes) % 64);
        record[2 + i] = (unsigned char)type;
        memcpy(next, &at_front, sizeof at_front);
        next += bytes;
        sum = checksum_add(sum, value);
    }
    *checksum = sum;
    cell[0] = (unsigned char)(next - record);
    return (size_t)(next - cell);
}

// Returns the cause of a failure, or 0.
static int write_whole(int file, const void *bytes, size_t count, off_t offset)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = pwrite(file, (const char *)bytes + done, count - done, offset + (off_t)done);
        if (written <= 0)
            return written < 0 ? errno : EIO;
        done += (size_t)written;
    }
    return 0;
}

static void write_at(struct writer *writer, const void *bytes, size_t count, off_t offset)
{
    if (writer->cause == 0)
        writer->cause = write_whole(writer->file, bytes, count, offset);
}

static void write_batch(void *argument)
{
    struct batch *batch = argument;
    batch->cause = write_whole(batch->file, batch->pages.items, batch->pages.count, batch->start);
    // Lets the disk begin now, so that the sync at the end has little left to wait for.
    sync_file_range(batch->file, batch->start, (off_t)batch->pages.count, SYNC_FILE_RANGE_WRITE);
}

static void finish_batch(struct writer *writer)
{
    side_task_finish(&writer->task);
    if (writer->cause == 0)
        writer->cause = writer->batch.cause;
}

static void flush(struct writer *writer)
{
    finish_batch(writer);
    struct text written = writer->batch.pages;
    off_t start = (off_t)writer->page_count * PAGE_BYTES - (off_t)writer->unwritten.count;
    writer->batch = (struct batch){writer->file, writer->unwritten, start};
    writer->unwritten = written;
    writer->unwritten.count = 0;
    if (writer->cause == 0)
        side_task_start(&writer->task, write_batch, &writer->batch, writer->batch.pages.count);
}

static void start_page(struct page *page, unsigned char type)
{
    *page = (struct page){{type}, type == LEAF_PAGE ? LEAF_HEADER_BYTES : INTERIOR_HEADER_BYTES, PAGE_BYTES};
}

static bool has_room(const struct page *page, size_t cell_bytes)
{
    return page->offsets_end + 2 + cell_bytes <= page->content_start;
}

static void add_cell(struct page *page, const unsigned char *cell, size_t bytes)
{
    page->content_start -= bytes;
    memcpy(page->bytes + page->content_start, cell, bytes);
    put_big_endian(page->bytes + page->offsets_end, 2, page->content_start);
    page->offsets_end += 2;
    page->cell_count++;
}

// The only page of a level is the root, which has its place already.
static void finish_page(struct writer *writer, uint32_t last_id, bool ends_level)
{
    struct page *page = &writer->page;
    put_big_endian(page->bytes + CELL_COUNT_OFFSET, 2, page->cell_count);
    put_big_endian(page->bytes + CONTENT_START_OFFSET, 2, page->content_start);
    if (ends_level && writer->level.count == 0) {
        write_at(writer, page->bytes, PAGE_BYTES, (off_t)(writer->root_page - 1) * PAGE_BYTES);
        return;
    }
    if (writer->unwritten.count == (size_t)PAGES_IN_A_WRITE * PAGE_BYTES ||
        writer->page_count + 1 == LOCK_PAGE)
        flush(writer);
    writer->page_count += writer->page_count + 1 == LOCK_PAGE ? 2 : 1;
    text_append_bytes(&writer->unwritten, (const char *)page->bytes, PAGE_BYTES);
    array_push(&writer->level, (struct child){writer->page_count, last_id});
}

static void write_leaves(struct writer *writer, const struct table *table, struct rows rows,
                         struct row_progress *progress)
{
    start_page(&writer->page, LEAF_PAGE);
    for (uint32_t id = 0; id < rows.count && writer->cause == 0; id++) {
        unsigned char cell[LONGEST_CELL_BYTES];
        size_t bytes = make_row_cell(cell, table, rows.items + id * table->row_bytes, id, &writer->checksum);
        if (!has_room(&writer->page, bytes)) {
            finish_page(writer, id - 1, false);
            start_page(&writer->page, LEAF_PAGE);
        }
        add_cell(&writer->page, cell, bytes);
        count_row(progress);
    }
    finish_page(writer, (uint32_t)rows.count - 1, true);
}

// The children are shared out evenly, as no page may be left with just one.
static void write_next_level(struct writer *writer)
{
    child_list children = writer->level;
    size_t page_count = (children.count + MOST_CHILDREN - 1) / MOST_CHILDREN;
    const struct child *child = children.items;
    writer->level = (child_list){0};
    for (size_t number = 1; number <= page_count; number++, child++) {
        start_page(&writer->page, INTERIOR_PAGE);
        for (; child + 1 < children.items + children.count * number / page_count; child++) {
            unsigned char cell[4 + LONGEST_VARINT_BYTES];
            put_big_endian(cell, 4, child->page);
            add_cell(&writer->page, cell, 4 + put_varint(cell + 4, child->last_id));
        }
        put_big_endian(writer->page.bytes + LAST_CHILD_OFFSET, 4, child->page);
        finish_page(writer, child->last_id, number == page_count);
    }
    array_free(&children);
}

bool btree_write(int file, uint32_t root_page, const struct table *table, struct rows rows,
                 uint64_t *checksum, struct row_progress *progress)
{
    unsigned char page_count[4];
    if (pread(file, page_count, sizeof page_count, PAGE_COUNT_OFFSET) != sizeof page_count)
        return false;
    struct writer writer = {file, root_page, read_big_endian(page_count, sizeof page_count),
                            .checksum = rows.count};
    write_leaves(&writer, table, rows, progress);
    while (writer.level.count > 0)
        write_next_level(&writer);
    flush(&writer);
    finish_batch(&writer);
    put_big_endian(page_count, sizeof page_count, writer.page_count);
    write_at(&writer, page_count, sizeof page_count, PAGE_COUNT_OFFSET);
    text_free(&writer.unwritten);
    text_free(&writer.batch.pages);
    *checksum = writer.checksum;
    errno = writer.cause;
    return writer.cause == 0;
}
