// Threads in one legacy stream: what their own streams save, and what rules those out.
#include "analyzer/findings/shared_stream.h"
#include "testing.h"
#include "trace.h"

enum {
    WORKERS = 4,
    ROUNDS = 10,
    MULTIPROCESSORS = 8,
    LAUNCH_LINE = 10,
    WAIT_LINE = 11,
};

static uint32_t buffers[WORKERS];

static void set_up(bool shares_buffer)
{
    array_push(&trace.recording.devices, (struct device){.name = "GPU",
                                                         .multiprocessors = MULTIPROCESSORS,
                                                         .threads_per_multiprocessor = 1024,
                                                         .blocks_per_multiprocessor = 1,
                                                         .registers_per_multiprocessor = 65536,
                                                         .shared_bytes_per_multiprocessor = 65536});
    for (size_t i = 0; i < WORKERS; i++)
        buffers[i] = shares_buffer && i > 0 ? buffers[0] : new_buffer(MEMORY_DEVICE);
}

static void launch_on_each_thread(uint64_t blocks)
{
    at_line(LAUNCH_LINE);
    for (uint32_t i = 0; i < WORKERS; i++) {
        on_thread(i + 1);
        launch(LEGACY, buffers[i], 0);
        array_last(&trace.recording.works)->size = blocks;
        array_last(&trace.recording.works)->block_threads = 32;
    }
}

// All block at the same time.
static void wait_on_each_thread(void)
{
    uint64_t start_ns = trace.now_ns;
    at_line(WAIT_LINE);
    for (uint32_t i = 0; i < WORKERS; i++) {
        on_thread(i + 1);
        trace.now_ns = start_ns;
        wait_for_device();
    }
}

static void run_rounds(uint64_t blocks)
{
    for (int round = 0; round < ROUNDS; round++) {
        launch_on_each_thread(blocks);
        wait_on_each_thread();
    }
    on_thread(0);
    at_line(20);
}

static const struct finding *the_finding(void)
{
    const struct analysis *analysis = trace_analyze();
    array_each (finding, &analysis->findings) {
        if (same_string(finding->detector->kind, "sync.shared_stream"))
            return finding;
    }
    return NULL;
}

static void assert_saves_ms(const struct finding *finding, int64_t expected_ms)
{
    assert_non_null(finding);
    assert_in_range(finding->saving_ns, expected_ms * MILLISECOND - MILLISECOND / 2,
                    expected_ms * MILLISECOND + MILLISECOND / 2);
}

TEST(small_kernels_all_run_side_by_side)
{
    set_up(false);
    run_rounds(1);
    const struct finding *finding = the_finding();
    assert_saves_ms(finding, (int64_t)(WORKERS - 1) * ROUNDS);
    assert_int_equal(finding->path->operation, OP_DEVICE_WAIT);
    assert_int_equal(trace.analysis.shared_stream->hazards.sharing, SHARING_NONE);
}

TEST(kernels_that_take_half_the_gpu_run_in_pairs)
{
    set_up(false);
    run_rounds(MULTIPROCESSORS / 2);
    assert_saves_ms(the_finding(), (int64_t)WORKERS / 2 * ROUNDS);
}

TEST(kernels_that_fill_the_gpu_gain_nothing)
{
    set_up(false);
    run_rounds(MULTIPROCESSORS);
    assert_null(the_finding());
}

TEST(the_main_threads_download_still_follows_all_work)
{
    set_up(false);
    for (int round = 0; round < ROUNDS; round++)
        launch_on_each_thread(1);
    on_thread(0);
    at_line(20);
    copy(LEGACY, PAGEABLE, buffers[0], EVENT_BLOCKING);
    assert_saves_ms(the_finding(), (int64_t)(WORKERS - 1) * ROUNDS);
    assert_int_equal(trace.analysis.shared_stream->hazards.sharing, SHARING_NONE);
    assert_true(trace.analysis.shared_stream->hazards.leaves_work);
}

TEST(threads_that_take_turns_by_themselves_have_no_finding)
{
    set_up(false);
    for (uint32_t i = 0; i < WORKERS * ROUNDS; i++) {
        on_thread(1 + i % WORKERS);
        at_line(LAUNCH_LINE);
        launch(LEGACY, buffers[i % WORKERS], 0);
        at_line(WAIT_LINE);
        wait_for_device();
    }
    assert_null(the_finding());
}

TEST(a_result_that_all_threads_add_to_needs_the_one_stream)
{
    set_up(true);
    run_rounds(1);
    copy(LEGACY, PAGEABLE, buffers[0], EVENT_BLOCKING);
    assert_null(the_finding());
}

TEST(a_buffer_that_kernels_may_only_read_is_named_in_the_advice)
{
    set_up(true);
    run_rounds(1);
    assert_contains(the_finding()->advice, "the kernels of several threads can reach");
    assert_int_equal(trace.analysis.shared_stream->hazards.sharing, SHARING_BY_KERNELS);
}

TEST(a_fill_of_another_threads_buffer_needs_the_one_stream)
{
    set_up(false);
    run_rounds(1);
    on_thread(1);
    fill(LEGACY, buffers[1]);
    run_rounds(1);
    assert_null(the_finding());
}

TEST(a_kernel_that_may_reach_anything_is_not_apart)
{
    set_up(false);
    launch_on_each_thread(1);
    array_last(&trace.recording.events)->flags |= EVENT_REACHES_ALL;
    run_rounds(1);
    assert_non_null(the_finding());
    assert_int_equal(trace.analysis.shared_stream->hazards.sharing, SHARING_UNKNOWN);
}

TEST(a_wait_on_behalf_of_other_threads_needs_the_one_stream)
{
    set_up(false);
    run_rounds(1);
    launch_on_each_thread(1);
    on_thread(0);
    at_line(WAIT_LINE);
    wait_for_device();
    assert_null(the_finding());
}

TEST(a_wait_for_the_main_threads_download_needs_the_one_stream)
{
    uint32_t pinned = new_buffer(MEMORY_PINNED);
    uint32_t source = new_buffer(MEMORY_DEVICE);
    set_up(false);
    run_rounds(1);
    copy(LEGACY, pinned, source, 0);
    wait_on_each_thread();
    host_access(pinned, TOUCH_READ);
    assert_null(the_finding());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(small_kernels_all_run_side_by_side),
        TRACE_TEST(kernels_that_take_half_the_gpu_run_in_pairs),
        TRACE_TEST(kernels_that_fill_the_gpu_gain_nothing),
        TRACE_TEST(the_main_threads_download_still_follows_all_work),
        TRACE_TEST(threads_that_take_turns_by_themselves_have_no_finding),
        TRACE_TEST(a_result_that_all_threads_add_to_needs_the_one_stream),
        TRACE_TEST(a_buffer_that_kernels_may_only_read_is_named_in_the_advice),
        TRACE_TEST(a_fill_of_another_threads_buffer_needs_the_one_stream),
        TRACE_TEST(a_kernel_that_may_reach_anything_is_not_apart),
        TRACE_TEST(a_wait_on_behalf_of_other_threads_needs_the_one_stream),
        TRACE_TEST(a_wait_for_the_main_threads_download_needs_the_one_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
