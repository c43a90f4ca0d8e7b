// Each rule of the ordering model, in a trace where it decides the verdict.
#include "analyzer/findings/judging.h"
#include "testing.h"
#include "trace.h"

#define assert_needless(wait) assert_string_equal(reason_of(wait), "nothing_depends")
#define assert_reason(wait, reason) assert_string_equal(reason_of(wait), reason)

// A last wait takes the blame for errors, so that it is not the one under test.
static const char *reason_of(uint32_t wait)
{
    if (!trace.is_analyzed) {
        wait_for_device();
        trace_analyze();
    }
    assert_int_not_equal(analysis_wait(&trace.analysis, wait)->state, VERDICT_NONE);
    return reason_name(analysis_wait(&trace.analysis, wait)->reason);
}

// Two launches, so that the buffer does not look like one whose address a set-up kernel kept.
static uint32_t used_buffer(enum memory_kind kind)
{
    uint32_t buffer = new_buffer(kind);
    launch(LEGACY, buffer, 0);
    launch(LEGACY, buffer, 0);
    wait_for_device();
    read_clock();
    return buffer;
}

static uint32_t wait_between(uint32_t first_stream, uint32_t second_stream)
{
    uint32_t buffer = used_buffer(MEMORY_DEVICE);
    launch(first_stream, buffer, 0);
    uint32_t wait = wait_for_stream(first_stream);
    launch(second_stream, buffer, 0);
    return wait;
}

TEST(one_stream_orders_its_own_work)
{
    assert_needless(wait_between(LEGACY, LEGACY));
}

TEST(the_legacy_stream_takes_turns_with_blocking_streams)
{
    uint32_t blocking = new_stream(STREAM_BLOCKING);
    uint32_t waits[] = {wait_between(blocking, LEGACY), wait_between(LEGACY, blocking)};
    assert_needless(waits[1]);
    assert_string_not_equal(reason_of(waits[0]), "stream_order");
}

TEST(other_streams_need_the_wait)
{
    uint32_t blocking[] = {new_stream(STREAM_BLOCKING), new_stream(STREAM_BLOCKING)};
    uint32_t apart = new_stream(STREAM_NON_BLOCKING);
    uint32_t waits[] = {wait_between(blocking[0], blocking[1]), wait_between(apart, LEGACY),
                        wait_between(LEGACY, apart)};
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        assert_reason(waits[i], "stream_order");
}

TEST(streams_that_share_no_memory_need_no_wait)
{
    uint32_t buffers[] = {used_buffer(MEMORY_DEVICE), used_buffer(MEMORY_DEVICE)};
    launch(new_stream(STREAM_NON_BLOCKING), buffers[0], 0);
    uint32_t wait = wait_for_device();
    launch(new_stream(STREAM_NON_BLOCKING), buffers[1], 0);
    assert_needless(wait);
}

TEST(two_readers_need_no_wait)
{
    uint32_t source = new_buffer(MEMORY_DEVICE);
    copy(new_stream(STREAM_NON_BLOCKING), new_buffer(MEMORY_DEVICE), source, 0);
    uint32_t wait = wait_for_device();
    copy(new_stream(STREAM_NON_BLOCKING), new_buffer(MEMORY_DEVICE), source, 0);
    assert_needless(wait);
}

TEST(an_event_orders_only_the_work_before_its_record)
{
    uint32_t buffer = used_buffer(MEMORY_DEVICE);
    uint32_t streams[] = {new_stream(STREAM_NON_BLOCKING), new_stream(STREAM_NON_BLOCKING)};
    uint32_t event = new_cuda_event();
    launch(streams[0], buffer, 0);
    add_call(OP_EVENT_RECORD, streams[0], event, 0);
    uint32_t spare = wait_for_stream(streams[0]);
    add_call(OP_STREAM_JOIN, streams[1], event, 0);
    launch(streams[1], buffer, 0);
    add_call(OP_EVENT_RECORD, streams[1], event, 0);
    launch(streams[1], buffer, 0);
    uint32_t needed = wait_for_stream(streams[1]);
    add_call(OP_STREAM_JOIN, streams[0], event, 0);
    launch(streams[0], buffer, 0);
    assert_needless(spare);
    assert_reason(needed, "stream_order");
}

