// Verdicts for what no guard can cover: by watchpoints, by hashes, and by a sample.
#include "harness.h"

#define FIXED "\"$PROGRAMS/fixed_scenarios\" "

static void assert_scenario(const char *name)
{
    expect_status(0, RECORD SCENARIOS "%s", name);
    assert_stated("small_transfers.c", name);
}

TEST(a_watchpoint_shows_that_a_small_download_is_read)
{
    need(SCENARIOS "has_watchpoints");
    assert_scenario("read_backs");
    assert_scenario("many_read_backs");
    assert_in_range(count_events(recorded(), OP_HOST_ACCESS), 3 * 16, 3 * 40);
}

TEST(what_a_watchpoint_does_not_show_stays_unknown)
{
    assert_scenario("unread_downloads");
    assert_scenario("read_before_the_wait");
    assert_scenario("rarely_read");
}

TEST(without_watchpoints_the_recording_says_so)
{
    expect_status(0, "CUADVISE_NO_WATCHPOINTS=1 " RECORD SCENARIOS "many_read_backs");
    assert_int_equal(count_events(recorded(), OP_HOST_ACCESS), 0);
    assert_true(recorded()->processes.items[0].flags & PROCESS_NO_WATCHPOINTS);
    assert_null(strstr(expect_status(0, CUADVISE "analyze --all"), "by a sample"));
}

TEST(watchpoints_leave_the_programs_descriptors_alone)
{
    expect_status(0, RECORD SCENARIOS "descriptors");
}

TEST(skipped_downloads_are_needed_by_a_sample)
{
    assert_scenario("long_needed_paths");
}

TEST(a_hash_shows_whether_an_uploads_source_changes)
{
    assert_scenario("upload_sources");
    assert_scenario("sources_out_of_sight");
    assert_scenario("source_of_another_thread");
}

TEST(a_change_before_an_upload_is_not_taken_for_one_after_it)
{
    assert_scenario("refilled_sources");
    assert_scenario("refilled_after_a_later_wait");
    assert_scenario("refilled_without_a_wait");
}

TEST(a_stub_for_malloc_is_no_allocator)
{
    const char *output = expect_status(0, RECORD FIXED "takes_the_allocators_address");
    assert_null(strstr(output, "allocator of its own"));
    assert_stated("small_transfers.c", "takes_the_allocators_address");
    assert_contains(expect_status(0, RECORD "sh -c 'LD_PRELOAD=$LD_PRELOAD:$PROGRAMS/libown_preload.so exec "
                                            "\"$0\" takes_the_allocators_address' " FIXED),
                    "allocator of its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_watchpoint_shows_that_a_small_download_is_read),
        cmocka_unit_test(what_a_watchpoint_does_not_show_stays_unknown),
        cmocka_unit_test(without_watchpoints_the_recording_says_so),
        cmocka_unit_test(watchpoints_leave_the_programs_descriptors_alone),
        cmocka_unit_test(skipped_downloads_are_needed_by_a_sample),
        cmocka_unit_test(a_hash_shows_whether_an_uploads_source_changes),
        cmocka_unit_test(a_change_before_an_upload_is_not_taken_for_one_after_it),
        cmocka_unit_test(a_stub_for_malloc_is_no_allocator),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
