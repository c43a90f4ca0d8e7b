#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"
#include "spool_file.h"
#include "store/import.h"
#include "store/spool_reader.h"
#include "testing.h"

enum {
    BEGINNING_NS = 1000,
    BUFFER = 0x100000,
};

static FILE *start_thread(const char *folder, uint32_t tid)
{
    mkdir(folder, S_IRWXU);
    return spool_file_open(folder, BEGINNING_NS, tid, "app");
}

static void call(FILE *file, uint64_t time_ns, enum operation operation, uint64_t address, uint64_t bytes)
{
    struct spool_event event = {{SPOOL_EVENT},
                                .start_ns = BEGINNING_NS + time_ns,
                                .end_ns = BEGINNING_NS + time_ns,
                                .object = operation == OP_ALLOCATE ? MEMORY_DEVICE : 0,
                                .operation = operation};
    struct spool_touch touch = {address, bytes, TOUCH_WRITE};
    spool_file_add(file, &event, sizeof event, &touch, sizeof touch);
}

static struct recording import(const char *folder)
{
    struct recording recording;
    struct error error;
    recording_init(&recording);
    if (!spool_import(folder, &recording, &error))
        fail_msg("%s", error.message);
    return recording;
}

// Linux allows a process 65,530 mappings by default. Links are far quicker to make than files, and these are
// too long to be read without a mapping.
TEST(a_spool_may_have_more_files_than_a_process_has_mappings)
{
    const uint32_t threads = 66;
    const uint32_t files_of_each = 1000;
    for (uint32_t tid = 1; tid <= threads; tid++) {
        FILE *file = start_thread("many", tid);
        call(file, threads - tid, OP_MEMSET, BUFFER, tid);
        spool_file_close(file);
        const char *path = arena_format(&scratch_arena, "many/%u.spool", tid);
        assert_int_equal(truncate(path, 1 << 20), 0);
        for (uint32_t i = 1; i < files_of_each; i++)
            assert_int_equal(link(path, arena_format(&scratch_arena, "many/%u-%u.spool", tid, i)), 0);
    }
    struct recording recording = import("many");
    assert_int_equal(recording.events.count, threads * files_of_each);
    for (uint32_t i = 0; i < recording.events.count; i++) {
        const struct event *event = &recording.events.items[i];
        uint32_t tid = threads - i / files_of_each;
        assert_int_equal(recording.threads.items[event->thread].tid, tid);
        assert_int_equal(event_touch(&recording, event, 0)->bytes, tid);
    }
    recording_free(&recording);
}

TEST(a_file_that_goes_or_changes_while_it_is_read_is_named)
{
    const char *const cases[][2] = {
        {"rm changing/1.spool", "cannot read changing/1.spool: No such file"},
        {": >changing/1.spool", "cannot read changing/1.spool: it was changed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct spool spool;
        struct error error;
        struct spool_place first = {0};
        spool_file_close(start_thread("changing", 1));
        spool_open(&spool, "changing", &error);
        assert_int_equal(spool.files.count, 1);
        assert_int_equal(scratch_run("%s", cases[i][0]).status, 0);
        spool_announce(&spool, first);
        assert_null(spool_fetch(&spool, first, SPOOL_THREAD));
        assert_true(spool.has_failed);
        assert_contains(error.message, cases[i][1]);
        spool_release(&spool);
    }
}

TEST(an_address_belongs_to_the_latest_allocation_that_holds_it)
{
    const uint32_t expected[] = {1, 2, 1, 0, 3};
    FILE *file = start_thread("reuse", 1);
    call(file, 1, OP_ALLOCATE, BUFFER, 1000);
    call(file, 2, OP_MEMSET, BUFFER + 500, 1);
    call(file, 3, OP_ALLOCATE, BUFFER + 400, 200);
    call(file, 4, OP_MEMSET, BUFFER + 500, 1);
    call(file, 5, OP_MEMSET, BUFFER + 700, 1);
    call(file, 6, OP_FREE, BUFFER + 400, 0);
    call(file, 7, OP_MEMSET, BUFFER + 500, 1);
    call(file, 8, OP_ALLOCATE, BUFFER + 400, 200);
    call(file, 9, OP_MEMSET, BUFFER + 500, 1);
    spool_file_close(file);
    struct recording recording = import("reuse");
    assert_int_equal(recording.touches.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(recording.touches.items[i].allocation, expected[i]);
    recording_free(&recording);
}

static size_t messages_after(const char *folder, enum operation operation)
{
    FILE *file = start_thread(folder, 1);
    struct spool_note note = {{SPOOL_NOTE}, PROCESS_NO_GUARDS};
    spool_file_add_with_text(file, &note, sizeof note, "host memory was not watched");
    call(file, 1, operation, BUFFER, 1);
    spool_file_close(file);
    struct recording recording = import(folder);
    size_t count = recording.messages.count;
    assert_true(recording.processes.items[0].flags & PROCESS_NO_GUARDS);
    recording_free(&recording);
    return count;
}

TEST(a_launchers_unwatched_memory_is_no_news)
{
    assert_int_equal(messages_after("launcher", OP_OTHER), 0);
    assert_int_equal(messages_after("worker", OP_MEMSET), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spool_may_have_more_files_than_a_process_has_mappings),
        cmocka_unit_test(a_file_that_goes_or_changes_while_it_is_read_is_named),
        cmocka_unit_test(an_address_belongs_to_the_latest_allocation_that_holds_it),
        cmocka_unit_test(a_launchers_unwatched_memory_is_no_news),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
