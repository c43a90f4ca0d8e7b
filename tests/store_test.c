#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include <sqlite3.h>

#include "scratch.h"
#include "store/database.h"
#include "store/destination.h"
#include "store/limits.h"
#include "store/module_history.h"
#include "store/tables.h"
#include "support/path.h"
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

static void assert_comes_back(const char *path)
{
    struct recording loaded;
    struct error error;
    assert_true(recording_load(&loaded, path, &error));
    for (size_t i = 0; i < table_count; i++)
        assert_same_rows(&tables[i], rows_at(&trace.recording, tables[i].array_offset),
                         rows_at(&loaded, tables[i].array_offset));
    recording_free(&loaded);
}

static const char *query(const char *path, const char *sql)
{
    sqlite3 *database;
    sqlite3_stmt *statement;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    const char *answer = arena_string(&scratch_arena, (const char *)sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return answer;
}

// Saves the trace with a checksum that is right, whatever it holds.
static const char *load_error_of_trace(void)
{
    struct error error;
    assert_true(recording_save(&trace.recording, "crafted.db", &error));
    return load_error("crafted.db");
}

TEST(every_column_comes_back)
{
    save_small_recording();
    assert_comes_back("small.db");
}

// With the last count, the tree has three levels. Pages of another size can be read only through SQL.
TEST(sqlite_agrees_on_tables_of_any_length_and_values_of_any_width)
{
    const size_t counts[] = {100, 300, 1000, 120000};
    struct error error;
    save_small_recording();
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        for (size_t id = trace.recording.frames.count; id < counts[i]; id++)
            array_push(&trace.recording.frames,
                       (struct frame){(1ULL << id % 64) - id / 64 % 3, .line = UINT32_MAX >> id % 32});
        assert_true(recording_save(&trace.recording, "small.db", &error));
        assert_string_equal(query("small.db", "PRAGMA integrity_check"), "ok");
        assert_comes_back("small.db");
        assert_null(load_error_after("PRAGMA page_size = 1024; VACUUM"));
        assert_comes_back("changed.db");
    }
    assert_string_equal(query("small.db", "SELECT offset FROM frame WHERE id = 96040"), "1099511627776");
}

TEST(a_users_own_sql_does_no_harm)
{
    const char *const additions[] = {
        "CREATE INDEX by_time ON event (duration_ns DESC); ANALYZE",
        "CREATE VIEW slow AS SELECT * FROM event WHERE duration_ns > 1000",
        "CREATE TABLE note (text); INSERT INTO note VALUES ('mine'); VACUUM",
        "CREATE TRIGGER guard BEFORE DELETE ON event BEGIN SELECT RAISE(ABORT, 'no'); END",
        "ALTER TABLE event ADD COLUMN remark; UPDATE event SET remark = 'slow'",
        "ALTER TABLE event ADD COLUMN end_ns AS (start_ns + duration_ns)",
        "PRAGMA journal_mode = WAL",
    };
    save_small_recording();
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        assert_null(load_error_after(additions[i]));
        assert_comes_back("changed.db");
        assert_string_equal(scratch_run("echo changed.db*").output, "changed.db\n");
    }
}

TEST(a_path_is_never_taken_for_a_uri)
{
    save_small_recording();
    scratch_run("cp small.db 'file:a%%20b?mode=memory#.db'");
    assert_comes_back("file:a%20b?mode=memory#.db");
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

TEST(a_disk_that_fills_up_in_a_long_table_fails_the_save)
{
    struct error error;
    struct rlimit limit;
    save_small_recording();
    while (trace.recording.frames.count < 100000)
        array_push(&trace.recording.frames, (struct frame){0});
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, limit.rlim_max});
    bool is_saved = recording_save(&trace.recording, "small.db", &error);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(is_saved);
    assert_contains(error.message, "cannot write small.db: File too large");
    assert_null(load_error("small.db"));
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
    assert_contains(load_error("short.db"), "is truncated, with 9000 of its");
    scratch_run("head -c 50 small.db >short.db");
    assert_contains(load_error("short.db"), "is truncated");
    assert_contains(load_error_after("PRAGMA application_id = 7"), "but another program's database");
    assert_contains(load_error_after("PRAGMA user_version = 99"), "format version 99");
}

