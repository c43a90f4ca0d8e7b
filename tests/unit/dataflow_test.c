#include "testing.h"
#include "trace.h"

enum {
    NEW = EVENT_BLOCKING | EVENT_CONTENT_CHANGED,
    SAME = EVENT_BLOCKING | EVENT_CONTENT_SAME,
};

#define assert_reason(copy, reason) assert_string_equal(reason_of(copy), reason)

static const char *reason_of(uint32_t index)
{
    if (!trace.is_analyzed)
        trace_analyze();
    return reason_name(analysis_copy(&trace.analysis, index)->reason);
}

static void use(uint32_t buffer)
{
    launch(LEGACY, buffer, 0);
    launch(LEGACY, buffer, 0);
}

TEST(a_duplicate_names_the_copy_that_put_the_bytes_there)
{
    uint32_t table = new_buffer(MEMORY_DEVICE);
    uint32_t first = copy(LEGACY, table, PAGEABLE, NEW);
    copy(LEGACY, table, PAGEABLE, SAME);
    uint32_t third = copy(LEGACY, table, PAGEABLE, SAME);
    use(table);
    assert_reason(first, "content_changed");
    assert_reason(third, "duplicate");
    assert_int_equal(analysis_copy(&trace.analysis, third)->witness, first);
}

TEST(bytes_left_from_an_earlier_allocation_are_no_duplicate)
{
    uint32_t old = new_buffer(MEMORY_DEVICE);
    copy(LEGACY, old, PAGEABLE, NEW);
    free_buffer(old);
    uint32_t reborn = new_buffer(MEMORY_DEVICE);
    trace.recording.allocations.items[reborn].address = trace.recording.allocations.items[old].address;
    uint32_t upload = copy(LEGACY, reborn, PAGEABLE, SAME);
    use(reborn);
    assert_reason(upload, "content_changed");
}

TEST(a_copy_that_nobody_checked_is_unknown)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t upload = copy(LEGACY, buffer, PAGEABLE, EVENT_BLOCKING);
    use(buffer);
    uint32_t download = copy(LEGACY, PAGEABLE, buffer, NEW);
    trace.recording.touches.items[trace.recording.touches.count - 2].flags &= ~(unsigned)TOUCH_WATCHED;
    assert_reason(upload, "not_checked");
    assert_reason(download, "unwatched");
}

TEST(a_round_trips_download_is_needless_only_if_the_host_does_not_read_it)
{
    uint32_t image = new_buffer(MEMORY_DEVICE);
    uint32_t unread = copy(LEGACY, PAGEABLE, image, NEW);
    uint32_t first_upload = copy(LEGACY, image, PAGEABLE, SAME);
    use(image);
    uint32_t read = copy(LEGACY, PAGEABLE, image, NEW);
    host_access(PAGEABLE, TOUCH_READ);
    uint32_t second_upload = copy(LEGACY, image, PAGEABLE, SAME);
    assert_reason(unread, "round_trip");
    assert_reason(first_upload, "round_trip");
    assert_reason(read, "host_read");
    assert_reason(second_upload, "round_trip");
}

TEST(an_upload_of_what_another_download_brought_is_no_round_trip)
{
    uint32_t buffers[] = {new_buffer(MEMORY_DEVICE), new_buffer(MEMORY_DEVICE)};
    copy(LEGACY, PAGEABLE, buffers[0], NEW);
    uint32_t other_download = copy(LEGACY, PAGEABLE, buffers[1], NEW);
    uint32_t upload = copy(LEGACY, buffers[0], PAGEABLE, SAME);
    assert_reason(upload, "duplicate");
    assert_reason(other_download, "device_read");
}

TEST(unread_bytes_are_overwritten_freed_or_left)
{
    uint32_t buffers[] = {new_buffer(MEMORY_DEVICE), new_buffer(MEMORY_DEVICE)};
    uint32_t overwritten = fill(LEGACY, buffers[0]);
    uint32_t freed = copy(LEGACY, buffers[0], PAGEABLE, NEW);
    free_buffer(buffers[0]);
    uint32_t left = fill(LEGACY, buffers[1]);
    assert_reason(overwritten, "overwritten");
    assert_reason(freed, "freed");
    assert_reason(left, "never_read");
}