TEST(the_host_needs_a_wait_for_each_kind_of_memory_that_it_shares)
{
    const enum memory_kind kinds[] = {MEMORY_PINNED, MEMORY_REGISTERED, MEMORY_MANAGED};
    uint32_t waits[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint32_t buffer = used_buffer(kinds[i]);
        launch(LEGACY, buffer, 0);
        waits[i] = wait_for_device();
        host_access(buffer, TOUCH_READ);
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_reason(waits[i], "host_read");
}

static uint32_t wait_before_touching_a_source(uint32_t source, unsigned flags)
{
    copy(LEGACY, used_buffer(MEMORY_DEVICE), source, EVENT_CONTENT_CHANGED);
    uint32_t wait = wait_for_device();
    host_access(source, flags);
    wait_for_device();
    return wait;
}

TEST(an_uploads_source_may_be_read_but_not_changed)
{
    uint32_t before_write = wait_before_touching_a_source(new_buffer(MEMORY_PINNED), TOUCH_WRITE);
    uint32_t before_free = wait_before_touching_a_source(PAGEABLE, TOUCH_WRITE | TOUCH_RELEASED);
    uint32_t before_read = wait_before_touching_a_source(new_buffer(MEMORY_PINNED), TOUCH_READ);
    assert_reason(before_write, "host_write");
    assert_reason(before_free, "host_free");
    assert_needless(before_read);
}

TEST(of_two_waits_one_stays)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    launch(LEGACY, buffer, 0);
    uint32_t first = wait_for_stream(LEGACY);
    uint32_t second = wait_for_device();
    host_access(buffer, TOUCH_READ);
    assert_needless(first);
    assert_reason(second, "host_read");
}

TEST(a_needed_blocking_download_is_a_wait)
{
    uint32_t mapped = used_buffer(MEMORY_PINNED);
    uint32_t on_device = used_buffer(MEMORY_DEVICE);
    launch(LEGACY, mapped, on_device);
    uint32_t wait = wait_for_device();
    copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
    host_access(PAGEABLE, TOUCH_READ);
    host_access(mapped, TOUCH_READ);
    assert_needless(wait);
}

TEST(a_copy_that_may_go_has_to_leave_its_wait)
{
    uint32_t mapped = used_buffer(MEMORY_PINNED);
    uint32_t on_device = used_buffer(MEMORY_DEVICE);
    launch(LEGACY, mapped, 0);
    uint32_t unread = copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
    host_access(mapped, TOUCH_READ);
    assert_reason(unread, "host_read");
    assert_int_equal(analysis_copy(&trace.analysis, unread)->state, VERDICT_NEEDLESS);
}

TEST(a_free_excuses_no_wait_but_may_be_relied_on)
{
    uint32_t mapped = used_buffer(MEMORY_PINNED);
    uint32_t scratch[] = {used_buffer(MEMORY_DEVICE), used_buffer(MEMORY_DEVICE)};
    launch(LEGACY, mapped, scratch[0]);
    uint32_t wait = wait_for_device();
    uint32_t spare_free = free_buffer(scratch[0]);
    host_access(mapped, TOUCH_READ);
    launch(LEGACY, mapped, scratch[1]);
    uint32_t only_wait = free_buffer(scratch[1]);
    host_access(mapped, TOUCH_READ);
    assert_reason(wait, "host_read");
    assert_needless(spare_free);
    assert_reason(only_wait, "host_read");
}

TEST(a_free_in_a_stream_follows_only_that_stream)
{
    uint32_t buffers[] = {used_buffer(MEMORY_DEVICE), used_buffer(MEMORY_DEVICE)};
    uint32_t user = new_stream(STREAM_NON_BLOCKING);
    launch(user, buffers[0], 0);
    uint32_t spare = wait_for_stream(user);
    add_call(OP_FREE, user, buffers[0], EVENT_STREAM_ORDERED);
    launch(user, buffers[1], 0);
    uint32_t needed = wait_for_stream(user);
    add_call(OP_FREE, new_stream(STREAM_NON_BLOCKING), buffers[1], EVENT_STREAM_ORDERED);
    assert_needless(spare);
    assert_reason(needed, "stream_order");
}

TEST(another_thread_may_rely_on_the_first_wait)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    launch(LEGACY, buffer, 0);
    uint32_t first = wait_for_device();
    wait_for_device();
    on_thread(1);
    host_access(buffer, TOUCH_READ);
    on_thread(0);
    assert_reason(first, "host_read");
}

