// Verdicts from evidence that is partial: probes, and calls that the collector skipped.
#include "sampling.h"
#include "testing.h"
#include "trace.h"

enum treatment {
    SEEN,
    UNSEEN,
    SKIPPED,
    UNWATCHED,
};

// Of the copy that was added last.
static struct touch *destination(void)
{
    return last_touch() - 1;
}

static void set_watching(unsigned flags)
{
    destination()->flags = (uint16_t)((destination()->flags & ~(unsigned)TOUCH_WATCHED) | flags);
}

static void probed_access(unsigned flags)
{
    add_call(OP_HOST_ACCESS, 0, 0, 0);
    add_touch(PAGEABLE, flags | TOUCH_PROBED);
}

// Returns the last download. Its wait is the next event.
static uint32_t read_backs(uint32_t buffer, size_t count, enum treatment treatment)
{
    const unsigned flags[] = {TOUCH_PROBED, TOUCH_PROBED, TOUCH_SKIPPED, 0};
    uint32_t download = NO_EVENT;
    for (size_t i = 0; i < count; i++) {
        at_line(1);
        launch(LEGACY, buffer, 0);
        at_line(2);
        download = copy(LEGACY, PAGEABLE, buffer, 0);
        set_watching(flags[treatment]);
        at_line(3);
        wait_for_stream(LEGACY);
        if (treatment == SEEN)
            probed_access(TOUCH_READ);
    }
    return download;
}

static void assert_reasons(uint32_t download, const char *reason)
{
    assert_string_equal(reason_name(analysis_copy(&trace.analysis, download)->reason), reason);
    assert_string_equal(reason_name(analysis_wait(&trace.analysis, download + 1)->reason), reason);
}

TEST(skipped_calls_follow_the_checks_on_both_sides)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t seen = read_backs(buffer, CHECKS_BEFORE_SAMPLING, SEEN);
    uint32_t between_needed = read_backs(buffer, 5, SKIPPED);
    read_backs(buffer, 1, SEEN);
    uint32_t before_exception = read_backs(buffer, 5, SKIPPED);
    uint32_t exception = read_backs(buffer, 1, UNSEEN);
    uint32_t after_exception = read_backs(buffer, 5, SKIPPED);
    read_backs(buffer, 1, SEEN);
    uint32_t at_the_end = read_backs(buffer, 5, SKIPPED);
    trace_analyze();
    assert_reasons(seen, "host_use");
    assert_reasons(between_needed, "sampled");
    assert_reasons(before_exception, "unwatched");
    assert_reasons(exception, "unwatched");
    assert_reasons(after_exception, "unwatched");
    assert_reasons(at_the_end, "sampled");
}

TEST(too_few_checks_are_no_sample)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    read_backs(buffer, CHECKS_BEFORE_SAMPLING - 1, SEEN);
    uint32_t skipped = read_backs(buffer, 5, SKIPPED);
    trace_analyze();
    assert_reasons(skipped, "unwatched");
}

TEST(a_sample_with_many_exceptions_says_nothing)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    read_backs(buffer, 3, UNSEEN);
    read_backs(buffer, CHECKS_BEFORE_SAMPLING, SEEN);
    uint32_t skipped = read_backs(buffer, 5, SKIPPED);
    trace_analyze();
    assert_reasons(skipped, "unwatched");
}

TEST(a_call_that_could_not_be_watched_is_not_sampled)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    read_backs(buffer, CHECKS_BEFORE_SAMPLING, SEEN);
    uint32_t unwatched = read_backs(buffer, 1, UNWATCHED);
    read_backs(buffer, 1, SEEN);
    trace_analyze();
    assert_reasons(unwatched, "unwatched");
}

// The write may have come before the read, so the wait cannot move down to either.
TEST(a_write_that_is_found_late_holds_the_wait_in_place)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t pinned = new_buffer(MEMORY_PINNED);
    copy(LEGACY, buffer, PAGEABLE, 0);
    copy(LEGACY, pinned, buffer, 0);
    uint32_t wait = wait_for_stream(LEGACY);
    host_works(MILLISECOND);
    host_access(pinned, TOUCH_READ);
    probed_access(TOUCH_WRITE);
    const struct wait_verdict *verdict = analysis_wait(trace_analyze(), wait);
    assert_string_equal(reason_name(verdict->reason), "host_use");
    assert_int_equal(verdict->witness, wait);
}

TEST(a_read_inside_a_buffer_proves_the_wait_needed_whatever_its_ends)
{
    copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), 0);
    set_watching(TOUCH_WATCHED_INSIDE);
    uint32_t wait = wait_for_stream(LEGACY);
    host_access(PAGEABLE, TOUCH_READ);
    assert_string_equal(reason_name(analysis_wait(trace_analyze(), wait)->reason), "host_use");
}

static const char *first_omission(unsigned process_flags, uint64_t bytes)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    trace.work_ns = MILLISECOND;
    set_process_flags(process_flags);
    for (int round = 0; round < 4; round++) {
        read_backs(buffer, 1, UNWATCHED);
        array_last(&trace.recording.works)->size = bytes;
    }
    const struct analysis *analysis = trace_analyze();
    return analysis->omissions.count > 0 ? analysis->omissions.items[0].text : NULL;
}

TEST(the_report_says_how_to_get_watchpoints)
{
    assert_contains(first_omission(PROCESS_NO_WATCHPOINTS, sizeof(float)), "perf_event_paranoid");
}

TEST(the_report_says_that_guards_were_given_up)
{
    assert_contains(first_omission(PROCESS_NO_WATCHPOINTS | PROCESS_NO_PAGEABLE_GUARDS, BUFFER_BYTES),
                    "could have harmed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(skipped_calls_follow_the_checks_on_both_sides),
        TRACE_TEST(too_few_checks_are_no_sample),
        TRACE_TEST(a_sample_with_many_exceptions_says_nothing),
        TRACE_TEST(a_call_that_could_not_be_watched_is_not_sampled),
        TRACE_TEST(a_write_that_is_found_late_holds_the_wait_in_place),
        TRACE_TEST(a_read_inside_a_buffer_proves_the_wait_needed_whatever_its_ends),
        TRACE_TEST(the_report_says_how_to_get_watchpoints),
        TRACE_TEST(the_report_says_that_guards_were_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
