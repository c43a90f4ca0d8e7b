// Where the work of calls that were not timed is put. Times are in microseconds.
#include "store/estimates.h"
#include "testing.h"

enum {
    US = 1000,
    STREAM = 1,
    OTHER_STREAM = 2,
    CALL_US = 4,
    DELAY_US = 2,
};

static struct recording recording;
static struct event_shape shapes[16];

static uint32_t call(enum operation operation, uint64_t start_us, uint64_t end_us)
{
    array_push(&recording.events, (struct event){start_us * US, (end_us - start_us) * US, .context = 1,
                                                 .stream = STREAM, .object = 1, .operation = operation});
    shapes[recording.events.count - 1] = (struct event_shape){0};
    return (uint32_t)recording.events.count - 1;
}

static void timed(enum work_kind kind, uint32_t event, uint64_t start_us, uint64_t duration_us)
{
    shapes[event].shape = (uint16_t)(1 + kind);
    array_push(&recording.works,
               (struct work){start_us * US, duration_us * US, .event = event, .kind = kind});
}

static uint32_t untimed_launch(uint64_t start_us)
{
    uint32_t event = call(OP_LAUNCH, start_us, start_us + CALL_US);
    shapes[event] = (struct event_shape){1 + WORK_KERNEL, true};
    return event;
}

// With one timed launch, of a kernel of 50 µs.
static void begin(void)
{
    recording_free(&recording);
    recording_init(&recording);
    array_push(&recording.streams, (struct stream){1, STREAM_NON_BLOCKING});
    array_push(&recording.streams, (struct stream){1, STREAM_NON_BLOCKING});
    timed(WORK_KERNEL, call(OP_LAUNCH, 0, CALL_US), CALL_US + DELAY_US, 50);
}

static void estimate(void)
{
    estimates_add(&recording, 0, 0, shapes);
}

static void assert_work(size_t index, uint64_t start_us, uint64_t end_us)
{
    const struct work *work = &recording.works.items[index];
    assert_in_range(work->start_ns, start_us * US - 2, start_us * US + 2);
    assert_in_range(work->start_ns + work->duration_ns, end_us * US - 2, end_us * US + 2);
}

TEST(work_follows_its_call_and_its_stream)
{
    begin();
    uint32_t first = untimed_launch(1000);
    untimed_launch(1005);
    call(OP_STREAM_WAIT, 1010, 1110);
    estimate();
    assert_work(1, 1006, 1056);
    assert_work(2, 1056, 1106);
    assert_int_equal(recording.events.items[first].flags, EVENT_UNTIMED);
    assert_int_equal(recording.events.items[0].flags, 0);
}

TEST(work_ends_before_the_wait_for_it_does)
{
    begin();
    untimed_launch(1000);
    untimed_launch(1005);
    call(OP_DEVICE_WAIT, 1010, 1066);
    untimed_launch(2000);
    call(OP_STREAM_QUERY, 2052, 2053);
    estimate();
    assert_work(1, 1006, 1036);
    assert_work(2, 1036, 1066);
    assert_work(3, 2003, 2053);
}

TEST(a_wait_for_an_event_moves_the_work_after_it)
{
    begin();
    untimed_launch(1000);
    call(OP_EVENT_RECORD, 1005, 1006);
    untimed_launch(1010);
    call(OP_EVENT_WAIT, 1020, 3000);
    estimate();
    assert_work(1, 1006, 3000);
    assert_work(2, 3000, 3050);
}

TEST(timed_work_that_starts_late_shows_that_the_estimates_took_longer)
{
    begin();
    untimed_launch(1000);
    timed(WORK_KERNEL, call(OP_LAUNCH, 1005, 1009), 2000, 50);
    estimate();
    assert_work(1, 1006, 2000);
    assert_work(2, 2000, 2050);
}

TEST(a_download_waits_like_any_wait)
{
    begin();
    timed(WORK_DOWNLOAD, call(OP_COPY, 100, 110), 105, 2);
    untimed_launch(1000);
    shapes[call(OP_COPY, 1005, 2000)] = (struct event_shape){1 + WORK_DOWNLOAD, true};
    estimate();
    assert_work(2, 1006, 1995);
    assert_work(3, 1995, 1997);
}

TEST(a_long_wait_with_another_cause_changes_nothing)
{
    begin();
    untimed_launch(1000);
    uint32_t other = call(OP_LAUNCH, 1005, 1009);
    recording.events.items[other].stream = OTHER_STREAM;
    timed(WORK_MEMSET, other, 1011, 980);
    call(OP_DEVICE_WAIT, 1010, 2000);
    untimed_launch(3000);
    call(OP_HOST_FUNCTION, 3005, 3006);
    call(OP_STREAM_WAIT, 3010, 4000);
    untimed_launch(5000);
    call(OP_STREAM_WAIT, 900000, 900200);
    estimate();
    assert_work(1, 1006, 1056);
    assert_work(3, 3006, 3056);
    assert_work(4, 5006, 5056);
}

TEST(only_work_that_ran_and_was_seen_before_is_estimated)
{
    begin();
    uint32_t failed = untimed_launch(1000);
    uint32_t unseen = untimed_launch(2000);
    recording.events.items[failed].flags = EVENT_FAILED;
    shapes[unseen].shape = 99;
    estimate();
    assert_int_equal(recording.works.count, 1);
    assert_int_equal(recording.events.items[failed].flags, EVENT_FAILED);
    assert_int_equal(recording.events.items[unseen].flags, EVENT_UNTIMED);
}

TEST(only_a_rank_keeps_its_long_wait_for_the_gpu)
{
    for (uint32_t job_size = 1; job_size <= 2; job_size++) {
        begin();
        recording.works.items[0].start_ns = (uint64_t)(CALL_US + 270) * US;
        array_push(&recording.ranks, (struct rank){0, 0, job_size});
        untimed_launch(1000);
        estimate();
        uint64_t start_us = 1000 + CALL_US + (job_size == 1 ? 20 : 270);
        assert_work(1, start_us, start_us + 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_follows_its_call_and_its_stream),
        cmocka_unit_test(work_ends_before_the_wait_for_it_does),
        cmocka_unit_test(a_wait_for_an_event_moves_the_work_after_it),
        cmocka_unit_test(timed_work_that_starts_late_shows_that_the_estimates_took_longer),
        cmocka_unit_test(a_download_waits_like_any_wait),
        cmocka_unit_test(a_long_wait_with_another_cause_changes_nothing),
        cmocka_unit_test(only_a_rank_keeps_its_long_wait_for_the_gpu),
        cmocka_unit_test(only_work_that_ran_and_was_seen_before_is_estimated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