TEST(a_wait_for_one_device_leaves_the_other_running)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    launch(LEGACY, buffer, 0);
    uint32_t own_device = wait_for_device();
    trace.context = 2;
    launch(new_stream(STREAM_LEGACY), 0, 0);
    uint32_t other_device = wait_for_device();
    host_access(buffer, TOUCH_READ);
    assert_reason(own_device, "host_read");
    assert_needless(other_device);
}

TEST(a_clock_read_needs_the_last_wait_before_it)
{
    launch(LEGACY, 0, 0);
    uint32_t first = wait_for_device();
    launch(LEGACY, 0, 0);
    uint32_t second = wait_for_device();
    read_clock();
    assert_needless(first);
    assert_reason(second, "clock");
}

TEST(an_events_time_needs_the_work_of_other_streams)
{
    uint32_t event = new_cuda_event();
    launch(new_stream(STREAM_NON_BLOCKING), 0, 0);
    uint32_t for_other_stream = wait_for_device();
    launch(LEGACY, 0, 0);
    uint32_t for_own_stream = wait_for_stream(LEGACY);
    add_call(OP_EVENT_RECORD, LEGACY, event, 0);
    uint32_t for_event = add_call(OP_EVENT_WAIT, 0, event, 0);
    event_at(add_call(OP_EVENT_TIME, 0, event, 0))->other = event;
    assert_reason(for_other_stream, "event_time");
    assert_needless(for_own_stream);
    assert_reason(for_event, "event_time");
}

TEST(a_successful_query_needs_earlier_waits_and_spares_later_ones)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    launch(LEGACY, buffer, 0);
    uint32_t before = wait_for_device();
    add_call(OP_STREAM_QUERY, LEGACY, 0, 0);
    launch(LEGACY, buffer, 0);
    add_call(OP_STREAM_QUERY, LEGACY, 0, 0);
    uint32_t after = wait_for_device();
    host_access(buffer, TOUCH_READ);
    assert_reason(before, "query");
    assert_needless(after);
}

TEST(output_errors_and_teardown_keep_a_wait)
{
    launch(LEGACY, 0, 0);
    uint32_t printed = add_call(OP_DEVICE_WAIT, 0, 0, EVENT_PRINTED);
    uint32_t failed = add_call(OP_DEVICE_WAIT, 0, 0, EVENT_FAILED);
    launch(LEGACY, 0, 0);
    uint32_t before_unload = wait_for_device();
    add_call(OP_MODULE_UNLOAD, 0, 0, 0);
    launch(LEGACY, 0, 0);
    uint32_t last = wait_for_device();
    trace_analyze();
    assert_reason(printed, "device_output");
    assert_reason(failed, "error");
    assert_reason(before_unload, "teardown");
    assert_reason(last, "error");
}

static uint32_t wait_before_reading_unnamed(uint32_t buffer)
{
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    host_access(buffer, TOUCH_READ);
    return wait;
}

TEST(a_kernel_reaches_what_was_published_or_handed_over)
{
    uint32_t private = wait_before_reading_unnamed(used_buffer(MEMORY_PINNED));
    uint32_t published = used_buffer(MEMORY_PINNED);
    copy(LEGACY, used_buffer(MEMORY_DEVICE), PAGEABLE, EVENT_BLOCKING);
    add_touch(published, TOUCH_PUBLISHED);
    uint32_t for_published = wait_before_reading_unnamed(published);
    uint32_t handed_over = new_buffer(MEMORY_PINNED);
    at_line(2);
    launch(LEGACY, handed_over, 0);
    wait_for_device();
    read_clock();
    uint32_t for_handed_over = wait_before_reading_unnamed(handed_over);
    assert_needless(private);
    assert_reason(for_published, "host_read");
    assert_reason(for_handed_over, "host_read");
}

TEST(any_kernel_may_read_a_symbol)
{
    uint32_t symbol = new_buffer(MEMORY_SYMBOL);
    copy(LEGACY, symbol, new_buffer(MEMORY_PINNED), 0);
    uint32_t wait = wait_for_stream(LEGACY);
    launch(new_stream(STREAM_NON_BLOCKING), 0, 0);
    assert_reason(wait, "stream_order");
}

