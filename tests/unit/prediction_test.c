// What a replay takes out of the recorded times, and how sure its savings are.
#include "analyzer/findings/copy_costs.h"
#include "analyzer/findings/saving_range.h"
#include "costs.h"
#include "testing.h"
#include "trace.h"

enum {
    ROUNDS = 2000,
    COLLECTOR_NS = 1000,
    CALL_NS = 40 * MICROSECOND,
};

#define assert_about(value, expected) assert_in_range(value, (expected) / 100 * 98, (expected) / 100 * 102)
#define LESS_A_TENTH(time_ns) ((time_ns) / 10 * 9)
#define PLUS_A_TENTH(time_ns) ((time_ns) / 10 * 11)

static uint32_t timed_call(enum operation operation, uint64_t collector_ns, uint64_t own_ns)
{
    host_works(collector_ns);
    uint32_t index = add_call(operation, 0, 0, 0);
    event_at(index)->overhead_ns = (uint32_t)collector_ns;
    event_at(index)->duration_ns = own_ns;
    host_works(own_ns);
    return index;
}

static void calibrate(const char *name, uint64_t time_ns)
{
    array_push(&trace.recording.costs, (struct cost){name, 1000 * time_ns});
}

// In the second half of the run, the collector and the calls take this many times as long.
static void run_in_two_halves(uint64_t collector_factor, uint64_t call_factor)
{
    for (int round = 0; round < ROUNDS; round++)
        timed_call(OP_OTHER, COLLECTOR_NS, CALL_NS);
    for (int round = 0; round < ROUNDS; round++)
        timed_call(OP_OTHER, collector_factor * COLLECTOR_NS, call_factor * CALL_NS);
}

TEST(a_stretch_in_which_the_host_was_slow_goes_at_the_quiet_pace)
{
    run_in_two_halves(2, 2);
    assert_about(trace_analyze()->run_ns, 2 * ROUNDS * CALL_NS);
}

TEST(calls_that_grow_longer_by_themselves_stay_so)
{
    run_in_two_halves(1, 2);
    assert_int_equal(trace_analyze()->run_ns, 3 * ROUNDS * CALL_NS);
}

TEST(a_busier_collector_does_not_shorten_the_calls)
{
    run_in_two_halves(3, 1);
    assert_int_equal(trace_analyze()->run_ns, 2 * ROUNDS * CALL_NS);
}

static struct saving_range range_of_dropping_every_call(void)
{
    const struct analysis *analysis = trace_analyze();
    change_list changes = {0};
    for (uint32_t i = 0; i < trace.recording.events.count; i++)
        array_push(&changes, (struct change){.event = i, .flags = CHANGE_DROP});
    change_selection selection = {0};
    change_selection_add(&selection, &changes);
    struct saving_range range =
        range_of_changes(analysis, &selection, analysis_saving_ns(analysis, &changes));
    array_free(&selection);
    array_free(&changes);
    return range;
}

TEST(a_range_reaches_up_to_the_recorded_pace)
{
    run_in_two_halves(2, 2);
    struct saving_range range = range_of_dropping_every_call();
    assert_true(range.is_wide);
    assert_about(range.low_ns, LESS_A_TENTH(2 * ROUNDS * CALL_NS));
    assert_int_equal(range.high_ns, PLUS_A_TENTH(3 * ROUNDS * CALL_NS));
}

TEST(a_range_reaches_down_to_the_quickest_calls_without_a_witness)
{
    run_in_two_halves(1, 2);
    struct saving_range range = range_of_dropping_every_call();
    assert_about(range.low_ns, LESS_A_TENTH(2 * ROUNDS * CALL_NS));
    assert_int_equal(range.high_ns, PLUS_A_TENTH(3 * ROUNDS * CALL_NS));
}

TEST(a_steady_run_has_no_range_to_tell)
{
    run_in_two_halves(1, 1);
    struct saving_range range = range_of_dropping_every_call();
    assert_true(range.is_known);
    assert_false(range.is_wide);
}

