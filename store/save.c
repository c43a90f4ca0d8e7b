#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "store/database.h"
#include "store/tables.h"

extern const char schema_sql[];

static bool run_sql(sqlite3 *database, const char *sql)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool insert_row(sqlite3_stmt *insert, const struct table *table, const char *row, size_t id)
{
    sqlite3_bind_int64(insert, 1, (sqlite3_int64)id);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->bytes == 0)
            sqlite3_bind_text(insert, (int)i + 2, *(const char *const *)(row + column->offset), -1,
                              SQLITE_STATIC);
        else
            sqlite3_bind_int64(insert, (int)i + 2, (sqlite3_int64)column_get(column, row));
    }
    return sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
}

static bool save_table(sqlite3 *database, const struct table *table, struct rows rows)
{
    struct text sql = {0};
    text_format(&sql, "INSERT INTO row_count VALUES ('%s', %zu); INSERT INTO %s (", table->name, rows.count,
                table->name);
    table_list_columns(table, &sql);
    text_append(&sql, ") VALUES (?");
    for (size_t i = 0; i < table->column_count; i++)
        text_append(&sql, ", ?");
    text_append(&sql, ")");

    sqlite3_stmt *count = NULL;
    sqlite3_stmt *insert = NULL;
    const char *rest = NULL;
    bool saved = sqlite3_prepare_v2(database, sql.items, -1, &count, &rest) == SQLITE_OK &&
                 sqlite3_step(count) == SQLITE_DONE &&
                 sqlite3_prepare_v2(database, rest, -1, &insert, NULL) == SQLITE_OK;
    for (size_t i = 0; saved && i < rows.count; i++)
        saved = insert_row(insert, table, rows.items + i * table->row_bytes, i);
    sqlite3_finalize(count);
    sqlite3_finalize(insert);
    text_free(&sql);
    return saved;
}

// No journal: until it is renamed, nobody reads this file.
static bool save_all(sqlite3 *database, const struct recording *recording)
{
    struct text opening = {0};
    text_format(&opening,
                "PRAGMA journal_mode = OFF; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;",
                RECORDING_APPLICATION_ID, RECORDING_FORMAT_VERSION);
    bool saved = run_sql(database, opening.items) && run_sql(database, schema_sql);
    text_free(&opening);
    for (size_t i = 0; saved && i < table_count; i++)
        saved = save_table(database, &tables[i], rows_at(recording, tables[i].array_offset));
    return saved && run_sql(database, "COMMIT");
}

static bool write_database(const struct recording *recording, const char *draft, const char *path,
                           struct error *error)
{
    sqlite3 *database = NULL;
    bool saved =
        sqlite3_open_v2(draft, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK &&
        save_all(database, recording);
    if (!saved)
        error_set(error, "cannot write %s: %s", path, sqlite3_errmsg(database));
    sqlite3_close(database);
    return saved;
}

static mode_t usual_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool recording_save(const struct recording *recording, const char *path, struct error *error)
{
    struct text draft = {0};
    text_format(&draft, "%s%s.XXXXXX", path[0] == '/' ? "" : "./", path); // SQLite reads "file:…" as a URI
    int file = mkstemp(draft.items);
    bool saved = file >= 0 || fail(error, "cannot write %s: %s", path, strerror(errno));
    saved = saved && write_database(recording, draft.items, path, error);
    if (saved && (fchmod(file, usual_file_mode()) != 0 || rename(draft.items, path) != 0))
        saved = fail(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    if (file >= 0 && !saved)
        unlink(draft.items);
    text_free(&draft);
    return saved;
}