TEST(what_is_only_partly_overwritten_can_still_be_read)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t whole = fill(LEGACY, buffer);
    fill(LEGACY, buffer);
    last_touch()->bytes /= 2;
    fill(LEGACY, buffer);
    last_touch()->flags |= TOUCH_SPARSE;
    use(buffer);
    assert_reason(whole, "device_read");
}

TEST(kernels_and_graphs_read_without_naming)
{
    uint32_t to_symbol = fill(LEGACY, new_buffer(MEMORY_SYMBOL));
    launch(LEGACY, 0, 0);
    uint32_t before_graph = fill(LEGACY, new_buffer(MEMORY_DEVICE));
    add_call(OP_GRAPH_LAUNCH, LEGACY, 0, EVENT_REACHES_ALL);
    assert_reason(to_symbol, "device_read");
    assert_reason(before_graph, "device_read");
}

TEST(a_stray_pointer_may_stand_for_any_buffer_on_the_device)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t doubted = fill(LEGACY, buffer);
    uint32_t download = copy(LEGACY, new_buffer(MEMORY_PINNED), new_buffer(MEMORY_DEVICE), NEW);
    event_at(launch(LEGACY, 0, 0))->flags |= EVENT_STRAY_POINTER;
    uint32_t later = fill(LEGACY, buffer);
    fill(LEGACY, buffer);
    use(buffer);
    assert_reason(doubted, "stray_pointer");
    assert_reason(download, "never_read");
    assert_reason(later, "overwritten");
}

TEST(a_certain_read_ends_the_doubt_about_a_stray_pointer)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t unchecked = copy(LEGACY, buffer, new_buffer(MEMORY_DEVICE), 0);
    event_at(launch(LEGACY, 0, 0))->flags |= EVENT_STRAY_POINTER;
    use(buffer);
    assert_reason(unchecked, "not_checked");
}

TEST(an_inner_pointer_may_stand_for_a_buffer_that_no_kernel_is_given)
{
    uint32_t named = new_buffer(MEMORY_DEVICE);
    uint32_t gone = new_buffer(MEMORY_DEVICE);
    uint32_t to_gone = fill(LEGACY, gone);
    use(named);
    free_buffer(gone);
    uint32_t to_named = fill(LEGACY, named);
    uint32_t to_unnamed = fill(LEGACY, new_buffer(MEMORY_DEVICE));
    event_at(launch(LEGACY, new_buffer(MEMORY_DEVICE), 0))->flags |= EVENT_INNER_POINTER;
    assert_reason(to_gone, "freed");
    assert_reason(to_named, "never_read");
    assert_reason(to_unnamed, "stray_pointer");
}

TEST(a_guess_does_not_hide_that_a_kernel_kept_the_address)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    at_line(1);
    launch(LEGACY, buffer, 0);
    at_line(2);
    for (int round = 0; round < 10; round++) {
        launch(LEGACY, buffer, 0);
        last_touch()->flags |= TOUCH_GUESSED;
    }
    uint32_t filled = fill(LEGACY, buffer);
    launch(LEGACY, 0, 0);
    assert_reason(filled, "device_read");
}

TEST(a_running_kernel_may_be_polling_for_the_bytes)
{
    uint32_t flag = new_buffer(MEMORY_DEVICE);
    use(flag);
    assert_reason(fill(new_stream(STREAM_NON_BLOCKING), flag), "race");
}

TEST(streams_that_each_upload_one_table_each_need_their_copy)
{
    uint32_t table = new_buffer(MEMORY_DEVICE);
    uint32_t source = new_buffer(MEMORY_PINNED);
    uint32_t streams[] = {new_stream(STREAM_NON_BLOCKING), new_stream(STREAM_NON_BLOCKING)};
    copy(streams[0], table, source, EVENT_CONTENT_CHANGED);
    uint32_t second = copy(streams[1], table, source, EVENT_CONTENT_SAME);
    launch(streams[1], table, 0);
    assert_int_not_equal(analysis_copy(trace_analyze(), second)->state, VERDICT_NEEDLESS);
}

TEST(a_small_download_that_happens_to_repeat_is_no_duplicate)
{
    uint32_t flag = new_buffer(MEMORY_DEVICE);
    uint32_t downloads[2];
    for (int i = 0; i < 2; i++) {
        use(flag);
        downloads[i] = copy(LEGACY, PAGEABLE, flag, SAME);
        last_touch()[0].bytes = 4;
        last_touch()[-1].bytes = 4;
        host_access(PAGEABLE, TOUCH_READ);
    }
    assert_reason(downloads[1], "host_read");
}

