// The collector reads rarely used driver functions as CUDA documents them, whichever headers it was built
// with, and finds pointers that are passed in rare ways.
#include "harmless/harness.h"

#define RARE_CALLS "\"$PROGRAMS/rare_calls\" "

static void assert_scenario(const char *settings, const char *name)
{
    expect_status(0, "%s " RECORD RARE_CALLS "%s", settings, name);
    assert_stated("rare_calls.c", name);
}

static void assert_stream_scenario(const char *name)
{
    expect_status(0, RECORD RARE_CALLS "%s", name);
    assert_stated("stream_calls.c", name);
}

TEST(a_release_needs_only_the_wait_before_it)
{
    assert_stream_scenario("releases");
}

TEST(newer_stream_work_is_followed)
{
    assert_stream_scenario("host_function");
    assert_stream_scenario("attributed_copies");
    assert_stream_scenario("copies_in_3d");
    assert_stream_scenario("batches_of_ranges");
}

TEST(a_recapture_is_a_capture)
{
    size_t captured = 0;
    assert_stream_scenario("recapture");
    const struct recording *recording = recorded();
    array_each (event, &recording->events)
        captured += event->operation == OP_LAUNCH && event->flags & EVENT_CAPTURED;
    assert_int_equal(captured, 1);
}

TEST(order_without_events_keeps_the_waits_around_it)
{
    assert_stream_scenario("signals");
    assert_stream_scenario("holds");
    assert_stream_scenario("a_hold_reads_its_value");
    assert_stream_scenario("batches_of_values");
    assert_stream_scenario("stored_address");
    assert_stream_scenario("events_of_contexts");
}

TEST(a_pools_memory_is_compared_only_on_its_own_device)
{
    assert_scenario("", "pool_of_another_device");
}

TEST(an_upload_into_new_memory_is_compared_with_the_last_from_its_source)
{
    size_t same[2] = {0};
    size_t uploads = 0;
    expect_status(0, RECORD RARE_CALLS "uploads_into_new_buffers");
    const struct recording *recording = recorded();
    array_each (event, &recording->events) {
        if (event->operation == OP_COPY)
            same[uploads++ % 2] += (event->flags & EVENT_SOURCE_SAME) != 0;
    }
    assert_int_equal(same[0], 98);
    assert_int_equal(same[1], 0);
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

TEST(work_without_times_is_counted)
{
    assert_scenario("", "few_without_times");
    assert_contains(expect_status(0, CUADVISE "analyze"), "no times for the GPU work of 3 calls");
    assert_scenario("", "unfinished_at_the_exit");
    assert_contains(expect_status(0, CUADVISE "analyze"), "no times for the GPU work of 2 calls");
    assert_scenario("", "many_without_times");
    assert_contains(expect_status(2, CUADVISE "analyze --fail-on sync"), "gaps");
}

TEST(each_failure_of_cupti_has_its_own_cause)
{
    const char *const causes[][2] = {
        {"35", "NVreg_RestrictProfilingToAdminUsers=0"},
        {"40", "virtual GPU"},
        {"41", "confidential computing"},
        {"8", "out of memory"},
        {"999", "look up error 999"},
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        const char *output =
            expect_status(125, "STANDIN_ACTIVITY_ERROR=%s " RECORD RARE_CALLS "prefetches", causes[i][0]);
        assert_contains(output, causes[i][1]);
        assert_null(strstr(output, "version"));
    }
}

TEST(a_failure_of_cupti_is_told_when_the_recording_starts_late)
{
    const char *output = expect_status(0, "STANDIN_ACTIVITY_ERROR=35 " RECORD "--profiler-api " RARE_CALLS
                                          "profiled && " CUADVISE "analyze");
    assert_contains(output, "lacks the privilege");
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
        cmocka_unit_test(a_release_needs_only_the_wait_before_it),
        cmocka_unit_test(newer_stream_work_is_followed),
        cmocka_unit_test(a_recapture_is_a_capture),
        cmocka_unit_test(order_without_events_keeps_the_waits_around_it),
        cmocka_unit_test(a_pools_memory_is_compared_only_on_its_own_device),
        cmocka_unit_test(an_upload_into_new_memory_is_compared_with_the_last_from_its_source),
        cmocka_unit_test(each_version_of_a_function_is_known),
        cmocka_unit_test(a_dependent_launch_does_not_follow_its_stream),
        cmocka_unit_test(launches_and_graph_nodes_record_events),
        cmocka_unit_test(newer_functions_may_do_anything),
        cmocka_unit_test(a_kernel_has_to_end_before_it_loses_its_rights),
        cmocka_unit_test(memory_that_others_use_unseen_keeps_the_wait),
        cmocka_unit_test(green_contexts_rule_out_verdicts),
        cmocka_unit_test(launches_without_records_rule_out_verdicts),
        cmocka_unit_test(work_without_times_is_counted),
        cmocka_unit_test(each_failure_of_cupti_has_its_own_cause),
        cmocka_unit_test(a_failure_of_cupti_is_told_when_the_recording_starts_late),
        cmocka_unit_test(a_pointer_is_found_however_it_is_passed),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