TEST(captured_work_does_not_run_but_its_graph_does)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    event_at(launch(LEGACY, buffer, 0))->flags |= EVENT_CAPTURED;
    uint32_t after_capture = wait_for_device();
    host_access(buffer, TOUCH_READ);
    add_call(OP_GRAPH_LAUNCH, LEGACY, 0, EVENT_REACHES_ALL);
    uint32_t after_graph = wait_for_device();
    host_access(buffer, TOUCH_READ);
    assert_needless(after_capture);
    assert_reason(after_graph, "host_read");
}

TEST(a_new_allocation_at_an_old_address_is_another_buffer)
{
    uint32_t old = used_buffer(MEMORY_PINNED);
    launch(LEGACY, old, 0);
    free_buffer(old);
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    uint32_t reborn = new_buffer(MEMORY_PINNED);
    trace.recording.allocations.items[reborn].address = trace.recording.allocations.items[old].address;
    host_access(reborn, TOUCH_WRITE);
    assert_needless(wait);
}

static uint32_t wait_after_kernel_on(unsigned allocation_flags)
{
    uint32_t buffer = used_buffer(MEMORY_REGISTERED);
    trace.recording.allocations.items[buffer].flags = allocation_flags;
    launch(LEGACY, buffer, 0);
    return wait_for_device();
}

TEST(what_is_out_of_sight_keeps_the_first_wait)
{
    uint32_t shared = wait_after_kernel_on(ALLOCATION_SHARED);
    uint32_t unwatched = wait_after_kernel_on(ALLOCATION_UNWATCHED);
    add_call(OP_HOST_FUNCTION, LEGACY, 0, EVENT_REACHES_ALL);
    uint32_t host_function = wait_for_device();
    add_call(OP_UNKNOWN, 0, 0, EVENT_REACHES_ALL);
    uint32_t unknown_call = wait_for_device();
    assert_reason(shared, "other_process");
    assert_reason(unwatched, "unwatched");
    assert_reason(host_function, "host_function");
    assert_reason(unknown_call, "unknown_call");
}

TEST(an_event_of_another_process_keeps_its_wait)
{
    assert_reason(add_call(OP_EVENT_WAIT, 0, 1, 0), "other_process");
}

TEST(an_access_before_the_wait_hides_those_after_it)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    launch(LEGACY, buffer, 0);
    host_access(buffer, TOUCH_READ);
    assert_reason(wait_for_device(), "early_access");
}

TEST(a_neighbours_access_may_be_ours)
{
    uint32_t buffers[] = {used_buffer(MEMORY_PINNED), used_buffer(MEMORY_PINNED)};
    launch(LEGACY, buffers[0], 0);
    uint32_t wait = wait_for_device();
    host_access(buffers[1], TOUCH_READ);
    add_touch(buffers[0], TOUCH_READ | TOUCH_UNCERTAIN);
    assert_reason(wait, "neighbour");
}

TEST(device_variables_may_join_any_two_kernels)
{
    set_process_flags(PROCESS_DEVICE_VARIABLES);
    launch(new_stream(STREAM_NON_BLOCKING), 0, 0);
    uint32_t wait = wait_for_device();
    launch(LEGACY, 0, 0);
    assert_reason(wait, "device_variables");
}

TEST(nothing_is_needless_in_a_recording_with_gaps)
{
    set_process_flags(PROCESS_HAS_GAPS);
    assert_reason(wait_between(LEGACY, LEGACY), "no_evidence");
}

TEST(the_end_of_a_run_that_was_cut_short_is_unknown)
{
    set_process_flags(PROCESS_CUT_SHORT);
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    trace_analyze();
    assert_reason(wait, "cut_short");
}

TEST(a_wait_that_covers_another_threads_work_by_luck_spares_no_later_one)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    on_thread(1);
    launch(LEGACY, result, 0);
    on_thread(0);
    copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), EVENT_BLOCKING | EVENT_CONTENT_CHANGED);
    host_access(PAGEABLE, TOUCH_READ);
    uint32_t wait = wait_for_device();
    host_access(result, TOUCH_READ);
    assert_reason(wait, "host_read");
}