TEST(unwatched_ends_keep_a_download_from_being_called_unread)
{
    uint32_t download = copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), NEW);
    last_touch()[-1].flags ^= TOUCH_WATCHED | TOUCH_WATCHED_INSIDE;
    assert_reason(download, "unwatched_ends");
}

TEST(the_part_that_the_host_read_is_told)
{
    uint32_t download = copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), NEW);
    host_access(PAGEABLE, TOUCH_READ);
    last_touch()[-1].offset += BUFFER_BYTES / 2;
    last_touch()->offset += BUFFER_BYTES / 2;
    last_touch()->bytes = BUFFER_BYTES / 4;
    const struct copy_verdict *verdict = analysis_copy(trace_analyze(), download);
    assert_in_range(verdict->read_from, WHOLE_SHARE / 2 - 2, WHOLE_SHARE / 2 + 2);
    assert_in_range(verdict->read_share, WHOLE_SHARE / 4 - 2, WHOLE_SHARE / 4 + 4);
}

TEST(a_managed_variable_may_hold_any_address)
{
    set_process_flags(PROCESS_MANAGED_VARIABLES);
    uint32_t upload = copy(LEGACY, new_buffer(MEMORY_DEVICE), PAGEABLE, NEW);
    launch(LEGACY, 0, 0);
    assert_reason(upload, "content_changed");
}

TEST(managed_memory_that_was_not_searched_may_hold_any_address)
{
    uint32_t parameters = new_buffer(MEMORY_MANAGED);
    trace.recording.allocations.items[parameters].flags |= ALLOCATION_UNWATCHED;
    uint32_t upload = copy(LEGACY, new_buffer(MEMORY_DEVICE), PAGEABLE, NEW);
    use(parameters);
    assert_reason(upload, "content_changed");
}

TEST(a_set_up_kernel_may_store_one_buffers_address_in_another)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t object = new_buffer(MEMORY_DEVICE);
    launch(LEGACY, buffer, 0);
    launch(LEGACY, buffer, object);
    uint32_t upload = copy(LEGACY, buffer, PAGEABLE, NEW);
    launch(LEGACY, object, 0);
    assert_reason(upload, "content_changed");
}

TEST(a_kernel_may_read_ordinary_host_memory_that_it_is_given)
{
    uint32_t download = copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), NEW);
    launch(LEGACY, 0, 0);
    add_touch(PAGEABLE, TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE);
    assert_reason(download, "device_read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_duplicate_names_the_copy_that_put_the_bytes_there),
        TRACE_TEST(bytes_left_from_an_earlier_allocation_are_no_duplicate),
        TRACE_TEST(a_copy_that_nobody_checked_is_unknown),
        TRACE_TEST(a_round_trips_download_is_needless_only_if_the_host_does_not_read_it),
        TRACE_TEST(an_upload_of_what_another_download_brought_is_no_round_trip),
        TRACE_TEST(unread_bytes_are_overwritten_freed_or_left),
        TRACE_TEST(what_is_only_partly_overwritten_can_still_be_read),
        TRACE_TEST(kernels_and_graphs_read_without_naming),
        TRACE_TEST(a_stray_pointer_may_stand_for_any_buffer_on_the_device),
        TRACE_TEST(a_certain_read_ends_the_doubt_about_a_stray_pointer),
        TRACE_TEST(an_inner_pointer_may_stand_for_a_buffer_that_no_kernel_is_given),
        TRACE_TEST(a_guess_does_not_hide_that_a_kernel_kept_the_address),
        TRACE_TEST(a_running_kernel_may_be_polling_for_the_bytes),
        TRACE_TEST(streams_that_each_upload_one_table_each_need_their_copy),
        TRACE_TEST(a_small_download_that_happens_to_repeat_is_no_duplicate),
        TRACE_TEST(unwatched_ends_keep_a_download_from_being_called_unread),
        TRACE_TEST(the_part_that_the_host_read_is_told),
        TRACE_TEST(a_managed_variable_may_hold_any_address),
        TRACE_TEST(managed_memory_that_was_not_searched_may_hold_any_address),
        TRACE_TEST(a_set_up_kernel_may_store_one_buffers_address_in_another),
        TRACE_TEST(a_kernel_may_read_ordinary_host_memory_that_it_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