TEST(the_estimated_cost_of_tracing_may_be_off_by_its_own_size)
{
    calibrate(COST_TRACED_ALLOCATION, CALL_NS / 4);
    for (int round = 0; round < ROUNDS; round++)
        timed_call(OP_FREE, COLLECTOR_NS, CALL_NS);
    struct saving_range range = range_of_dropping_every_call();
    assert_int_equal(trace.analysis.run_ns, ROUNDS * CALL_NS / 8 * 7);
    assert_int_equal(range.low_ns, LESS_A_TENTH(ROUNDS * CALL_NS / 8 * 6));
    assert_int_equal(range.high_ns, PLUS_A_TENTH(ROUNDS * CALL_NS));
}

static int64_t gap_left_of(uint64_t gap_ns)
{
    uint32_t last = 0;
    for (int round = 0; round < ROUNDS; round++) {
        host_works(gap_ns);
        last = timed_call(OP_OTHER, COLLECTOR_NS, CALL_NS);
    }
    return analysis_timing(trace_analyze(), last).gap_ns;
}

TEST(the_time_between_calls_in_a_row_is_cuptis)
{
    assert_int_equal(gap_left_of(COLLECTOR_NS / 3), 0);
}

TEST(host_work_between_all_calls_stays)
{
    assert_int_equal(gap_left_of(CALL_NS), CALL_NS - COLLECTOR_NS);
}

TEST(the_delivery_of_a_fault_is_taken_out)
{
    calibrate(COST_GUARD_FAULT, 3 * MICROSECOND);
    uint32_t buffer = new_buffer(MEMORY_PINNED);
    host_works(10 * MICROSECOND);
    uint32_t access = host_access(buffer, TOUCH_READ);
    assert_int_equal(analysis_timing(trace_analyze(), access).gap_ns, 7 * MICROSECOND);
}

TEST(cuptis_set_up_inside_a_call_is_taken_out_once)
{
    uint32_t call = timed_call(OP_OTHER, 0, 10 * MILLISECOND);
    array_push(&trace.recording.spans, (struct span){MILLISECOND, 4 * MILLISECOND, SPAN_COLLECTOR});
    array_push(&trace.recording.spans, (struct span){2 * MILLISECOND, MILLISECOND, SPAN_COLLECTOR});
    array_push(&trace.recording.spans, (struct span){6 * MILLISECOND, MILLISECOND, SPAN_CODE_LOAD});
    assert_int_equal(analysis_timing(trace_analyze(), call).own_ns, 6 * MILLISECOND);
}

// Thread 1 enters a launch while thread 0 holds the stream with a copy, and gets in only after thread 0's
// next round. So its kernel runs after work whose calls began later.
TEST(threads_that_share_a_stream_take_no_longer_than_they_did)
{
    uint32_t on_device = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < 10; round++) {
        on_thread(0);
        launch(LEGACY, 0, 0);
        uint64_t entered_ns = trace.now_ns + MICROSECOND;
        copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
        on_thread(1);
        uint32_t overtaken = add_call(OP_LAUNCH, LEGACY, 0, 0);
        size_t its_work = trace.recording.works.count;
        array_push(&trace.recording.works, (struct work){.duration_ns = MILLISECOND, .event = overtaken});
        on_thread(0);
        launch(LEGACY, 0, 0);
        copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
        event_at(overtaken)->start_ns = entered_ns;
        event_at(overtaken)->duration_ns = trace.now_ns - entered_ns;
        trace.recording.works.items[its_work].start_ns = trace.now_ns;
        trace.stream_ends_ns[LEGACY] = trace.now_ns + MILLISECOND;
    }
    wait_for_device();
    assert_about(trace_analyze()->end_ns, trace.now_ns);
}

TEST(threads_that_start_together_all_follow_the_one_that_started_them)
{
    uint32_t before = timed_call(OP_OTHER, 0, MILLISECOND);
    on_thread(1);
    event_at(add_call(OP_OTHER, 0, 0, 0))->duration_ns = MILLISECOND;
    on_thread(2);
    uint32_t second = timed_call(OP_OTHER, 0, MILLISECOND);
    assert_int_equal(analysis_timing(trace_analyze(), second).after, before);
}

