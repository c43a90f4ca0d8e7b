#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "store/database.h"
#include "store/tables.h"

enum {
    MAX_TEXT_BYTES = 1 << 20
};

// A recording may come from anyone. Its tables must be tables: a view could compute for ever.
static void distrust(sqlite3 *database)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, MAX_TEXT_BYTES);
}

static bool query_number(sqlite3 *database, const char *sql, int64_t *number)
{
    sqlite3_stmt *query = NULL;
    bool found =
        sqlite3_prepare_v2(database, sql, -1, &query, NULL) == SQLITE_OK && sqlite3_step(query) == SQLITE_ROW;
    *number = found ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return found;
}

static bool fits(const struct recording *recording, const struct column *column, uint64_t value)
{
    if (column->bytes < sizeof value && value >> 8 * column->bytes != 0)
        return false;
    if (column->rows_of)
        return value < rows_at(recording, column->rows_of).count;
    return column->limit == 0 || value < column->limit;
}

static bool read_column(struct recording *recording, sqlite3_stmt *query, int position,
                        const struct column *column, char *row)
{
    if (sqlite3_column_type(query, position) != (column->bytes == 0 ? SQLITE_TEXT : SQLITE_INTEGER))
        return false;
    if (column->bytes == 0) {
        *(const char **)(row + column->offset) =
            arena_string(&recording->arena, (const char *)sqlite3_column_text(query, position));
        return true;
    }
    uint64_t value = (uint64_t)sqlite3_column_int64(query, position);
    column_set(column, row, value);
    return fits(recording, column, value);
}

static bool read_row(struct recording *recording, sqlite3_stmt *query, const struct table *table,
                     struct rows *rows, struct error *error)
{
    if ((size_t)sqlite3_column_int64(query, 0) != rows->count || rows->count == NO_EVENT - 1)
        return fail(error, "row %zu of table %s is missing", rows->count, table->name);
    rows->items = array_grow(rows->items, &rows->capacity, rows->count + 1, table->row_bytes);
    char *row = memset(rows->items + rows->count * table->row_bytes, 0, table->row_bytes);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!read_column(recording, query, (int)i + 1, &table->columns[i], row))
            return fail(error, "row %zu of table %s has a wrong %s", rows->count, table->name,
                        table->columns[i].name);
    }
    rows->count++;
    return true;
}

static bool has_all_rows(sqlite3 *database, const struct table *table, size_t count, struct error *error)
{
    struct text sql = {0};
    text_format(&sql, "SELECT count FROM row_count WHERE name = '%s'", table->name);
    int64_t written;
    bool complete = query_number(database, sql.items, &written) && (size_t)written == count;
    text_free(&sql);
    return complete || fail(error, "table %s does not have the rows that it was written with", table->name);
}

static bool load_table(struct recording *recording, sqlite3 *database, const struct table *table,
                       struct error *error)
{
    struct text sql = {0};
    text_append(&sql, "SELECT ");
    table_list_columns(table, &sql);
    text_format(&sql, " FROM %s ORDER BY id", table->name);
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(database, sql.items, -1, &query, NULL);
    text_free(&sql);

    struct rows rows = {0};
    bool loaded = true;
    while (loaded && query && (status = sqlite3_step(query)) == SQLITE_ROW)
        loaded = read_row(recording, query, table, &rows, error);
    if (loaded && status != SQLITE_DONE)
        loaded = fail(error, "%s", sqlite3_errmsg(database));
    sqlite3_finalize(query);
    rows_set(recording, table->array_offset, rows);
    return loaded && has_all_rows(database, table, rows.count, error);
}

static bool check_identity(sqlite3 *database, const char *path, struct error *error)
{
    int64_t application;
    int64_t version;
    if (!query_number(database, "PRAGMA application_id", &application) &&
        sqlite3_errcode(database) != SQLITE_NOTADB)
        return fail(error, "%s is damaged (%s): record the program again", path, sqlite3_errmsg(database));
    if (application != RECORDING_APPLICATION_ID)
        return fail(error, "%s is not a cuadvise recording: name the file that `cuadvise record` wrote",
                    path);
    query_number(database, "PRAGMA user_version", &version);
    if (version != RECORDING_FORMAT_VERSION)
        return fail(error, "%s has format version %lld, and this cuadvise reads version %d: upgrade cuadvise",
                    path, (long long)version, RECORDING_FORMAT_VERSION);
    return true;
}

static bool load_all(struct recording *recording, sqlite3 *database, const char *path, struct error *error)
{
    struct error damage;
    bool loaded = true;
    for (size_t i = 0; loaded && i < table_count; i++)
        loaded = load_table(recording, database, &tables[i], &damage);
    if (loaded && recording_index(recording, &damage))
        return true;
    return fail(error, "%s is damaged (%.200s): record the program again", path, damage.message);
}

static bool check_file(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 && errno == ENOENT)
        return fail(
            error,
            "there is no recording at %s: make one with `cuadvise record PROGRAM`, or name one with -i",
            path);
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a file: name the file that `cuadvise record` wrote", path);
    return status.st_size > 0 || fail(error, "%s is empty: record the program again", path);
}

bool recording_load(struct recording *recording, const char *path, struct error *error)
{
    *recording = (struct recording){0};
    if (!check_file(path, error))
        return false;
    const char *not_a_uri = arena_format(&recording->arena, "%s%s", path[0] == '/' ? "" : "./", path);
    sqlite3 *database = NULL;
    bool loaded = sqlite3_open_v2(not_a_uri, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) ==
                      SQLITE_OK ||
                  fail(error, "cannot read %s: %s", path, sqlite3_errmsg(database));
    if (loaded)
        distrust(database);
    loaded = loaded && check_identity(database, path, error) && load_all(recording, database, path, error);
    sqlite3_close(database);
    return loaded;
}