// As PyTorch's backward pass does, another thread gives the stream work too.
TEST(a_threads_own_work_is_covered_by_no_luck_in_a_shared_stream)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    uint32_t source = new_buffer(MEMORY_DEVICE);
    on_thread(1);
    fill(LEGACY, new_buffer(MEMORY_DEVICE));
    on_thread(0);
    copy(LEGACY, result, source, 0);
    copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), EVENT_BLOCKING | EVENT_CONTENT_CHANGED);
    host_access(PAGEABLE, TOUCH_READ);
    uint32_t wait = wait_for_device();
    host_access(result, TOUCH_READ);
    wait_for_device();
    assert_reason(wait, "nothing_depends");
}

TEST(work_of_two_threads_on_one_buffer_is_nobodys_own)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    uint32_t source = new_buffer(MEMORY_DEVICE);
    copy(LEGACY, result, source, 0);
    on_thread(1);
    copy(LEGACY, result, source, 0);
    on_thread(0);
    copy(LEGACY, result, source, 0);
    copy(LEGACY, PAGEABLE, new_buffer(MEMORY_DEVICE), EVENT_BLOCKING | EVENT_CONTENT_CHANGED);
    host_access(PAGEABLE, TOUCH_READ);
    uint32_t wait = wait_for_device();
    host_access(result, TOUCH_READ);
    wait_for_device();
    assert_reason(wait, "host_read");
}

TEST(one_threads_read_hides_those_of_the_others)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    launch(LEGACY, result, 0);
    on_thread(1);
    uint32_t earlier = wait_for_device();
    on_thread(0);
    wait_for_device();
    host_access(result, TOUCH_READ);
    on_thread(2);
    uint32_t later = wait_for_device();
    on_thread(0);
    launch(LEGACY, 0, 0);
    assert_reason(earlier, "early_access");
    assert_reason(later, "early_access");
}

TEST(an_access_after_a_free_is_still_early)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    uint32_t temporary = new_buffer(MEMORY_DEVICE);
    launch(LEGACY, result, 0);
    free_buffer(temporary);
    host_access(result, TOUCH_WRITE);
    uint32_t wait = wait_for_device();
    launch(LEGACY, 0, 0);
    assert_reason(wait, "early_access");
}

TEST(a_graph_may_record_an_event)
{
    uint32_t stream = new_stream(STREAM_BLOCKING);
    uint32_t done = new_cuda_event();
    add_call(OP_EVENT_RECORD, stream, done, EVENT_CAPTURED);
    add_call(OP_GRAPH_LAUNCH, stream, 0, EVENT_REACHES_ALL);
    assert_reason(add_call(OP_EVENT_WAIT, 0, done, 0), "graph_event");
}

TEST(an_unknown_call_may_record_an_event)
{
    uint32_t done = new_cuda_event();
    add_call(OP_UNKNOWN, 0, 0, EVENT_REACHES_ALL);
    uint32_t doubtful = add_call(OP_EVENT_WAIT, 0, done, 0);
    add_call(OP_EVENT_RECORD, LEGACY, done, 0);
    wait_for_device();
    uint32_t spare = add_call(OP_EVENT_WAIT, 0, done, 0);
    assert_reason(doubtful, "unknown_call");
    assert_needless(spare);
}

static uint32_t wait_before_asking_about_a_graphs_event(enum operation question)
{
    uint32_t done = new_cuda_event();
    add_call(OP_EVENT_RECORD, LEGACY, done, EVENT_CAPTURED);
    add_call(OP_GRAPH_LAUNCH, LEGACY, 0, EVENT_REACHES_ALL);
    uint32_t wait = wait_for_stream(LEGACY);
    event_at(add_call(question, 0, done, 0))->other = done;
    return wait;
}

TEST(a_graph_has_to_end_before_its_events_are_asked_about)
{
    uint32_t timed = wait_before_asking_about_a_graphs_event(OP_EVENT_TIME);
    uint32_t queried = wait_before_asking_about_a_graphs_event(OP_EVENT_QUERY);
    assert_reason(timed, "event_time");
    assert_reason(queried, "query");
}

static uint32_t wait_after_a_replaced_record(enum operation use)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    uint32_t streams[] = {new_stream(STREAM_NON_BLOCKING), new_stream(STREAM_NON_BLOCKING)};
    uint32_t done = new_cuda_event();
    launch(streams[0], buffer, 0);
    add_call(OP_EVENT_RECORD, streams[0], done, 0);
    add_call(OP_EVENT_RECORD, streams[1], done, EVENT_CAPTURED);
    add_call(use, streams[1], done, 0);
    wait_for_stream(streams[1]);
    uint32_t wait = wait_for_stream(streams[0]);
    host_access(buffer, TOUCH_READ);
    return wait;
}

