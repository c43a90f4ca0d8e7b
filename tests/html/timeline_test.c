// Timelines that can be worked out by hand.
#include "analyzer/timeline/timeline_slices.h"
#include "testing.h"
#include "trace.h"

enum {
    NO_LIMIT = 1 << 30
};

static struct timeline timeline;

static int end_timeline(void **state)
{
    timeline_free(&timeline);
    return trace_end(state);
}

#define TIMELINE_TEST(name) cmocka_unit_test_setup_teardown(name, trace_begin, end_timeline)

// With one finding that makes this change, in place of those that the detectors find.
static void make_with(struct change change, size_t most_items)
{
    struct analysis *analysis = trace_analyze();
    struct finding finding = {.path = analysis_path_of(analysis, change.event)};
    array_push(&finding.changes, change);
    array_each (found, &analysis->findings)
        array_free(&found->changes);
    analysis->findings.count = 0;
    array_push(&analysis->findings, finding);
    timeline_make(&timeline, analysis, most_items);
}

// The call's slice if `piece` is 0, and else that of its work. The start is -1 if there is none.
static struct timeline_slice slice_of(enum timeline_clock clock, uint32_t event, uint32_t piece)
{
    uint32_t item = 0;
    while (timeline.items.items[item].event != event)
        item++;
    item += piece;
    struct timeline_slices slices;
    struct timeline_slice found = {-1};
    timeline_slices_make(&slices, &timeline, clock);
    array_each (slice, &slices.of_lane[timeline.items.items[item].lane]) {
        if (slice->item == item)
            found = *slice;
    }
    timeline_slices_free(&slices);
    return found;
}

static int64_t end_ms(enum timeline_clock clock)
{
    struct timeline_slices slices;
    timeline_slices_make(&slices, &timeline, clock);
    int64_t end_ns = slices.end_ns;
    timeline_slices_free(&slices);
    return end_ns / MILLISECOND;
}

#define assert_slice_ms(slice, start, duration, waiting)             \
    do {                                                             \
        struct timeline_slice found = (slice);                       \
        assert_int_equal(found.start_ns, (start)*MILLISECOND);       \
        assert_int_equal(found.duration_ns, (duration)*MILLISECOND); \
        assert_int_equal(found.waiting_ns, (waiting)*MILLISECOND);   \
    } while (0)

TEST(only_the_measured_clock_has_the_collectors_time)
{
    host_works(5 * MILLISECOND);
    uint32_t kernel = launch(LEGACY, 0, 0);
    event_at(kernel)->overhead_ns = 2 * MILLISECOND;
    uint32_t wait = wait_for_device();
    timeline_make(&timeline, trace_analyze(), NO_LIMIT);
    assert_slice_ms(slice_of(TIMELINE_MEASURED, kernel, 1), 5, 1, 0);
    assert_slice_ms(slice_of(TIMELINE_MEASURED, wait, 0), 5, 1, 1);
    assert_slice_ms(slice_of(TIMELINE_RECORDED, kernel, 1), 3, 1, 0);
    assert_slice_ms(slice_of(TIMELINE_RECORDED, wait, 0), 3, 1, 1);
    assert_int_equal(end_ms(TIMELINE_MEASURED), 6);
    assert_int_equal(end_ms(TIMELINE_RECORDED), 4);
}

TEST(a_removed_copy_leaves_an_empty_slice_and_no_work)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    uint32_t upload = copy(LEGACY, buffer, PAGEABLE, EVENT_BLOCKING);
    uint32_t kernel = launch(LEGACY, buffer, 0);
    make_with((struct change){upload, CHANGE_DROP}, NO_LIMIT);
    assert_slice_ms(slice_of(TIMELINE_RECORDED, upload, 1), 1, 1, 0);
    assert_slice_ms(slice_of(TIMELINE_RECORDED, kernel, 1), 2, 1, 0);
    assert_slice_ms(slice_of(TIMELINE_PREDICTED, upload, 0), 1, 0, 0);
    assert_int_equal(slice_of(TIMELINE_PREDICTED, upload, 1).start_ns, -1);
    assert_slice_ms(slice_of(TIMELINE_PREDICTED, kernel, 1), 1, 1, 0);
}

TEST(a_moved_wait_stands_before_its_target)
{
    trace.work_ns = 10 * MILLISECOND;
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    host_works(6 * MILLISECOND);
    make_with((struct change){wait, CHANGE_DEFER, read_clock()}, NO_LIMIT);
    assert_slice_ms(slice_of(TIMELINE_RECORDED, wait, 0), 0, 10, 10);
    assert_slice_ms(slice_of(TIMELINE_PREDICTED, wait, 0), 6, 4, 4);
}

TEST(a_graphs_kernels_keep_their_places_within_it)
{
    trace.work_ns = 2 * MILLISECOND;
    uint32_t graph = launch(LEGACY, 0, 0);
    event_at(graph)->operation = OP_GRAPH_LAUNCH;
    array_push(&trace.recording.works, (struct work){4 * MILLISECOND, 4 * MILLISECOND, .event = graph});
    make_with((struct change){graph, CHANGE_WORK, .work_ns = 4 * MILLISECOND}, NO_LIMIT);
    assert_slice_ms(slice_of(TIMELINE_RECORDED, graph, 2), 4, 4, 0);
    assert_slice_ms(slice_of(TIMELINE_PREDICTED, graph, 1), 0, 1, 0);
    assert_slice_ms(slice_of(TIMELINE_PREDICTED, graph, 2), 2, 2, 0);
}

TEST(threads_come_before_streams_and_an_idle_stream_has_no_lane)
{
    uint32_t stream = new_stream(STREAM_NON_BLOCKING);
    launch(stream, 0, 0);
    on_thread(1);
    wait_for_stream(stream);
    timeline_make(&timeline, trace_analyze(), NO_LIMIT);
    assert_int_equal(timeline.lanes.count, 3);
    assert_false(timeline.lanes.items[1].is_stream);
    assert_true(timeline.lanes.items[2].is_stream);
    assert_int_equal(timeline.lanes.items[2].number, stream);
}

TEST(a_cut_keeps_the_beginning_and_the_time_of_the_whole_run)
{
    uint32_t last_wait = 0;
    for (int round = 0; round < 10; round++) {
        host_works(MILLISECOND);
        launch(LEGACY, 0, 0);
        last_wait = wait_for_device();
    }
    host_works(MILLISECOND);
    make_with((struct change){last_wait, CHANGE_DROP}, 11);
    assert_int_equal(timeline.items.count, 1 + 3 * 3);
    assert_int_equal(timeline.shown_calls, 1 + 3 * 2);
    assert_int_equal(timeline.all_calls, 1 + 10 * 2);
    assert_int_equal(end_ms(TIMELINE_RECORDED), 21);
    assert_int_equal(end_ms(TIMELINE_PREDICTED), 20);
    assert_int_equal(timeline_calls_of_group(&timeline, &(struct finding_group){0, 1}).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TIMELINE_TEST(only_the_measured_clock_has_the_collectors_time),
        TIMELINE_TEST(a_removed_copy_leaves_an_empty_slice_and_no_work),
        TIMELINE_TEST(a_moved_wait_stands_before_its_target),
        TIMELINE_TEST(a_graphs_kernels_keep_their_places_within_it),
        TIMELINE_TEST(threads_come_before_streams_and_an_idle_stream_has_no_lane),
        TIMELINE_TEST(a_cut_keeps_the_beginning_and_the_time_of_the_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