// On a slow host the kernel is done before the copy begins, and on a quick one it is not.
static void assert_readback_found_after(uint64_t host_ns)
{
    uint32_t on_device = new_buffer(MEMORY_DEVICE);
    trace.work_ns = 10 * MICROSECOND;
    for (int round = 0; round < ROUNDS; round++) {
        at_line(2);
        launch(LEGACY, on_device, 0);
        host_works(host_ns);
        at_line(3);
        copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
        array_last(&trace.recording.works)->size = sizeof(float);
        host_access(PAGEABLE, TOUCH_READ);
        host_works(host_ns);
    }
    size_t readbacks = 0;
    const struct analysis *analysis = trace_analyze();
    array_each (finding, &analysis->findings)
        readbacks += strcmp(finding->detector->kind, "sync.readback") == 0;
    assert_int_equal(readbacks, 1);
}

TEST(a_readback_is_found_on_a_quick_host)
{
    assert_readback_found_after(5 * MICROSECOND);
}

TEST(a_readback_is_found_on_a_slow_host)
{
    assert_readback_found_after(15 * MICROSECOND);
}

// Each launch takes four times as long as its kernel.
static void launch_short_kernel(uint32_t buffer)
{
    trace.work_ns = CALL_NS / 4;
    event_at(launch(LEGACY, buffer, 0))->duration_ns = CALL_NS;
    host_works(CALL_NS);
}

TEST(a_graph_goes_at_the_pace_of_its_kernels)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    at_line(2);
    launch_short_kernel(buffer);
    array_last(&trace.recording.events)->duration_ns += 100 * MILLISECOND; // it loads the kernel
    host_works(100 * MILLISECOND);
    for (int round = 0; round < ROUNDS; round++)
        launch_short_kernel(buffer);
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->findings.count, 1);
    assert_about(analysis->findings.items[0].saving_ns, ROUNDS * CALL_NS / 4 * 3);
}

// As a library does, the second function records an event.
TEST(the_launches_of_one_row_are_one_fix_whichever_functions_make_them)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t event = new_cuda_event();
    for (int round = 0; round < ROUNDS; round++) {
        at_line(2);
        launch_short_kernel(buffer);
        at_line(3, 4);
        launch_short_kernel(buffer);
        add_call(OP_EVENT_RECORD, LEGACY, event, 0);
    }
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->findings.count, 2);
    assert_int_equal(analysis->groups.count, 1);
}

// No launch is queued for long, so the usual pause is taken from the slow start on an idle GPU.
TEST(queued_work_pauses_no_longer_than_it_did)
{
    trace.work_ns = MICROSECOND;
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < ROUNDS; round++) {
        launch(LEGACY, buffer, 0);
        fill(LEGACY, buffer);
        fill(LEGACY, buffer);
        for (size_t back = 1; back <= 3; back++)
            trace.recording.works.items[trace.recording.works.count - back].start_ns += 2 * MICROSECOND;
        trace.stream_ends_ns[LEGACY] += 2 * MICROSECOND;
        wait_for_stream(LEGACY);
    }
    assert_about(trace_analyze()->run_ns, ROUNDS * 5 * MICROSECOND);
}

static int64_t own_time_of_upload(unsigned flags)
{
    calibrate(COST_COPY_TRIP, 7 * MICROSECOND);
    calibrate(COST_COPY_CALL, 2 * MICROSECOND);
    trace.work_ns = CALL_NS;
    uint32_t upload = copy(LEGACY, new_buffer(MEMORY_DEVICE), PAGEABLE, EVENT_BLOCKING | flags);
    return analysis_timing(trace_analyze(), upload).own_ns;
}

TEST(a_repeated_upload_loses_its_wait_for_the_collectors_kernel)
{
    assert_int_equal(own_time_of_upload(EVENT_CONTENT_SAME), CALL_NS - 5 * MICROSECOND);
}

TEST(an_upload_of_new_bytes_had_no_such_wait)
{
    assert_int_equal(own_time_of_upload(EVENT_CONTENT_CHANGED), CALL_NS);
}