TEST(an_unmarked_recording_may_be_replaced_and_other_tables_may_not)
{
    struct error error;
    save_small_recording();
    assert_null(load_error_after("PRAGMA application_id = 0; PRAGMA user_version = 0"));
    assert_true(destination_check("changed.db", &error));
    assert_non_null(load_error_after("PRAGMA application_id = 0; PRAGMA user_version = 0; DROP TABLE event"));
    assert_false(destination_check("changed.db", &error));
    assert_contains(error.message, "is another program's database");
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

TEST(a_changed_value_is_noticed)
{
    save_small_recording();
    assert_contains(load_error_after("UPDATE work SET duration_ns = duration_ns + 1 WHERE id = 0"),
                    "table work do not match their checksum");
    assert_contains(load_error_after("UPDATE run SET host = 'x'"), "table run do not match their checksum");
}

// Free space and SQLite's own bookkeeping may change without harm.
TEST(a_flipped_bit_is_refused_or_changes_nothing)
{
    const size_t stride = 251;
    struct text file = {0};
    size_t refusals = 0;
    save_small_recording();
    assert_true(file_read("small.db", &file));
    for (size_t offset = 0; offset < file.count; offset += file.items[offset] != 0 ? 7 : stride) {
        file.items[offset] ^= 1 << offset % 8;
        FILE *changed = fopen("changed.db", "wb");
        assert_int_equal(fwrite(file.items, 1, file.count, changed), file.count);
        fclose(changed);
        file.items[offset] ^= 1 << offset % 8;
        if (load_error("changed.db"))
            refusals++;
        else
            assert_comes_back("changed.db");
        unlink("changed.db");
    }
    assert_true(refusals > 0);
    text_free(&file);
}

TEST(a_small_file_cannot_make_much_work)
{
    save_small_recording();
    assert_contains(load_error_after("UPDATE row_count SET count = 4000000000 WHERE name = 'event'"),
                    "has no room for the rows of table event");
    assert_contains(
        load_error_after(
            "ALTER TABLE name DROP COLUMN text; ALTER TABLE name ADD COLUMN text AS (hex(zeroblob(30000)))"),
        "table name has a computed column");
    assert_contains(
        load_error_after("DROP TABLE row_count; CREATE VIEW row_count AS WITH RECURSIVE n(i) AS (VALUES(0) "
                         "UNION ALL SELECT i FROM n) SELECT '' AS name, i AS count, i AS checksum FROM n"),
        "is damaged");
}

TEST(a_stack_has_a_limit)
{
    at_line(1);
    save_small_recording();
    struct stack_frame outermost = *array_last(&trace.recording.stack_frames);
    for (size_t depth = stack_depth(&trace.recording, outermost.stack); depth < MOST_STACK_FRAMES; depth++)
        array_push(&trace.recording.stack_frames, outermost);
    assert_null(load_error_of_trace());
    array_push(&trace.recording.stack_frames, outermost);
    assert_contains(load_error_of_trace(), "a stack has more than 4096 frames");
}

TEST(a_path_has_a_limit)
{
    save_small_recording();
    trace.recording.runs.items[0].folder = arena_format(&scratch_arena, "%*s", LONGEST_PATH_BYTES, "");
    assert_null(load_error_of_trace());
    trace.recording.runs.items[0].folder = arena_format(&scratch_arena, "%*s", LONGEST_PATH_BYTES + 1, "");
    assert_contains(load_error_of_trace(), "has a folder that is wrong, or past its limit");
}

TEST(times_have_a_limit_each_and_together)
{
    for (int i = 0; i < 100; i++)
        wait_for_device();
    save_small_recording();
    array_each (event, &trace.recording.events)
        event->duration_ns = TIME_LIMIT_NS - 1;
    assert_contains(load_error_of_trace(), "its times add up to more than");
    trace.recording.events.items[0].duration_ns = TIME_LIMIT_NS;
    assert_contains(load_error_of_trace(), "has a duration_ns that is wrong, or past its limit");
}

// Two new files, with code on lines 3 to 5 and 9, and on line 7. Returns the first.
static uint32_t add_files_with_lines(void)
{
    uint32_t file = (uint32_t)trace.recording.files.count;
    array_push(&trace.recording.files, (struct source_file){"a.c", "", FILE_IS_USERS | FILE_HAS_LINES});
    array_push(&trace.recording.files, (struct source_file){"b.c", "", FILE_IS_USERS | FILE_HAS_LINES});
    array_push(&trace.recording.line_runs, (struct line_run){file, 3, 5});
    array_push(&trace.recording.line_runs, (struct line_run){file, 9, 9});
    array_push(&trace.recording.line_runs, (struct line_run){file + 1, 7, 7});
    return file;
}

TEST(lines_have_code_if_any_of_them_is_in_a_run)
{
    uint32_t file = add_files_with_lines();
    save_small_recording();
    assert_comes_back("small.db");
    for (uint32_t line = 0; line < 12; line++) {
        assert_int_equal(recording_has_code(&trace.recording, file, line, line),
                         (line >= 3 && line <= 5) || line == 9);
        assert_int_equal(recording_has_code(&trace.recording, file + 1, line, line), line == 7);
    }
    assert_true(recording_has_code(&trace.recording, file, 6, UINT32_MAX));
    assert_false(recording_has_code(&trace.recording, file, 6, 8));
    assert_false(recording_has_code(&trace.recording, file, 5, 4));
    assert_false(recording_has_code(&trace.recording, 0, 0, UINT32_MAX));
}

TEST(runs_of_lines_have_to_be_in_order)
{
    uint32_t file = add_files_with_lines();
    const struct line_run wrong[] = {{file, 5, 9}, {file, 9, 8}, {file + 1, 9, 9}};
    save_small_recording();
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        trace.recording.line_runs.items[1] = wrong[i];
        assert_contains(load_error_of_trace(), "its lines are out of order");
    }
    trace.recording.files.items[file].flags = FILE_IS_USERS;
    assert_contains(load_error_of_trace(), "whose lines are not known");
}

