// What makes recording cheap loses no call, no stack and no evidence, and the reports say what is estimated.
#include "harmless/harness.h"

#define LOOPS "\"$PROGRAMS/loops\" "

enum {
    LONG_LOOP = 20000,
    SHORT_NS = 100,
};

// Every launch has its stack and its work, timed or not.
static size_t count_estimates(const struct recording *recording, size_t launches)
{
    size_t estimates = 0;
    assert_int_equal(count_events(recording, OP_LAUNCH), launches);
    assert_int_equal(recording->processes.items[0].flags & PROCESS_HAS_GAPS, 0);
    array_each (event, &recording->events) {
        assert_int_equal(event->work_count, event->operation == OP_LAUNCH);
        assert_true(event->operation != OP_LAUNCH || event->stack != 0);
        estimates += event_work_is_estimated(event);
    }
    return estimates;
}

TEST(a_steady_loop_is_timed_in_part)
{
    expect_status(0, RECORD LOOPS "steady_loop");
    const struct recording *recording = recorded();
    size_t right_times = 0;
    assert_in_range(count_estimates(recording, LONG_LOOP), LONG_LOOP / 2, LONG_LOOP - 1000);
    array_each (work, &recording->works) {
        assert_string_equal(recording->names.items[work->name], "steady");
        assert_true(work->start_ns >= recording->events.items[work->event].start_ns);
        right_times += work->duration_ns == SHORT_NS;
    }
    assert_true(right_times > LONG_LOOP - 100);
}

TEST(reports_say_what_is_estimated)
{
    expect_status(0, RECORD LOOPS "steady_loop");
    const char *output = expect_status(0, CUADVISE "analyze --fail-on copy");
    assert_contains(output, "of 20000 kernels and copies are estimates");
    assert_null(strstr(output, "CUPTI gave no times"));
    assert_contains(expect_status(0, CUADVISE "profile"), "20000  steady (estimated: ");
    expect_status(0, CUADVISE "profile --format json | grep '\"estimated_count\": *[1-9]'");
    expect_status(0, CUADVISE "export -o trace.json && grep -q '\"estimated\": *1' trace.json");
}

TEST(all_can_be_timed)
{
    expect_status(0, RECORD "--time-all " LOOPS "steady_loop");
    assert_int_equal(count_estimates(recorded(), LONG_LOOP), 0);
    assert_null(strstr(expect_status(0, CUADVISE "profile"), "estimate"));
}

TEST(no_thread_loses_work_to_the_pause_of_another)
{
    expect_status(0, RECORD LOOPS "steady_threads");
    assert_true(count_estimates(recorded(), (size_t)4 * LONG_LOOP) > 0);
}

TEST(another_kernel_grid_or_stream_ends_a_pause)
{
    expect_status(0, RECORD LOOPS "changes");
}

TEST(work_that_varies_or_overlaps_is_always_timed)
{
    expect_status(0, RECORD LOOPS "unsteady_loops");
    assert_int_equal(count_estimates(recorded(), (size_t)2 * LONG_LOOP), 0);
}

TEST(a_long_kernel_in_a_pause_shows_in_the_wait_for_it)
{
    expect_status(0, RECORD LOOPS "surprise");
    const struct recording *recording = recorded();
    assert_true(array_last(&recording->works)->duration_ns > 199000000);
}

TEST(call_paths_stay_apart)
{
    uint32_t stacks[6] = {0};
    expect_status(0, RECORD LOOPS "call_paths");
    const struct recording *recording = recorded();
    array_each (event, &recording->events) {
        uint32_t *stack =
            event->operation == OP_COPY ? &stacks[event_touch(recording, event, 0)->bytes] : NULL;
        if (stack && *stack == 0)
            *stack = event->stack;
        assert_true(!stack || *stack == event->stack);
    }
    for (size_t i = 1; i < COUNT_OF(stacks); i++) {
        for (size_t other = 0; other < i; other++)
            assert_int_not_equal(stacks[i], stacks[other]);
    }
}

TEST(only_constant_memory_is_compared_on_the_host)
{
    char answers[32] = "";
    size_t count = 0;
    expect_status(0, RECORD LOOPS "symbols");
    const struct recording *recording = recorded();
    array_each (event, &recording->events) {
        if (event->operation == OP_COPY && count + 1 < sizeof answers)
            answers[count++] = event->flags & EVENT_CONTENT_SAME      ? '='
                               : event->flags & EVENT_CONTENT_CHANGED ? 'x'
                                                                      : '?';
    }
    assert_string_equal(answers, "x=x="
                                 "xxx"
                                 "xxxx"
                                 "=x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_loop_is_timed_in_part),
        cmocka_unit_test(reports_say_what_is_estimated),
        cmocka_unit_test(all_can_be_timed),
        cmocka_unit_test(no_thread_loses_work_to_the_pause_of_another),
        cmocka_unit_test(another_kernel_grid_or_stream_ends_a_pause),
        cmocka_unit_test(work_that_varies_or_overlaps_is_always_timed),
        cmocka_unit_test(a_long_kernel_in_a_pause_shows_in_the_wait_for_it),
        cmocka_unit_test(call_paths_stay_apart),
        cmocka_unit_test(only_constant_memory_is_compared_on_the_host),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
