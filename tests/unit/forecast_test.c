// What-ifs, sets of changes and critical paths that can be worked out by hand.
#include "analyzer/forecast/forecast.h"
#include "costs.h"
#include "testing.h"
#include "trace.h"

static struct forecast forecast;

static int end_forecast(void **state)
{
    forecast_free(&forecast);
    return trace_end(state);
}

#define FORECAST_TEST(name) cmocka_unit_test_setup_teardown(name, trace_begin, end_forecast)

static void ask(const char *question)
{
    struct forecast_item item = {0};
    struct error error;
    assert_true(what_if_parse(&item.what_if, &trace.recording.arena, question, &error));
    array_push(&forecast.items, item);
}

static int64_t saving_ms(void)
{
    forecast_make(&forecast, trace_analyze());
    return forecast.saving_ns / MILLISECOND;
}

static uint32_t run_kernel(const char *name, uint32_t stream, uint64_t milliseconds)
{
    trace.work_ns = milliseconds * MILLISECOND;
    uint32_t index = launch(stream, 0, 0);
    array_last(&trace.recording.works)->name = intern_name(&trace.interner, name);
    return index;
}

static void assert_part(size_t rank, uint32_t event, enum activity activity, int64_t milliseconds)
{
    assert_true(rank < forecast.path.count);
    assert_int_equal(forecast.path.items[rank].event, event);
    assert_int_equal(forecast.path.items[rank].activity, activity);
    assert_int_equal(forecast.path.items[rank].time_ns / MILLISECOND, milliseconds);
}

TEST(the_critical_path_leaves_out_what_runs_beside_it)
{
    at_line(1);
    uint32_t slow = run_kernel("slow()", new_stream(STREAM_NON_BLOCKING), 20);
    at_line(2);
    run_kernel("quick()", LEGACY, 5);
    host_works(8 * MILLISECOND);
    at_line(3);
    wait_for_device();
    host_works(4 * MILLISECOND);
    at_line(4);
    uint32_t clock = read_clock();
    assert_int_equal(saving_ms(), 0);
    assert_int_equal(forecast.path.count, 2);
    assert_part(0, slow, ACTIVITY_GPU, 20);
    assert_part(1, clock, ACTIVITY_HOST, 4);
}

TEST(a_faster_kernel_gains_only_until_the_host_decides)
{
    run_kernel("void solve<float>(float*)", LEGACY, 20);
    host_works(14 * MILLISECOND);
    uint32_t wait = wait_for_device();
    ask("kernel:solve=2");
    assert_int_equal(saving_ms(), 6);
    assert_part(0, wait, ACTIVITY_HOST, 14);
}

TEST(two_kernels_side_by_side_only_pay_together)
{
    run_kernel("left()", new_stream(STREAM_NON_BLOCKING), 20);
    run_kernel("right()", LEGACY, 20);
    wait_for_device();
    ask("kernel:left=2x");
    ask("kernel:r*=4");
    assert_int_equal(saving_ms(), 10);
    assert_int_equal(forecast.items.items[0].alone_ns, 0);
    assert_int_equal(forecast.items.items[0].added_ns, 10 * MILLISECOND);
    assert_true(forecast.items.items[0].is_rough);
}

TEST(a_faster_link_helps_pinned_copies_alone)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t pinned = new_buffer(MEMORY_PINNED);
    trace.work_ns = 8 * MILLISECOND;
    copy(LEGACY, buffer, pinned, 0);
    copy(LEGACY, pinned, buffer, EVENT_BLOCKING);
    copy(LEGACY, PAGEABLE, buffer, EVENT_BLOCKING);
    ask("link=4");
    assert_int_equal(saving_ms(), 12);
    assert_int_equal(forecast.items.items[0].calls, 2);
}

TEST(a_buffer_is_pinned_at_one_line_and_then_gains_from_the_link)
{
    const uint64_t four_milliseconds_a_buffer = 4000ULL * MILLISECOND / BUFFER_BYTES;
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    array_push(&trace.recording.costs, (struct cost){COST_PINNED_DOWNLOAD_BYTE, four_milliseconds_a_buffer});
    trace.work_ns = 10 * MILLISECOND;
    for (uint32_t line = 7; line <= 8; line++) {
        at_line(line);
        copy(LEGACY, PAGEABLE, buffer, EVENT_BLOCKING);
    }
    ask("link=2");
    ask("pinned:program.cu:8");
    assert_int_equal(saving_ms(), 8);
    assert_int_equal(forecast.items.items[1].calls, 1);
}

static void launch_slowly(uint64_t milliseconds)
{
    event_at(run_kernel("short()", LEGACY, 0))->duration_ns = milliseconds * MILLISECOND;
    host_works(milliseconds * MILLISECOND);
}

TEST(free_launches_save_their_own_time)
{
    launch_slowly(3);
    launch_slowly(2);
    ask("free-launches");
    assert_int_equal(saving_ms(), 5);
}

TEST(the_cost_of_tracing_is_taken_out_of_each_launch)
{
    array_push(&trace.recording.costs, (struct cost){COST_TRACED_LAUNCH, 2000ULL * MILLISECOND});
    launch_slowly(10);
    launch_slowly(2);
    assert_int_equal(saving_ms(), 0);
    assert_int_equal(forecast.recorded_ns, 12 * MILLISECOND);
    assert_int_equal(trace.analysis.run_ns, 9 * MILLISECOND);
}

TEST(a_full_queue_holds_the_host_back)
{
    const int queue_depth = 1024;
    change_list changes = {0};
    for (int i = 0; i < queue_depth + 500; i++) {
        run_kernel("step()", LEGACY, 1);
        array_push(&changes, (struct change){.event = wait_for_device(), .flags = CHANGE_DROP});
    }
    host_works(5000ULL * MILLISECOND);
    assert_int_equal(analysis_saving_ns(trace_analyze(), &changes) / MILLISECOND, queue_depth);
    array_free(&changes);
}

TEST(a_what_if_that_makes_no_sense_is_refused)
{
    const char *const questions[] = {"",         "link",    "link=",        "link=0",  "link=-2",
                                     "link=nan", "link=2y", "kernel:solve", "pinned=2"};
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        struct what_if what_if;
        struct error error;
        assert_false(what_if_parse(&what_if, &trace.recording.arena, questions[i], &error));
        assert_contains(error.message, questions[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORECAST_TEST(the_critical_path_leaves_out_what_runs_beside_it),
        FORECAST_TEST(a_faster_kernel_gains_only_until_the_host_decides),
        FORECAST_TEST(two_kernels_side_by_side_only_pay_together),
        FORECAST_TEST(a_faster_link_helps_pinned_copies_alone),
        FORECAST_TEST(a_buffer_is_pinned_at_one_line_and_then_gains_from_the_link),
        FORECAST_TEST(free_launches_save_their_own_time),
        FORECAST_TEST(the_cost_of_tracing_is_taken_out_of_each_launch),
        FORECAST_TEST(a_full_queue_holds_the_host_back),
        FORECAST_TEST(a_what_if_that_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