TEST(only_the_first_format_may_lack_the_lines)
{
    save_small_recording();
    assert_contains(load_error_after("DROP TABLE line_run; DELETE FROM row_count WHERE name = 'line_run'"),
                    "row_count does not list table line_run");
    assert_contains(load_error_after("PRAGMA user_version = 1"), "newer than the file's format");
    assert_contains(load_error_after("PRAGMA user_version = 0"), "format version 0");
    assert_null(load_error(CHECKOUT "/tests/released/format-1/demo.db"));
}

TEST(the_first_format_shows_per_thread_streams_on_its_stacks)
{
    at_line(1);
    save_small_recording();
    assert_false(recording_saw_per_thread_streams(&trace.recording));
    trace.recording.names.items[trace.recording.frames.items[0].function] = "cudaMemcpy_ptds";
    assert_true(recording_saw_per_thread_streams(&trace.recording));
}

TEST(an_address_belongs_to_the_module_that_was_listed_last)
{
    const struct spool_module large = {.time_ns = 10, .start = 100, .end = 900};
    const struct spool_module small = {.time_ns = 20, .start = 200, .end = 300};
    const struct spool_module large_again = {.time_ns = 30, .start = 100, .end = 900};
    struct module_history history = {0};
    module_history_add(&history, &large_again);
    module_history_add(&history, &small);
    module_history_add(&history, &large);
    assert_ptr_equal(module_history_find(&history, 250, 5), &large);
    assert_ptr_equal(module_history_find(&history, 250, 20), &small);
    assert_ptr_equal(module_history_find(&history, 300, 25), &large);
    assert_ptr_equal(module_history_find(&history, 250, 35), &large_again);
    assert_null(module_history_find(&history, 900, 35));
    module_history_free(&history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(every_column_comes_back),
        TRACE_TEST(sqlite_agrees_on_tables_of_any_length_and_values_of_any_width),
        TRACE_TEST(a_users_own_sql_does_no_harm),
        TRACE_TEST(a_path_is_never_taken_for_a_uri),
        TRACE_TEST(a_failed_save_leaves_the_earlier_recording),
        TRACE_TEST(a_disk_that_fills_up_in_a_long_table_fails_the_save),
        TRACE_TEST(files_that_are_no_recording_are_named_as_such),
        TRACE_TEST(an_unmarked_recording_may_be_replaced_and_other_tables_may_not),
        TRACE_TEST(wrong_rows_are_refused),
        TRACE_TEST(a_changed_value_is_noticed),
        TRACE_TEST(a_flipped_bit_is_refused_or_changes_nothing),
        TRACE_TEST(a_small_file_cannot_make_much_work),
        TRACE_TEST(a_stack_has_a_limit),
        TRACE_TEST(a_path_has_a_limit),
        TRACE_TEST(times_have_a_limit_each_and_together),
        TRACE_TEST(lines_have_code_if_any_of_them_is_in_a_run),
        TRACE_TEST(runs_of_lines_have_to_be_in_order),
        TRACE_TEST(only_the_first_format_may_lack_the_lines),
        TRACE_TEST(the_first_format_shows_per_thread_streams_on_its_stacks),
        TRACE_TEST(an_address_belongs_to_the_module_that_was_listed_last),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
