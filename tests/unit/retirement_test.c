// Programs with a stream or a thread for each round. Each is judged within an allowance that has no fixed
// part, so the steps of the analysis have to grow with the calls alone.
#include "analyzer/findings/judging.h"
#include "testing.h"
#include "trace.h"

enum {
    ROUNDS = 10000,
    STEPS_FOR_AN_EVENT = 3000,
    POINTER = TOUCH_READ | TOUCH_WRITE | TOUCH_WHOLE,
};

static uint32_t first_waits[ROUNDS];
static uint32_t last_waits[ROUNDS];

// Without GPU times, which a trace keeps for a few streams only.
static void use(uint32_t stream, uint32_t buffer)
{
    add_call(OP_LAUNCH, stream, 0, 0);
    if (buffer != 0)
        add_touch(buffer, POINTER);
}

static uint32_t wait_for(uint32_t stream)
{
    return add_call(OP_STREAM_WAIT, stream, 0, 0);
}

static uint32_t create_stream(enum stream_kind kind)
{
    uint32_t stream = new_stream(kind);
    add_call(OP_STREAM_CREATE, stream, 0, 0);
    return stream;
}

static void judge(void)
{
    on_thread(0);
    add_call(OP_DEVICE_WAIT, 0, 0, 0);
    struct analysis *analysis = trace_analyze();
    struct effort effort = effort_allowed(trace.recording.events.count);
    effort.steps_left = STEPS_FOR_AN_EVENT * (int64_t)trace.recording.events.count;
    effort.steps_reserved = effort.steps_left - effort.steps_left / 4;
    judge_calls(analysis, effort);
    array_each (omission, &analysis->omissions)
        assert_string_not_equal(omission->cause, "gave_up");
}

static size_t count_with(const uint32_t *waits, enum reason reason)
{
    size_t count = 0;
    for (size_t i = 0; i < ROUNDS; i++)
        count += analysis_wait(&trace.analysis, waits[i])->reason == reason;
    return count;
}

static void round_in(uint32_t stream, uint32_t result, size_t round)
{
    use(stream, result);
    first_waits[round] = wait_for(stream);
    use(stream, result);
    last_waits[round] = wait_for(stream);
    host_access(result, TOUCH_READ);
}

TEST(a_stream_for_each_round_keeps_every_verdict)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    for (size_t round = 0; round < ROUNDS; round++) {
        uint32_t stream = create_stream(round % 2 ? STREAM_BLOCKING : STREAM_NON_BLOCKING);
        round_in(stream, result, round);
        add_call(OP_STREAM_DESTROY, stream, 0, 0);
        use(LEGACY, 0);
    }
    judge();
    assert_int_equal(count_with(first_waits, REASON_NONE), ROUNDS);
    assert_int_equal(count_with(last_waits, REASON_HOST_READ), ROUNDS);
}

TEST(so_does_a_thread_for_each_round_with_its_default_stream)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    for (size_t round = 0; round < ROUNDS; round++) {
        on_thread((uint32_t)round + 1);
        round_in(new_stream(STREAM_BLOCKING), result, round);
    }
    judge();
    assert_int_equal(count_with(first_waits, REASON_NONE), ROUNDS);
    assert_int_equal(count_with(last_waits, REASON_HOST_READ), ROUNDS);
}

TEST(threads_may_share_one_stream)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    for (size_t round = 0; round < ROUNDS; round++) {
        on_thread((uint32_t)round + 1);
        round_in(LEGACY, result, round);
    }
    judge();
    assert_int_equal(count_with(last_waits, REASON_HOST_READ), ROUNDS);
}

TEST(a_read_at_the_end_needs_the_wait_of_a_thread_that_ended_long_ago)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    uint32_t scratch = new_buffer(MEMORY_DEVICE);
    use(LEGACY, result);
    for (size_t round = 0; round < ROUNDS; round++) {
        on_thread((uint32_t)round + 1);
        uint32_t stream = create_stream(STREAM_NON_BLOCKING);
        use(stream, round == 7 ? result : scratch);
        first_waits[round] = wait_for(stream);
        use(stream, scratch);
        wait_for(stream);
    }
    on_thread(0);
    host_access(result, TOUCH_READ);
    judge();
    assert_int_equal(analysis_wait(&trace.analysis, first_waits[7])->reason, REASON_HOST_READ);
    assert_int_equal(count_with(first_waits, REASON_NONE), ROUNDS - 1);
}

// Each free may wait for all the streams so far, and no wait for one of them is needed.
TEST(where_nothing_settles_the_later_waits_are_unknown)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        uint32_t stream = create_stream(STREAM_NON_BLOCKING);
        uint32_t buffer = new_buffer(MEMORY_DEVICE);
        use(stream, buffer);
        last_waits[round] = wait_for(stream);
        add_call(OP_STREAM_DESTROY, stream, 0, 0);
        add_call(OP_FREE, 0, buffer, 0);
    }
    judge();
    assert_true(count_with(last_waits, REASON_TOO_TANGLED) > 0);
    assert_int_equal(count_with(last_waits, REASON_NONE) + count_with(last_waits, REASON_TOO_TANGLED),
                     ROUNDS);
}

TEST(an_unknown_call_gives_no_work_to_streams_that_are_made_later)
{
    uint32_t result = new_buffer(MEMORY_PINNED);
    for (size_t round = 0; round < ROUNDS; round++) {
        add_call(OP_UNKNOWN, 0, 0, EVENT_REACHES_ALL);
        uint32_t stream = create_stream(STREAM_NON_BLOCKING);
        round_in(stream, result, round);
        add_call(OP_STREAM_DESTROY, stream, 0, 0);
    }
    use(create_stream(STREAM_NON_BLOCKING), 0);
    judge();
    assert_int_equal(count_with(first_waits, REASON_NONE), ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_stream_for_each_round_keeps_every_verdict),
        TRACE_TEST(so_does_a_thread_for_each_round_with_its_default_stream),
        TRACE_TEST(threads_may_share_one_stream),
        TRACE_TEST(a_read_at_the_end_needs_the_wait_of_a_thread_that_ended_long_ago),
        TRACE_TEST(where_nothing_settles_the_later_waits_are_unknown),
        TRACE_TEST(an_unknown_call_gives_no_work_to_streams_that_are_made_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
