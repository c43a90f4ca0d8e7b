#include <sqlite3.h>

#include "scratch.h"
#include "store/database.h"
#include "store/tables.h"
#include "testing.h"
#include "trace.h"

static void save_small_recording(void)
{
    struct error error;
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    trace.recording.runs.items[0].command = "./app 'x'; DROP TABLE run; --";
    launch(LEGACY, buffer, 0);
    copy(LEGACY, PAGEABLE, buffer, EVENT_BLOCKING);
    trace_analyze();
    assert_true(recording_save(&trace.recording, "small.db", &error));
}

static const char *load_error(const char *path)
{
    struct recording recording;
    struct error error;
    bool loaded = recording_load(&recording, path, &error);
    recording_free(&recording);
    return loaded ? NULL : arena_string(&scratch_arena, error.message);
}

static const char *load_error_after(const char *sql)
{
    sqlite3 *database;
    assert_int_equal(scratch_run("cp small.db changed.db").status, 0);
    assert_int_equal(sqlite3_open("changed.db", &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    return load_error("changed.db");
}

static void assert_same_rows(const struct table *table, struct rows saved, struct rows loaded)
{
    assert_int_equal(saved.count, loaded.count);
    for (size_t offset = 0; offset < saved.count * table->row_bytes; offset += table->row_bytes) {
        for (const struct column *column = table->columns; column < table->columns + table->column_count;
             column++) {
            if (column->bytes == 0)
                assert_string_equal(*(char **)(saved.items + offset + column->offset),
                                    *(char **)(loaded.items + offset + column->offset));
            else
                assert_int_equal(column_get(column, saved.items + offset),
                                 column_get(column, loaded.items + offset));
        }
    }
}

TEST(every_column_comes_back)
{
    struct recording loaded;
    struct error error;
    save_small_recording();
    assert_true(recording_load(&loaded, "small.db", &error));
    for (size_t i = 0; i < table_count; i++)
        assert_same_rows(&tables[i], rows_at(&trace.recording, tables[i].array_offset),
                         rows_at(&loaded, tables[i].array_offset));
    recording_free(&loaded);
}

TEST(a_failed_save_leaves_the_earlier_recording)
{
    struct error error;
    save_small_recording();
    trace.recording.runs.items[0].command = NULL;
    assert_false(recording_save(&trace.recording, "small.db", &error));
    assert_contains(error.message, "cannot write small.db");
    assert_null(load_error("small.db"));
    assert_string_equal(scratch_run("echo small.db*").output, "small.db\n");
}

TEST(files_that_are_no_recording_are_named_as_such)
{
    save_small_recording();
    scratch_write("empty.db", "");
    scratch_write("text.db",
                  "This is a letter, and long enough to have a header that is not SQLite's own.\n");
    scratch_run("head -c 9000 small.db >short.db");
    assert_contains(load_error("absent.db"), "there is no recording at absent.db");
    assert_contains(load_error("."), "is not a file");
    assert_contains(load_error("empty.db"), "is empty");
    assert_contains(load_error("text.db"), "is not a cuadvise recording");
    assert_contains(load_error("short.db"), "is damaged");
    assert_contains(load_error_after("PRAGMA application_id = 7"), "is not a cuadvise recording");
    assert_contains(load_error_after("PRAGMA user_version = 99"), "format version 99");
}

TEST(wrong_rows_are_refused)
{
    const char *const damage[] = {
        "UPDATE event SET stream = 50",
        "UPDATE event SET operation = 200",
        "UPDATE event SET stack = 999",
        "UPDATE event SET object = 99 WHERE operation = 15",
        "UPDATE event SET duration_ns = -1",
        "UPDATE touch SET event = 3 - id",
        "UPDATE frame SET line = 'nine'",
        "DELETE FROM event WHERE id = 1",
        "DELETE FROM work WHERE id = 1",
        ("DROP TABLE name; CREATE VIEW name AS WITH RECURSIVE n(id) AS (VALUES(0) UNION SELECT id + 1 FROM "
         "n) "
         "SELECT id, '' AS text FROM n"),
    };
    save_small_recording();
    for (size_t i = 0; i < COUNT_OF(damage); i++)
        assert_contains(load_error_after(damage[i]), "is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(every_column_comes_back),
        TRACE_TEST(a_failed_save_leaves_the_earlier_recording),
        TRACE_TEST(files_that_are_no_recording_are_named_as_such),
        TRACE_TEST(wrong_rows_are_refused),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