TEST(a_record_that_a_graph_may_have_replaced_excuses_no_wait)
{
    uint32_t waits[] = {wait_after_a_replaced_record(OP_EVENT_WAIT),
                        wait_after_a_replaced_record(OP_EVENT_QUERY),
                        wait_after_a_replaced_record(OP_STREAM_JOIN)};
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        assert_reason(waits[i], "host_read");
}

TEST(a_destroyed_events_handle_may_come_back_from_another_process)
{
    uint32_t handle = new_cuda_event();
    add_call(OP_EVENT_DESTROY, 0, handle, 0);
    launch(new_stream(STREAM_NON_BLOCKING), 0, 0);
    uint32_t wait = wait_for_device();
    add_call(OP_EVENT_RECORD, LEGACY, handle, 0);
    assert_reason(wait, "other_process");
}

TEST(a_wait_that_failed_excuses_no_other)
{
    uint32_t buffer = used_buffer(MEMORY_PINNED);
    launch(LEGACY, buffer, 0);
    add_call(OP_DEVICE_WAIT, 0, 0, EVENT_FAILED);
    uint32_t wait = wait_for_device();
    host_access(buffer, TOUCH_READ);
    assert_reason(wait, "host_read");
}

TEST(a_memset_of_pinned_memory_that_may_go_has_to_leave_its_wait)
{
    uint32_t mapped = used_buffer(MEMORY_PINNED);
    uint32_t scratch = new_buffer(MEMORY_PINNED);
    launch(LEGACY, mapped, 0);
    uint32_t unread = fill(LEGACY, scratch);
    last_touch()->flags |= TOUCH_WATCHED;
    host_access(mapped, TOUCH_READ);
    assert_reason(unread, "host_read");
    assert_int_equal(analysis_copy(&trace.analysis, unread)->state, VERDICT_NEEDLESS);
}

static void at_call_inside(const char *function)
{
    id_array frames = {0};
    struct frame inside = {.function = intern_name(&trace.interner, function)};
    struct frame outside = trace.recording.frames.items[0];
    array_push(&frames, intern_frame(&trace.interner, inside));
    array_push(&frames, intern_frame(&trace.interner, outside));
    trace.stack = intern_stack(&trace.interner, &frames);
    array_free(&frames);
}

static uint32_t wait_before_an_early_start_inside(const char *function)
{
    at_line(1);
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    at_call_inside(function);
    event_at(launch(LEGACY, 0, 0))->flags |= EVENT_STARTS_EARLY;
    return wait;
}

TEST(an_early_start_needs_the_wait_unless_a_library_answers_for_it)
{
    uint32_t spare = wait_before_an_early_start_inside("cublasSgemm_v2");
    uint32_t needed = wait_before_an_early_start_inside("cudaLaunchKernelExC");
    assert_needless(spare);
    assert_reason(needed, "stream_order");
}

TEST(nothing_is_needless_where_the_order_takes_too_long_to_follow)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t overwritten = fill(LEGACY, buffer);
    uint32_t wait = wait_for_device();
    fill(LEGACY, buffer);
    wait_for_device();
    struct analysis *analysis = trace_analyze();
    assert_needless(wait);
    assert_int_equal(analysis_copy(analysis, overwritten)->state, VERDICT_NEEDLESS);

    judge_calls(analysis, (struct effort){.steps_left = 5, .bytes_left = INT32_MAX});
    assert_reason(wait, "too_tangled");
    assert_int_equal(analysis_copy(analysis, overwritten)->state, VERDICT_UNKNOWN);
    assert_contains(array_last(&analysis->omissions)->text, "no wait or copy is called needless");
}

TEST(a_destroyed_stream_still_passes_its_order_to_the_legacy_stream)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t apart = new_stream(STREAM_NON_BLOCKING);
    uint32_t blocking = new_stream(STREAM_BLOCKING);
    uint32_t done = new_cuda_event();
    launch(apart, buffer, 0);
    add_call(OP_EVENT_RECORD, apart, done, 0);
    add_call(OP_STREAM_JOIN, blocking, done, 0);
    add_call(OP_EVENT_DESTROY, 0, done, 0);
    add_call(OP_STREAM_DESTROY, blocking, 0, 0);
    uint32_t wait = wait_for_stream(apart);
    launch(LEGACY, buffer, 0);
    wait_for_device();
    assert_needless(wait);
}

