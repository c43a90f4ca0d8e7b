#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sqlite3.h>

#include "store/btree_format.h"
#include "store/btree_writer.h"
#include "store/database.h"
#include "store/destination.h"
#include "store/tables.h"
#include "support/write_failure.h"

extern const char schema_sql[];

struct saved_table {
    struct rows rows;
    uint32_t root_page; // of a table of integers, whose pages we write ourselves; or 0
    uint64_t checksum;
};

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
            sqlite3_bind_text(insert, (int)i + 2, column_text(column, row), -1, SQLITE_STATIC);
        else
            sqlite3_bind_int64(insert, (int)i + 2, (sqlite3_int64)column_get(column, row));
    }
    return sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
}

static bool insert_rows(sqlite3 *database, const struct table *table, struct rows rows)
{
    struct text sql = {0};
    text_format(&sql, "INSERT INTO %s (", table->name);
    table_list_columns(table, &sql);
    text_append(&sql, ") VALUES (?");
    for (size_t i = 0; i < table->column_count; i++)
        text_append(&sql, ", ?");
    text_append(&sql, ")");

    sqlite3_stmt *insert = NULL;
    bool saved = sqlite3_prepare_v2(database, sql.items, -1, &insert, NULL) == SQLITE_OK;
    for (size_t i = 0; saved && i < rows.count; i++)
        saved = insert_row(insert, table, rows.items + i * table->row_bytes, i);
    sqlite3_finalize(insert);
    text_free(&sql);
    return saved;
}

static bool insert_summary(sqlite3 *database, const struct table *table, size_t count, uint64_t checksum)
{
    struct text sql = {0};
    text_format(&sql, "INSERT INTO row_count VALUES ('%s', %zu, %lld)", table->name, count,
                (long long)checksum);
    bool saved = run_sql(database, sql.items);
    text_free(&sql);
    return saved;
}

// No journal: until it is renamed, nobody reads this file.
static bool begin(sqlite3 *database)
{
    struct text opening = {0};
    text_format(&opening,
                "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA journal_mode = OFF; "
                "PRAGMA synchronous = OFF; BEGIN",
                PAGE_BYTES);
    bool has_begun = run_sql(database, opening.items);
    text_free(&opening);
    return has_begun;
}

static bool create_tables(sqlite3 *database)
{
    struct text marks = {0};
    text_format(&marks, "PRAGMA application_id = %d; PRAGMA user_version = %d;", RECORDING_APPLICATION_ID,
                RECORDING_FORMAT_VERSION);
    bool created = run_sql(database, marks.items) && run_sql(database, schema_sql);
    text_free(&marks);
    return created;
}

static bool fail_to_write(const char *path, int cause, struct error *error)
{
    return fail(error, "cannot write %s: %s; %s", path, strerror(cause), write_failure_advice(cause));
}

// SQLite calls a limit on file sizes an I/O error.
static void explain_failure(sqlite3 *database, const char *path, struct error *error)
{
    int cause = sqlite3_errcode(database) == SQLITE_FULL ? ENOSPC : 0;
    if (sqlite3_errcode(database) == SQLITE_IOERR)
        sqlite3_file_control(database, NULL, SQLITE_FCNTL_LAST_ERRNO, &cause);
    if (cause != 0)
        fail_to_write(path, cause, error);
    else
        error_set(error, "cannot write %s: %s", path, sqlite3_errmsg(database));
}

static bool save_tables_with_text(sqlite3 *database, struct saved_table *saved)
{
    if (!create_tables(database))
        return false;
    for (size_t i = 0; i < table_count; i++) {
        saved[i].root_page = table_is_all_integers(&tables[i]) ? table_root_page(&tables[i], database) : 0;
        if (saved[i].root_page != 0)
            continue;
        if (!insert_rows(database, &tables[i], saved[i].rows))
            return false;
        saved[i].checksum = table_checksum(&tables[i], saved[i].rows);
    }
    return true;
}

static bool save_summaries(sqlite3 *database, struct saved_table *saved)
{
    bool is_saved = true;
    for (size_t i = 0; is_saved && i < table_count; i++)
        is_saved = insert_summary(database, &tables[i], saved[i].rows.count, saved[i].checksum);
    return is_saved;
}

static bool save_through_sql(bool (*save)(sqlite3 *, struct saved_table *), struct saved_table *saved,
                             const char *draft, const char *path, struct error *error)
{
    sqlite3 *database = NULL;
    bool is_saved =
        sqlite3_open_v2(draft, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK &&
        begin(database) && save(database, saved) && run_sql(database, "COMMIT");
    if (!is_saved)
        explain_failure(database, path, error);
    sqlite3_close(database);
    return is_saved;
}

static bool save_as_pages(struct saved_table *saved, int file)
{
    struct row_progress progress = {"writing the recording"};
    for (size_t i = 0; i < table_count; i++)
        progress.total += saved[i].root_page != 0 ? saved[i].rows.count : 0;
    bool is_saved = true;
    for (size_t i = 0; is_saved && i < table_count; i++) {
        if (saved[i].root_page != 0 && saved[i].rows.count > 0)
            is_saved = btree_write(file, saved[i].root_page, &tables[i], saved[i].rows, &saved[i].checksum,
                                   &progress);
    }
    return is_saved;
}

static bool write_database(const struct recording *recording, int file, const char *draft, const char *path,
                           struct error *error)
{
    struct saved_table *saved = allocate(table_count, sizeof *saved);
    for (size_t i = 0; i < table_count; i++)
        saved[i].rows = rows_at(recording, tables[i].array_offset);
    progress_begin();
    bool is_saved = save_through_sql(save_tables_with_text, saved, draft, path, error) &&
                    (save_as_pages(saved, file) || fail_to_write(path, errno, error)) &&
                    save_through_sql(save_summaries, saved, draft, path, error) &&
                    (fdatasync(file) == 0 || fail_to_write(path, errno, error));
    progress_end();
    free(saved);
    return is_saved;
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
    bool saved = file >= 0 || fail_to_write(path, errno, error);
    saved = saved && write_database(recording, file, draft.items, path, error);
    saved = saved && destination_check(path, error);
    if (saved && (fchmod(file, usual_file_mode()) != 0 || rename(draft.items, path) != 0))
        saved = fail_to_write(path, errno, error);
    if (file >= 0)
        close(file);
    if (file >= 0 && !saved)
        unlink(draft.items);
    text_free(&draft);
    return saved;
}
