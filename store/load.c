#include <fcntl.h>
#include <unistd.h>

#include "store/btree_format.h"
#include "store/btree_reader.h"
#include "store/database.h"
#include "store/opening.h"
#include "store/tables.h"
#include "support/prefault.h"
#include "support/side_task.h"

// What row_count says of a table.
struct summary {
    uint64_t count;
    uint64_t checksum;
};

struct table_loading {
    const struct table *table; // NULL if the file's format lacks it
    struct summary summary;
    struct rows rows;
    uint64_t highest[MOST_COLUMNS];
    // For reading its pages.
    int descriptor;
    uint32_t root_page;
    struct row_progress progress;
    struct side_task task;
    bool is_read;
};

struct loading {
    struct recording_file file;
    int descriptor; // of the same one, or -1
    struct recording *recording;
    struct error damage;
    uint64_t text_bytes;
    struct table_loading *current;
};

// NULL after a failure.
__attribute__((format(printf, 2, 3))) static sqlite3_stmt *prepare(struct loading *loading,
                                                                   const char *format, ...)
{
    struct text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    sqlite3_stmt *query = NULL;
    if (sqlite3_prepare_v2(loading->file.database, sql.items, -1, &query, NULL) != SQLITE_OK)
        error_set(&loading->damage, "%s", sqlite3_errmsg(loading->file.database));
    text_free(&sql);
    return query;
}

static bool is_read_by_us(const struct table *table, const char *name)
{
    bool is_ours = !table || sqlite3_stricmp(name, "id") == 0;
    for (size_t i = 0; !is_ours && i < table->column_count; i++)
        is_ours = sqlite3_stricmp(name, table->columns[i].name) == 0;
    return is_ours;
}

// A computed column could take any time. Without `table`, none at all is allowed.
static bool check_stored(struct loading *loading, const char *name, const struct table *table)
{
    const int name_position = 1;
    const int hidden_position = 6;
    sqlite3_stmt *query = prepare(loading, "PRAGMA table_xinfo(%s)", name);
    bool is_stored = query != NULL;
    while (is_stored && sqlite3_step(query) == SQLITE_ROW) {
        if (sqlite3_column_int(query, hidden_position) != 0 &&
            is_read_by_us(table, (const char *)sqlite3_column_text(query, name_position)))
            is_stored = fail(&loading->damage, "table %s has a computed column", name);
    }
    sqlite3_finalize(query);
    return is_stored;
}

static bool is_in_format(const struct loading *loading, const struct table *table)
{
    return table->first_version <= loading->file.format_version;
}

static bool read_summary(struct loading *loading, const struct table *table, struct summary *summary)
{
    const uint64_t least_row_bytes = 4;
    sqlite3_stmt *query =
        prepare(loading, "SELECT count, checksum FROM row_count WHERE name = '%s'", table->name);
    if (!query)
        return false;
    bool found = sqlite3_step(query) == SQLITE_ROW;
    *summary =
        (struct summary){(uint64_t)sqlite3_column_int64(query, 0), (uint64_t)sqlite3_column_int64(query, 1)};
    sqlite3_finalize(query);
    if (!is_in_format(loading, table))
        return !found || fail(&loading->damage, "table %s is newer than the file's format", table->name);
    if (!found)
        return fail(&loading->damage, "row_count does not list table %s", table->name);
    if (summary->count > table->most_rows)
        return fail(&loading->damage, "table %s has more than %zu rows", table->name, table->most_rows);
    return summary->count <= loading->file.bytes / least_row_bytes ||
           fail(&loading->damage, "the file has no room for the rows of table %s", table->name);
}

// False if the column can have no value at all.
static bool find_highest(const struct recording *recording, const struct column *column, uint64_t *highest)
{
    uint64_t limit = column->rows_of ? rows_at(recording, column->rows_of).count : column->limit;
    uint64_t widest = column->bytes == 0 ? UINT64_MAX : UINT64_MAX >> (64 - 8 * column->bytes);
    *highest = LESSER(limit - 1, widest);
    return limit > 0 || !column->rows_of;
}

// A default value could make far more text than the file holds. In UTF-16 it may grow by half.
static bool read_text(struct loading *loading, sqlite3_stmt *query, size_t index, char *row)
{
    const char *text = (const char *)sqlite3_column_text(query, (int)index + 1);
    uint64_t bytes = (uint64_t)sqlite3_column_bytes(query, (int)index + 1);
    loading->text_bytes += bytes;
    if (!text || bytes > loading->current->highest[index] || loading->text_bytes > 2 * loading->file.bytes)
        return false;
    *(const char **)(row + loading->current->table->columns[index].offset) =
        arena_string(&loading->recording->arena, text);
    return true;
}

static bool read_column(struct loading *loading, sqlite3_stmt *query, size_t index, char *row)
{
    const struct column *column = &loading->current->table->columns[index];
    if (sqlite3_column_type(query, (int)index + 1) != (column->bytes == 0 ? SQLITE_TEXT : SQLITE_INTEGER))
        return false;
    if (column->bytes == 0)
        return read_text(loading, query, index, row);
    uint64_t value = (uint64_t)sqlite3_column_int64(query, (int)index + 1);
    column_set(column, row, value);
    return value <= loading->current->highest[index];
}