// Only a crafted recording has this.
TEST(the_number_of_a_cuda_event_is_never_taken_for_an_allocation)
{
    const uint32_t past_all_allocations = 150;
    for (int i = 0; i < 100; i++)
        launch(LEGACY, 0, 0);
    add_call(OP_OTHER, LEGACY, past_all_allocations, EVENT_STREAM_ORDERED);
    assert_needless(wait_for_device());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(one_stream_orders_its_own_work),
        TRACE_TEST(the_legacy_stream_takes_turns_with_blocking_streams),
        TRACE_TEST(other_streams_need_the_wait),
        TRACE_TEST(streams_that_share_no_memory_need_no_wait),
        TRACE_TEST(two_readers_need_no_wait),
        TRACE_TEST(an_event_orders_only_the_work_before_its_record),
        TRACE_TEST(the_host_needs_a_wait_for_each_kind_of_memory_that_it_shares),
        TRACE_TEST(an_uploads_source_may_be_read_but_not_changed),
        TRACE_TEST(of_two_waits_one_stays),
        TRACE_TEST(a_needed_blocking_download_is_a_wait),
        TRACE_TEST(a_copy_that_may_go_has_to_leave_its_wait),
        TRACE_TEST(a_free_excuses_no_wait_but_may_be_relied_on),
        TRACE_TEST(a_free_in_a_stream_follows_only_that_stream),
        TRACE_TEST(another_thread_may_rely_on_the_first_wait),
        TRACE_TEST(a_wait_for_one_device_leaves_the_other_running),
        TRACE_TEST(a_clock_read_needs_the_last_wait_before_it),
        TRACE_TEST(an_events_time_needs_the_work_of_other_streams),
        TRACE_TEST(a_successful_query_needs_earlier_waits_and_spares_later_ones),
        TRACE_TEST(output_errors_and_teardown_keep_a_wait),
        TRACE_TEST(a_kernel_reaches_what_was_published_or_handed_over),
        TRACE_TEST(any_kernel_may_read_a_symbol),
        TRACE_TEST(captured_work_does_not_run_but_its_graph_does),
        TRACE_TEST(a_new_allocation_at_an_old_address_is_another_buffer),
        TRACE_TEST(what_is_out_of_sight_keeps_the_first_wait),
        TRACE_TEST(an_event_of_another_process_keeps_its_wait),
        TRACE_TEST(an_access_before_the_wait_hides_those_after_it),
        TRACE_TEST(a_neighbours_access_may_be_ours),
        TRACE_TEST(device_variables_may_join_any_two_kernels),
        TRACE_TEST(nothing_is_needless_in_a_recording_with_gaps),
        TRACE_TEST(the_end_of_a_run_that_was_cut_short_is_unknown),
        TRACE_TEST(a_wait_that_covers_another_threads_work_by_luck_spares_no_later_one),
        TRACE_TEST(a_threads_own_work_is_covered_by_no_luck_in_a_shared_stream),
        TRACE_TEST(work_of_two_threads_on_one_buffer_is_nobodys_own),
        TRACE_TEST(one_threads_read_hides_those_of_the_others),
        TRACE_TEST(an_access_after_a_free_is_still_early),
        TRACE_TEST(a_graph_may_record_an_event),
        TRACE_TEST(an_unknown_call_may_record_an_event),
        TRACE_TEST(a_graph_has_to_end_before_its_events_are_asked_about),
        TRACE_TEST(a_record_that_a_graph_may_have_replaced_excuses_no_wait),
        TRACE_TEST(a_destroyed_events_handle_may_come_back_from_another_process),
        TRACE_TEST(a_wait_that_failed_excuses_no_other),
        TRACE_TEST(a_memset_of_pinned_memory_that_may_go_has_to_leave_its_wait),
        TRACE_TEST(an_early_start_needs_the_wait_unless_a_library_answers_for_it),
        TRACE_TEST(nothing_is_needless_where_the_order_takes_too_long_to_follow),
        TRACE_TEST(a_destroyed_stream_still_passes_its_order_to_the_legacy_stream),
        TRACE_TEST(the_number_of_a_cuda_event_is_never_taken_for_an_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
