// The collector reads rarely used driver functions as CUDA documents them, whichever headers it was built
// with, and finds pointers that are passed in rare ways.
#include "harmless/harness.h"

#define RARE_CALLS "\"$PROGRAMS/rare_calls\" "

static void assert_scenario(const char *settings, const char *name)
{
    expect_status(0, "%s " RECORD RARE_CALLS "%s", settings, name);
    assert_stated("rare_calls.c", name);
}

TEST(each_version_of_a_function_is_known)
{
    assert_scenario("", "prefetches");
    assert_int_equal(count_events(recorded(), OP_STREAM_WORK), 2);
    assert_scenario("", "batches");
}

TEST(a_dependent_launch_does_not_follow_its_stream)
{
    assert_scenario("", "dependent_launches");
}

TEST(launches_and_graph_nodes_record_events)
{
    assert_scenario("", "events_of_launches");
    assert_scenario("", "events_of_graph_nodes");
}

TEST(newer_functions_may_do_anything)
{
    assert_scenario("", "unknown_call_in_a_capture");
    assert_scenario("", "newer_graph_launch");
}

TEST(a_kernel_has_to_end_before_it_loses_its_rights)
{
    assert_scenario("", "lost_rights");
}

TEST(memory_that_others_use_unseen_keeps_the_wait)
{
    assert_scenario("", "pools");
    assert_scenario("", "memory_of_others");
    assert_scenario("STANDIN_LACKS_CONCURRENT_ACCESS=1", "exclusive_managed_memory");
}

TEST(green_contexts_rule_out_verdicts)
{
    assert_scenario("", "green_context");
    assert_contains(expect_status(0, CUADVISE "analyze"), "the program calls cuGreenCtxCreate");
}

TEST(launches_without_records_rule_out_verdicts)
{
    assert_scenario("", "linked_profiler");
    assert_contains(expect_status(0, CUADVISE "analyze"), "CUPTI reported none of the kernels");
}

TEST(a_pointer_is_found_however_it_is_passed)
{
    const char *const scenarios[] = {
        "packed_arguments",          "tagged_arguments",  "just_outside",           "far_outside",
        "stray_pointer_to_the_host", "in_another_buffer", "unnamed_managed_memory", "stored_oddly",
        "stored_far_outside",        "plain_numbers",
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        expect_status(0, RECORD RARE_CALLS "%s", scenarios[i]);
        assert_stated("../hidden_pointers.c", scenarios[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_of_a_function_is_known),
        cmocka_unit_test(a_dependent_launch_does_not_follow_its_stream),
        cmocka_unit_test(launches_and_graph_nodes_record_events),
        cmocka_unit_test(newer_functions_may_do_anything),
        cmocka_unit_test(a_kernel_has_to_end_before_it_loses_its_rights),
        cmocka_unit_test(memory_that_others_use_unseen_keeps_the_wait),
        cmocka_unit_test(green_contexts_rule_out_verdicts),
        cmocka_unit_test(launches_without_records_rule_out_verdicts),
        cmocka_unit_test(a_pointer_is_found_however_it_is_passed),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
