#include "store/merge.h"

#include "analyzer/findings/analyze.h"
#include "store/database.h"
#include "testing.h"
#include "trace.h"

static struct recording whole;
static struct analysis analysis;

// The host reads the kernel's result after every wait, or after none.
static struct recording record_loop(bool reads_result, const char *source_hash)
{
    trace_begin(NULL);
    uint32_t result = new_buffer(MEMORY_PINNED);
    for (int round = 0; round < (reads_result ? 3 : 30); round++) {
        at_line(10);
        launch(LEGACY, result, 0);
        at_line(11);
        wait_for_device();
        host_works(MILLISECOND);
        if (reads_result)
            host_access(result, TOUCH_READ);
    }
    trace_analyze();
    array_last(&trace.recording.files)->hash = source_hash;
    struct recording recording = trace.recording;
    trace.recording = (struct recording){0};
    trace_end(NULL);
    return recording;
}

static size_t count_needless_waits(struct recording *parts, size_t count)
{
    struct error error;
    size_t calls = 0;
    assert_true(recordings_merge(&whole, parts, count, &error));
    analysis_run(&analysis, &whole);
    array_each (finding, &analysis.findings)
        calls += same_string(finding->detector->kind, "sync.unnecessary") ? finding->affected_calls : 0;
    analysis_free(&analysis);
    recording_free(&whole);
    return calls;
}

TEST(what_is_needless_in_all_is_one_finding)
{
    struct recording parts[] = {record_loop(false, "1"), record_loop(false, "1")};
    assert_int_equal(count_needless_waits(parts, 2), 2 * 29);
}

TEST(one_short_run_that_needs_the_wait_keeps_it)
{
    struct recording parts[] = {record_loop(false, "1"), record_loop(true, "1")};
    assert_int_equal(count_needless_waits(parts, 2), 0);
}

TEST(so_does_one_without_evidence)
{
    struct recording parts[] = {record_loop(false, "1"), record_loop(false, "1")};
    parts[1].processes.items[0].flags |= PROCESS_HAS_GAPS;
    assert_int_equal(count_needless_waits(parts, 2), 0);
}

TEST(runs_of_different_sources_are_refused)
{
    struct error error;
    struct recording parts[] = {record_loop(false, "1"), record_loop(false, "2")};
    assert_false(recordings_merge(&whole, parts, 2, &error));
    assert_contains(error.message, "different versions of");
    recording_free(&whole);
}

static struct recording record_with_code(uint32_t first_line, uint32_t last_line)
{
    struct recording recording = record_loop(false, "1");
    array_last(&recording.files)->flags |= FILE_HAS_LINES;
    array_push(&recording.line_runs,
               (struct line_run){(uint32_t)recording.files.count - 1, first_line, last_line});
    return recording;
}

TEST(a_line_has_code_if_it_has_in_any_part)
{
    struct error error;
    struct recording parts[] = {record_with_code(20, 21), record_with_code(10, 14), record_with_code(12, 13),
                                record_with_code(15, 16)};
    assert_true(recordings_merge(&whole, parts, COUNT_OF(parts), &error));
    uint32_t file = (uint32_t)whole.files.count - 1;
    const struct line_run expected[] = {{file, 10, 16}, {file, 20, 21}};
    assert_int_equal(whole.line_runs.count, COUNT_OF(expected));
    assert_memory_equal(whole.line_runs.items, expected, sizeof expected);
    recording_free(&whole);
}

TEST(a_part_that_does_not_know_the_lines_leaves_them_unknown)
{
    struct error error;
    struct recording parts[] = {record_with_code(10, 14), record_loop(false, "1"), record_with_code(10, 14)};
    assert_true(recordings_merge(&whole, parts, COUNT_OF(parts), &error));
    assert_int_equal(array_last(&whole.files)->flags, FILE_IS_USERS | FILE_IS_UNIT);
    assert_int_equal(whole.line_runs.count, 0);
    recording_free(&whole);
}

TEST(a_real_recording_twice_takes_as_long_and_has_the_same_findings)
{
    struct error error;
    struct recording parts[2];
    struct analysis single;
    for (size_t i = 0; i < 2; i++)
        assert_true(recording_load(&parts[i], CHECKOUT "/tests/recordings/wasteful_waits.db", &error));
    analysis_run(&single, parts);
    assert_true(recordings_merge(&whole, parts, 2, &error));
    analysis_run(&analysis, &whole);
    assert_int_equal(analysis.run_ns, single.run_ns);
    assert_int_equal(analysis.findings.count, single.findings.count);
    for (size_t i = 0; i < single.findings.count; i++) {
        assert_string_equal(analysis.findings.items[i].id, single.findings.items[i].id);
        assert_int_equal(analysis.findings.items[i].most_saving_ns, single.findings.items[i].saving_ns);
        assert_int_equal(analysis.findings.items[i].affected_calls,
                         2 * single.findings.items[i].affected_calls);
    }
    analysis_free(&single);
    analysis_free(&analysis);
    recording_free(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_needless_in_all_is_one_finding),
        cmocka_unit_test(one_short_run_that_needs_the_wait_keeps_it),
        cmocka_unit_test(so_does_one_without_evidence),
        cmocka_unit_test(runs_of_different_sources_are_refused),
        cmocka_unit_test(a_line_has_code_if_it_has_in_any_part),
        cmocka_unit_test(a_part_that_does_not_know_the_lines_leaves_them_unknown),
        cmocka_unit_test(a_real_recording_twice_takes_as_long_and_has_the_same_findings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
