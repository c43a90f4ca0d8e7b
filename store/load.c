#include <fcntl.h>
#include <unistd.h>

#include "store/btree_reader.h"
#include "store/database.h"
#include "store/opening.h"
#include "store/tables.h"
#include "support/prefault.h"

// What row_count says of a table.
struct summary {
    uint64_t count;
    uint64_t checksum;
};

struct loading {
    struct recording_file file;
    int descriptor; // of the same one, or -1
    struct recording *recording;
    struct error damage;
    uint64_t text_bytes;
    struct row_progress progress;
    // Of the table that is being read.
    const struct table *table;
    struct summary summary;
    struct rows rows;
    uint64_t *highest; // for each column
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
    if (!text || bytes > loading->highest[index] || loading->text_bytes > 2 * loading->file.bytes)
        return false;
    *(const char **)(row + loading->table->columns[index].offset) =
        arena_string(&loading->recording->arena, text);
    return true;
}

static bool read_column(struct loading *loading, sqlite3_stmt *query, size_t index, char *row)
{
    const struct column *column = &loading->table->columns[index];
    if (sqlite3_column_type(query, (int)index + 1) != (column->bytes == 0 ? SQLITE_TEXT : SQLITE_INTEGER))
        return false;
    if (column->bytes == 0)
        return read_text(loading, query, index, row);
    uint64_t value = (uint64_t)sqlite3_column_int64(query, (int)index + 1);
    column_set(column, row, value);
    return value <= loading->highest[index];
}

static bool read_row(struct loading *loading, sqlite3_stmt *query)
{
    const struct table *table = loading->table;
    struct rows *rows = &loading->rows;
    if ((size_t)sqlite3_column_int64(query, 0) != rows->count)
        return fail(&loading->damage, "row %zu of table %s is missing", rows->count, table->name);
    if (rows->count == loading->summary.count)
        return fail(&loading->damage, "table %s has more rows than it was written with", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!read_column(loading, query, i, rows->items + rows->count * table->row_bytes))
            return fail(&loading->damage, "row %zu of table %s has a %s that is wrong, or past its limit",
                        rows->count, table->name, table->columns[i].name);
    }
    rows->count++;
    count_row(&loading->progress);
    return true;
}

// Without an index the rows come in the order of their IDs. Sorting them could make SQLite write a file.
static bool read_through_sql(struct loading *loading)
{
    struct text columns = {0};
    table_list_columns(loading->table, &columns);
    sqlite3_stmt *query =
        prepare(loading, "SELECT %s FROM %s NOT INDEXED", columns.items, loading->table->name);
    text_free(&columns);
    int status = SQLITE_DONE;
    bool is_read = query != NULL;
    loading->rows.count = 0;
    while (is_read && (status = sqlite3_step(query)) == SQLITE_ROW)
        is_read = read_row(loading, query);
    if (is_read && status != SQLITE_DONE)
        is_read = fail(&loading->damage, "%s", sqlite3_errmsg(loading->file.database));
    sqlite3_finalize(query);
    return is_read;
}

static bool check_summary(struct loading *loading)
{
    const struct table *table = loading->table;
    if (loading->rows.count != loading->summary.count)
        return fail(&loading->damage, "table %s has fewer rows than it was written with", table->name);
    return table_checksum(table, loading->rows) == loading->summary.checksum ||
           fail(&loading->damage, "the values in table %s do not match their checksum", table->name);
}

static bool read_pages(struct loading *loading)
{
    const struct table *table = loading->table;
    uint32_t root_page = table_root_page(table, loading->file.database);
    struct prefault prefault;
    prefault_start(&prefault, loading->rows.items, loading->rows.capacity, table->row_bytes);
    bool is_read = btree_read(loading->descriptor, root_page, table, loading->highest,
                              loading->summary.checksum, &loading->rows, &loading->progress);
    prefault_finish(&prefault);
    return is_read;
}

static bool read_rows(struct loading *loading)
{
    const struct table *table = loading->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!find_highest(loading->recording, &table->columns[i], &loading->highest[i]) &&
            loading->summary.count > 0)
            return fail(&loading->damage, "the %s in table %s refers to an empty table",
                        table->columns[i].name, table->name);
    }
    if (table_is_all_integers(table) && read_pages(loading))
        return true;
    return read_through_sql(loading) && check_summary(loading);
}

static bool load_table(struct loading *loading, const struct table *table)
{
    if (!is_in_format(loading, table))
        return true;
    if (!check_stored(loading, table->name, table) || !read_summary(loading, table, &loading->summary))
        return false;
    loading->table = table;
    loading->rows =
        (struct rows){allocate(loading->summary.count, table->row_bytes), 0, loading->summary.count};
    loading->highest = allocate(table->column_count, sizeof *loading->highest);
    bool is_read = read_rows(loading);
    rows_set(loading->recording, table->array_offset, loading->rows);
    free(loading->highest);
    return is_read;
}

static bool load_tables(struct loading *loading)
{
    bool loaded = check_stored(loading, "row_count", NULL);
    for (size_t i = 0; loaded && i < table_count; i++) {
        loaded = read_summary(loading, &tables[i], &loading->summary);
        loading->progress.total += loading->summary.count;
    }
    for (size_t i = 0; loaded && i < table_count; i++)
        loaded = load_table(loading, &tables[i]);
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
    struct loading loading = {.recording = recording, .progress.activity = "reading the recording"};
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
