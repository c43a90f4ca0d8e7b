// Parts of a run, and runs of many processes.
#include "harness.h"

// Each step has two launches.
static void assert_steps(size_t steps, uint32_t flags)
{
    const struct recording *recording = recorded();
    assert_int_equal(count_events(recording, OP_LAUNCH), 2 * steps);
    assert_int_equal(count_kernels(recording), 2 * steps);
    assert_int_equal(recording->processes.items[0].flags &
                         (PROCESS_STARTS_LATE | PROCESS_ENDS_EARLY | PROCESS_HAS_GAPS),
                     flags);
}

TEST(ranges_are_recorded)
{
    expect_status(0, RECORD SCENARIOS "marked_steps");
    assert_steps(20, 0);
    assert_contains(expect_status(0, CUADVISE "first-call step"), "step ran 20 times");
    assert_contains(expect_status(0, CUADVISE "first-call 'all steps'"), "all steps ran once");
}

TEST(a_range_chooses_what_is_recorded)
{
    expect_status(0, RECORD "--range step " SCENARIOS "marked_steps");
    assert_steps(1, PROCESS_STARTS_LATE | PROCESS_ENDS_EARLY);
    expect_status(0, RECORD "--range 'st*' --count 6 " SCENARIOS "marked_steps");
    assert_steps(6, PROCESS_STARTS_LATE | PROCESS_ENDS_EARLY);
    assert_stated("windows.c", "marked_steps");
    assert_null(strstr(expect_status(0, CUADVISE "analyze"), "warning"));
    assert_contains(expect_status(125, RECORD "--range absent " SCENARIOS "marked_steps"),
                    "no CUDA call in an NVTX range named 'absent'");
}

TEST(so_do_the_profilers_calls)
{
    expect_status(0, RECORD "--profiler-api " SCENARIOS "marked_steps");
    assert_steps(7, PROCESS_STARTS_LATE | PROCESS_ENDS_EARLY);
    assert_stated("windows.c", "marked_steps");
}

TEST(so_do_a_delay_and_a_duration)
{
    expect_status(0, "(echo; sleep 4; echo; echo; sleep 3; echo) | " RECORD
                     "--delay 3 --duration 2.5 " SCENARIOS "steps_on_request");
    assert_steps(2, PROCESS_STARTS_LATE | PROCESS_ENDS_EARLY);
    assert_contains(expect_status(125, RECORD "--delay 1000 " SCENARIOS "waits"), "in the time that --delay");
}

TEST(what_came_before_the_window_still_counts)
{
    expect_status(0, RECORD "--profiler-api " SCENARIOS "relies_on_earlier_work");
    assert_stated("windows.c", "relies_on_earlier_work");
}

TEST(wrong_options_are_refused_before_the_run)
{
    const char *const mistakes[][2] = {
        {"--delay soon", "number of seconds"},
        {"--duration 0", "number of seconds"},
        {"--count 2", "give it with --range"},
        {"--range a --profiler-api", "give one of them"},
        {"-o '%q{UNSET_NAME}.db'", "UNSET_NAME, which is not set"},
        {"-o '%q{X'", "without its }"},
        {"-o 100%", "for a percent sign"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(expect_status(125, RECORD "%s touch ran", mistakes[i][0]), mistakes[i][1]);
    expect_status(1, "test -f ran");
}

TEST(the_outputs_name_has_fields)
{
    expect_status(0, "WHO=me " RECORD
                     "-o '%%q{WHO}-%%p-%%h-%%%%.db' sh -c 'echo $$ >pid; exec \"$0\" waits' " SCENARIOS);
    expect_status(0, "test -f \"me-$(cat pid)-$(uname -n)-%%.db\"");
}

TEST(an_installed_tree_can_move_to_a_folder_with_spaces)
{
    need("test -n \"$STANDIN\"");
    expect_status(0, "cmake --install \"$PROGRAMS/../..\" --prefix installed && mv installed 'new place'");
    expect_status(0, "'new place/bin/cuadvise' record " SCENARIOS "file_io");
    assert_true(count_events(recorded(), OP_HOST_ACCESS) >= 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_are_recorded),
        cmocka_unit_test(a_range_chooses_what_is_recorded),
        cmocka_unit_test(so_do_the_profilers_calls),
        cmocka_unit_test(so_do_a_delay_and_a_duration),
        cmocka_unit_test(what_came_before_the_window_still_counts),
        cmocka_unit_test(wrong_options_are_refused_before_the_run),
        cmocka_unit_test(the_outputs_name_has_fields),
        cmocka_unit_test(an_installed_tree_can_move_to_a_folder_with_spaces),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