static bool read_row(struct loading *loading, sqlite3_stmt *query)
{
    const struct table *table = loading->current->table;
    struct rows *rows = &loading->current->rows;
    if ((size_t)sqlite3_column_int64(query, 0) != rows->count)
        return fail(&loading->damage, "row %zu of table %s is missing", rows->count, table->name);
    if (rows->count == loading->current->summary.count)
        return fail(&loading->damage, "table %s has more rows than it was written with", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!read_column(loading, query, i, rows->items + rows->count * table->row_bytes))
            return fail(&loading->damage, "row %zu of table %s has a %s that is wrong, or past its limit",
                        rows->count, table->name, table->columns[i].name);
    }
    rows->count++;
    count_row(&loading->current->progress);
    return true;
}

// Without an index the rows come in the order of their IDs. Sorting them could make SQLite write a file.
static bool read_through_sql(struct loading *loading)
{
    struct text columns = {0};
    table_list_columns(loading->current->table, &columns);
    sqlite3_stmt *query =
        prepare(loading, "SELECT %s FROM %s NOT INDEXED", columns.items, loading->current->table->name);
    text_free(&columns);
    int status = SQLITE_DONE;
    bool is_read = query != NULL;
    loading->current->rows.count = 0;
    while (is_read && (status = sqlite3_step(query)) == SQLITE_ROW)
        is_read = read_row(loading, query);
    if (is_read && status != SQLITE_DONE)
        is_read = fail(&loading->damage, "%s", sqlite3_errmsg(loading->file.database));
    sqlite3_finalize(query);
    return is_read;
}

static bool check_summary(struct loading *loading)
{
    const struct table *table = loading->current->table;
    if (loading->current->rows.count != loading->current->summary.count)
        return fail(&loading->damage, "table %s has fewer rows than it was written with", table->name);
    return table_checksum(table, loading->current->rows) == loading->current->summary.checksum ||
           fail(&loading->damage, "the values in table %s do not match their checksum", table->name);
}

static void read_pages(void *argument)
{
    struct table_loading *part = argument;
    struct rows rows = part->rows; // both change with each row, so no other core may share their cache line
    struct row_progress progress = part->progress;
    struct prefault prefault;
    prefault_start(&prefault, part->rows.items, part->rows.capacity, part->table->row_bytes);
    part->is_read = btree_read(part->descriptor, part->root_page, part->table, part->highest,
                               part->summary.checksum, &rows, &progress);
    prefault_finish(&prefault);
}

// The recording gets the count that the rows have to come to, which bounds the tables that refer to them.
static bool prepare_table(struct loading *loading, const struct table *table, struct table_loading *part)
{
    if (!read_summary(loading, table, &part->summary))
        return false;
    if (!is_in_format(loading, table))
        return true;
    if (!check_stored(loading, table->name, table))
        return false;
    size_t count = part->summary.count;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!find_highest(loading->recording, &table->columns[i], &part->highest[i]) && count > 0)
            return fail(&loading->damage, "the %s in table %s refers to an empty table",
                        table->columns[i].name, table->name);
    }
    part->table = table;
    part->rows = (struct rows){allocate(count, table->row_bytes), 0, count};
    part->descriptor = loading->descriptor;
    part->root_page = table_is_all_integers(table) ? table_root_page(table, loading->file.database) : 0;
    part->progress = (struct row_progress){"reading the recording", .total = count};
    rows_set(loading->recording, table->array_offset, (struct rows){part->rows.items, count, count});
    return true;
}

// Side by side. The calls take longest, and are read here, where progress is shown.
static void read_all_pages(struct table_loading *parts)
{
    struct table_loading *calls = NULL;
    for (struct table_loading *part = parts; part < parts + table_count; part++) {
        if (part->root_page != 0 && part->table->array_offset == offsetof(struct recording, events))
            calls = part;
        else if (part->root_page != 0)
            side_task_start(&part->task, read_pages, part, part->summary.count);
    }
    if (calls)
        read_pages(calls);
    for (size_t i = 0; i < table_count; i++)
        side_task_finish(&parts[i].task);
}

static bool load_tables(struct loading *loading)
{
    struct table_loading *parts = allocate(table_count, sizeof *parts);
    bool loaded = check_stored(loading, "row_count", NULL);
    for (size_t i = 0; loaded && i < table_count; i++)
        loaded = prepare_table(loading, &tables[i], &parts[i]);
    if (loaded)
        read_all_pages(parts);
    for (size_t i = 0; loaded && i < table_count; i++) {
        loading->current = &parts[i];
        if (parts[i].table && !parts[i].is_read)
            loaded = read_through_sql(loading) && check_summary(loading);
    }
    free(parts);
    return loaded && recording_index(loading->recording, &loading->damage);
}

// SQLite's messages quote the file, which must not get to steer the terminal.
static void make_printable(char *message)
{
    for (; *message; message++)
        *message = *message >= ' ' && *message <= '~' ? *message : '?';
}

bool recording_load(struct recording *recording, const char *path, struct error *error)
{
    struct loading loading = {.recording = recording};
    *recording = (struct recording){0};
    bool loaded = open_recording_file(path, &loading.file, error);
    loading.descriptor = loaded ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    progress_begin();
    if (loaded && !load_tables(&loading)) {
        make_printable(loading.damage.message);
        loaded = fail(error, DAMAGED("%.200s"), path, loading.damage.message);
    }
    progress_end();
    sqlite3_close(loading.file.database);
    if (loading.descriptor >= 0)
        close(loading.descriptor);
    return loaded;
}