TEST(a_range_reaches_down_to_half_of_a_guess)
{
    host_works(2 * MILLISECOND);
    struct change guess = {timed_call(OP_OTHER, 0, CALL_NS), .extra_ns = -MILLISECOND};
    const struct change *selected = &guess;
    struct saving_range range =
        range_of_changes(trace_analyze(), &(change_selection){&selected, 1}, MILLISECOND);
    assert_int_equal(range.low_ns, LESS_A_TENTH(MILLISECOND / 2));
    assert_int_equal(range.high_ns, PLUS_A_TENTH(MILLISECOND));
}

TEST(a_change_that_two_findings_share_counts_once)
{
    host_works(4 * MILLISECOND);
    struct change shared = {timed_call(OP_OTHER, 0, CALL_NS), .extra_ns = -MILLISECOND};
    struct change changes[] = {shared, shared};
    changes[1].flags = CHANGE_BORROWED;
    assert_about(analysis_saving_ns(trace_analyze(), &(change_list){changes, COUNT_OF(changes)}),
                 MILLISECOND);
}

// Of two downloads in a row, after host work that includes the clearing of both their buffers.
static int64_t saving_without_clearing(uint64_t host_ns)
{
    const uint64_t picoseconds_a_byte = 100;
    array_push(&trace.recording.costs, (struct cost){COST_COMPARE_BYTE, picoseconds_a_byte});
    uint32_t on_device = new_buffer(MEMORY_DEVICE);
    host_works(host_ns);
    uint32_t first = copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
    uint32_t second = copy(LEGACY, PAGEABLE, on_device, EVENT_BLOCKING);
    const struct analysis *analysis = trace_analyze();
    struct change changes[] = {uncleared_destination(analysis, first),
                               uncleared_destination(analysis, second)};
    return analysis_saving_ns(analysis, &(change_list){changes, COUNT_OF(changes)});
}

TEST(clearing_a_buffer_takes_no_longer_than_a_pass_over_it)
{
    assert_about(saving_without_clearing(MILLISECOND), 2 * BUFFER_BYTES / 10);
}

TEST(no_more_host_work_goes_than_there_was)
{
    assert_int_equal(saving_without_clearing(50 * MICROSECOND), 50 * MICROSECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_stretch_in_which_the_host_was_slow_goes_at_the_quiet_pace),
        TRACE_TEST(calls_that_grow_longer_by_themselves_stay_so),
        TRACE_TEST(a_busier_collector_does_not_shorten_the_calls),
        TRACE_TEST(a_range_reaches_up_to_the_recorded_pace),
        TRACE_TEST(a_range_reaches_down_to_the_quickest_calls_without_a_witness),
        TRACE_TEST(a_steady_run_has_no_range_to_tell),
        TRACE_TEST(the_estimated_cost_of_tracing_may_be_off_by_its_own_size),
        TRACE_TEST(the_time_between_calls_in_a_row_is_cuptis),
        TRACE_TEST(host_work_between_all_calls_stays),
        TRACE_TEST(the_delivery_of_a_fault_is_taken_out),
        TRACE_TEST(cuptis_set_up_inside_a_call_is_taken_out_once),
        TRACE_TEST(threads_that_share_a_stream_take_no_longer_than_they_did),
        TRACE_TEST(threads_that_start_together_all_follow_the_one_that_started_them),
        TRACE_TEST(a_readback_is_found_on_a_quick_host),
        TRACE_TEST(a_readback_is_found_on_a_slow_host),
        TRACE_TEST(a_graph_goes_at_the_pace_of_its_kernels),
        TRACE_TEST(the_launches_of_one_row_are_one_fix_whichever_functions_make_them),
        TRACE_TEST(queued_work_pauses_no_longer_than_it_did),
        TRACE_TEST(a_repeated_upload_loses_its_wait_for_the_collectors_kernel),
        TRACE_TEST(an_upload_of_new_bytes_had_no_such_wait),
        TRACE_TEST(a_range_reaches_down_to_half_of_a_guess),
        TRACE_TEST(a_change_that_two_findings_share_counts_once),
        TRACE_TEST(clearing_a_buffer_takes_no_longer_than_a_pass_over_it),
        TRACE_TEST(no_more_host_work_goes_than_there_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
