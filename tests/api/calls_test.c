// cuadvise/calls.h on the stand-in driver, whose kernels end at a time that the test can ask for.
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../standin/standin.h"
#include "cuadvise/calls.h"
#include "support/array.h"
#include "testing.h"

#define BLOCKING ((CUstream)3)
#define OTHER_BLOCKING ((CUstream)4)
#define NON_BLOCKING STANDIN_NON_BLOCKING_STREAM
#define EVENT STANDIN_EVENT(0)

enum {
    KERNEL_NS = 30000000,
    BYTES = 4096,
    THREADS = 4,
};

struct delivered_call {
    struct cuadvise_call call;
    uint64_t thread_id;
};

static struct deliveries {
    ARRAY(struct delivered_call) calls;
    ARRAY(struct cuadvise_batch) batches;
    void (*also)(const struct cuadvise_batch *batch);
} delivered;

static CUdeviceptr on_device;
static void *pinned;
static char pageable[BYTES];
static sem_t signal_to_test;
static sem_t signal_to_callback;

static void keep(const struct cuadvise_batch *batch, void *user_data)
{
    struct deliveries *deliveries = user_data;
    array_push(&deliveries->batches, *batch);
    for (size_t i = 0; cuadvise_batch_call(batch, i); i++)
        array_push(&deliveries->calls,
                   (struct delivered_call){*cuadvise_batch_call(batch, i), batch->thread_id});
    if (deliveries->also)
        deliveries->also(batch);
}

static void start(size_t batch_size)
{
    assert_int_equal(cuadvise_calls_start(keep, &delivered, batch_size), CUADVISE_CALLS_OK);
}

static void flush(void)
{
    assert_int_equal(cuadvise_calls_flush(), CUADVISE_CALLS_OK);
}

static int stop_and_forget(void **state)
{
    (void)state;
    cuadvise_calls_stop();
    cuCtxSynchronize();
    array_free(&delivered.calls);
    array_free(&delivered.batches);
    delivered.also = NULL;
    return 0;
}

// Returns when the kernel ends.
static uint64_t launch_for(CUstream stream, uint64_t duration_ns)
{
    struct standin_kernel kernel = {.name = "spin", .duration_ns = duration_ns};
    cuLaunchKernel((CUfunction)&kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
    return standin_busy_until_ns(stream);
}

static uint64_t launch(CUstream stream)
{
    return launch_for(stream, KERNEL_NS);
}

// On a busy machine the call may have begun late, so the expected time is worked out from its start.
static void assert_waited_until(const struct cuadvise_call *call, const char *name, uint64_t end_ns)
{
    assert_string_equal(call->name, name);
    assert_int_equal(call->waiting_ns, end_ns > call->start_ns ? end_ns - call->start_ns : 0);
    assert_true(call->waiting_ns <= call->duration_ns);
    assert_false(call->waiting_is_upper_bound);
}

static void assert_last_waited_until(const char *name, uint64_t end_ns)
{
    flush();
    assert_waited_until(&array_last(&delivered.calls)->call, name, end_ns);
}

static void assert_last_did_not_wait(const char *name)
{
    assert_last_waited_until(name, 0);
}

TEST(hidden_waits_last_until_the_kernel_ends)
{
    start(100);
    uint64_t end_ns = launch(NULL);
    cuMemFree(on_device);
    assert_last_waited_until("cuMemFree", end_ns);
    end_ns = launch(NON_BLOCKING);
    cuMemFreeHost(pinned);
    assert_last_waited_until("cuMemFreeHost", end_ns);
    end_ns = launch(BLOCKING);
    cuMemcpyHtoD(on_device, pageable, BYTES);
    assert_last_waited_until("cuMemcpyHtoD", end_ns);
    end_ns = launch(NON_BLOCKING);
    cuMemcpyDtoHAsync(pageable, on_device, BYTES, NON_BLOCKING);
    assert_last_waited_until("cuMemcpyDtoHAsync", end_ns);
}

TEST(nothing_waits_on_an_idle_gpu)
{
    start(100);
    launch(NULL);
    cuCtxSynchronize();
    cuMemcpyHtoD(on_device, pageable, BYTES);
    cuMemcpyDtoHAsync(pageable, on_device, BYTES, NULL);
    cuMemFreeHost(pinned);
    cuMemFree(on_device);
    flush();
    assert_int_equal(delivered.calls.count, 6);
    for (size_t i = 2; i < delivered.calls.count; i++)
        assert_int_equal(delivered.calls.items[i].call.waiting_ns, 0);
}

// The flush comes when the kernel's end is known, and could be taken for these calls' concern.
TEST(calls_that_return_at_once_do_not_wait)
{
    start(100);
    launch(NON_BLOCKING);
    cuMemcpyDtoH(pageable, on_device, BYTES);
    cuStreamSynchronize(BLOCKING);
    cuMemcpyDtoHAsync(pinned, on_device, BYTES, NON_BLOCKING);
    cuMemcpyHtoDAsync(on_device, pageable, BYTES, NON_BLOCKING);
    cuMemFree(0);
    cuEventSynchronize(EVENT);
    cuCtxSynchronize();
    flush();
    assert_int_equal(delivered.calls.count, 8);
    for (size_t i = 0; i < 7; i++)
        assert_int_equal(delivered.calls.items[i].call.waiting_ns, 0);
}

TEST(blocking_streams_take_turns_with_the_legacy_stream_alone)
{
    start(100);
    uint64_t end_ns = launch(NULL);
    cuStreamSynchronize(BLOCKING);
    assert_last_waited_until("cuStreamSynchronize", end_ns);
    end_ns = launch(BLOCKING);
    cuStreamSynchronize(OTHER_BLOCKING);
    cuStreamSynchronize(NULL);
    assert_last_waited_until("cuStreamSynchronize", end_ns);
    assert_waited_until(&array_last(&delivered.calls)[-1].call, "cuStreamSynchronize", 0);
}

TEST(an_event_stands_for_the_work_before_its_record)
{
    start(100);
    uint64_t end_ns = launch(BLOCKING);
    cuEventRecord(EVENT, BLOCKING);
    launch(BLOCKING);
    cuEventSynchronize(EVENT);
    cuCtxSynchronize();
    flush();
    assert_waited_until(&array_last(&delivered.calls)[-1].call, "cuEventSynchronize", end_ns);
}

TEST(a_wait_reaches_through_events_into_other_streams)
{
    start(100);
    uint64_t end_ns = launch(NON_BLOCKING);
    cuEventRecord(EVENT, NON_BLOCKING);
    cuStreamWaitEvent(BLOCKING, EVENT, 0);
    cuMemcpyDtoH(pageable, on_device, BYTES);
    assert_last_waited_until("cuMemcpyDtoH", end_ns);
}

TEST(a_captured_record_leaves_its_event_as_it_was)
{
    start(100);
    launch(NULL);
    cuEventRecord(STANDIN_EVENT(1), STANDIN_CAPTURING_STREAM);
    cuEventSynchronize(STANDIN_EVENT(1));
    assert_last_did_not_wait("cuEventSynchronize");
}

// The short kernel's record lies behind the long one's, where only force gets at it.
static void flush_behind_a_running_kernel(void)
{
    start(100);
    launch_for(NON_BLOCKING, 20ULL * KERNEL_NS);
    uint64_t end_ns = launch(BLOCKING);
    cuStreamSynchronize(BLOCKING);
    assert_last_waited_until("cuStreamSynchronize", end_ns);
}

TEST(a_flush_does_not_wait_for_a_running_kernel_and_the_wait_for_that_gets_a_bound)
{
    flush_behind_a_running_kernel();
    cuStreamSynchronize(BLOCKING);
    assert_last_did_not_wait("cuStreamSynchronize");
    cuMemFree(on_device);
    flush();
    const struct cuadvise_call *call = &array_last(&delivered.calls)->call;
    assert_true(call->start_ns < standin_busy_until_ns(NON_BLOCKING));
    assert_true(call->waiting_is_upper_bound);
    assert_int_equal(call->waiting_ns, call->duration_ns);
    cuMemFree(on_device);
    assert_last_did_not_wait("cuMemFree");
}

static void tell_the_test(const struct cuadvise_batch *batch)
{
    (void)batch;
    sem_post(&signal_to_test);
}

TEST(a_full_batch_is_put_off_until_its_records_come)
{
    delivered.also = tell_the_test;
    start(3);
    uint64_t long_end_ns = launch_for(NON_BLOCKING, 5 * KERNEL_NS);
    uint64_t short_end_ns = launch(BLOCKING);
    cuStreamSynchronize(BLOCKING);
    cuCtxSynchronize();
    sem_wait(&signal_to_test);
    delivered.also = NULL;
    assert_last_waited_until("cuCtxSynchronize", long_end_ns);
    assert_waited_until(&delivered.calls.items[2].call, "cuStreamSynchronize", short_end_ns);
}

TEST(an_endless_kernel_does_not_put_a_batch_off_for_ever)
{
    delivered.also = tell_the_test;
    start(3);
    uint64_t long_end_ns = launch_for(NON_BLOCKING, 100ULL * KERNEL_NS);
    uint64_t short_end_ns = launch(BLOCKING);
    cuStreamSynchronize(BLOCKING);
    sem_wait(&signal_to_test);
    delivered.also = NULL;
    assert_waited_until(&delivered.calls.items[2].call, "cuStreamSynchronize", short_end_ns);
    cuCtxSynchronize();
    flush();
    assert_true(array_last(&delivered.calls)->call.start_ns < long_end_ns);
}

TEST(a_call_has_the_name_that_the_program_used)
{
    start(100);
    standin_runtime_free(on_device);
    cuMemFree(on_device);
    flush();
    assert_int_equal(delivered.calls.count, 2);
    assert_string_equal(delivered.calls.items[0].call.name, "cudaFree");
    assert_string_equal(delivered.calls.items[0].call.driver_name, "cuMemFree");
    assert_string_equal(delivered.calls.items[1].call.name, "cuMemFree");
}

TEST(full_batches_come_by_themselves_and_the_rest_at_the_stop)
{
    delivered.also = tell_the_test;
    start(3);
    for (int i = 0; i < 7; i++)
        cuCtxSynchronize();
    sem_wait(&signal_to_test);
    sem_wait(&signal_to_test);
    assert_int_equal(delivered.calls.count, 6);
    assert_int_equal(cuadvise_calls_stop(), CUADVISE_CALLS_OK);
    sem_wait(&signal_to_test);
    cuCtxSynchronize();
    assert_int_equal(delivered.batches.count, 3);
    assert_int_equal(delivered.batches.items[2].call_count, 1);
    assert_int_equal(delivered.batches.items[2].thread_id, syscall(SYS_gettid));
}

static void *make_calls(void *thread_id)
{
    *(uint64_t *)thread_id = (uint64_t)syscall(SYS_gettid);
    for (int i = 0; i < 500; i++) {
        launch_for(BLOCKING, 0);
        cuStreamSynchronize(BLOCKING);
    }
    return NULL;
}

static size_t count_calls_in_order(uint64_t thread_id)
{
    size_t count = 0;
    uint64_t last_end_ns = 0;
    array_each (item, &delivered.calls) {
        if (item->thread_id != thread_id)
            continue;
        assert_string_equal(item->call.name, count++ % 2 == 0 ? "cuLaunchKernel" : "cuStreamSynchronize");
        assert_true(item->call.start_ns >= last_end_ns);
        last_end_ns = item->call.start_ns + item->call.duration_ns;
    }
    return count;
}

TEST(each_threads_calls_have_come_in_order_when_it_ends)
{
    pthread_t threads[THREADS];
    uint64_t ids[THREADS];
    start(64);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, make_calls, &ids[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(count_calls_in_order(ids[i]), 1000);
}

static void *free_and_stay(void *unused)
{
    cuMemFree(on_device);
    sem_post(&signal_to_test);
    sem_wait(&signal_to_callback);
    return unused;
}

TEST(a_thread_waits_for_anothers_kernel_and_anothers_flush_delivers_that)
{
    pthread_t thread;
    start(100);
    uint64_t end_ns = launch(BLOCKING);
    flush();
    pthread_create(&thread, NULL, free_and_stay, NULL);
    sem_wait(&signal_to_test);
    assert_last_waited_until("cuMemFree", end_ns);
    assert_int_not_equal(array_last(&delivered.calls)->thread_id, syscall(SYS_gettid));
    sem_post(&signal_to_callback);
    pthread_join(thread, NULL);
}

static enum cuadvise_calls_status statuses_in_callback[3];

static void call_cuda_and_the_library(const struct cuadvise_batch *batch)
{
    (void)batch;
    cuCtxSynchronize();
    statuses_in_callback[0] = cuadvise_calls_start(keep, NULL, 1);
    statuses_in_callback[1] = cuadvise_calls_flush();
    statuses_in_callback[2] = cuadvise_calls_stop();
}

TEST(the_callback_may_call_cuda_but_not_the_library)
{
    delivered.also = call_cuda_and_the_library;
    start(1);
    cuMemFree(on_device);
    flush();
    flush();
    assert_int_equal(delivered.calls.count, 1);
    for (size_t i = 0; i < COUNT_OF(statuses_in_callback); i++)
        assert_int_equal(statuses_in_callback[i], CUADVISE_CALLS_IN_CALLBACK);
}

static void stall_once(const struct cuadvise_batch *batch)
{
    (void)batch;
    delivered.also = NULL;
    sem_wait(&signal_to_callback);
}

TEST(a_stalled_callback_costs_calls_and_says_how_many)
{
    const uint64_t made = 400000;
    delivered.also = stall_once;
    start(1000);
    for (uint64_t i = 0; i < made; i++)
        cuCtxSynchronize();
    sem_post(&signal_to_callback);
    flush();
    uint64_t lost = 0;
    array_each (batch, &delivered.batches)
        lost += batch->lost_calls;
    assert_true(lost > 0);
    assert_int_equal(delivered.calls.count + lost, made);
}

TEST(dropped_gpu_records_are_counted)
{
    start(100);
    standin_drop_records(5);
    cuCtxSynchronize();
    flush();
    assert_int_equal(delivered.batches.items[0].lost_gpu_records, 5);
}

static void ignore(const struct cuadvise_batch *batch, void *user_data)
{
    (void)batch;
    (void)user_data;
}

static size_t heap_bytes_after_rounds(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < 1000; i++) {
            launch_for(BLOCKING, 0);
            cuEventRecord(EVENT, BLOCKING);
            cuEventSynchronize(EVENT);
        }
        flush();
    }
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return heap.uordblks + heap.hblkhd;
}

TEST(a_long_run_takes_no_more_memory_than_a_short_one)
{
    assert_int_equal(cuadvise_calls_start(ignore, NULL, 10000), CUADVISE_CALLS_OK);
    size_t early_bytes = heap_bytes_after_rounds(2);
    assert_in_range(heap_bytes_after_rounds(100), 0, early_bytes + 100000);
}

static uint64_t launch_many_behind_a_long_one(int count)
{
    uint64_t end_ns = launch_for(NON_BLOCKING, 30ULL * KERNEL_NS);
    for (int i = 0; i < count; i++)
        launch_for(BLOCKING, 0);
    return end_ns;
}

TEST(a_long_kernel_is_not_forgotten_behind_many_short_ones)
{
    start(1000);
    uint64_t end_ns = launch_many_behind_a_long_one(50000);
    cuCtxSynchronize();
    assert_last_waited_until("cuCtxSynchronize", end_ns);
}

// On a slow machine the long kernel may end first.
TEST(records_do_not_pile_up_behind_a_kernel_for_ever)
{
    start(1000);
    uint64_t end_ns = launch_many_behind_a_long_one(100000);
    flush();
    cuCtxSynchronize();
    flush();
    const struct cuadvise_call *call = &array_last(&delivered.calls)->call;
    assert_true(call->waiting_is_upper_bound || call->start_ns > end_ns);
    assert_int_equal(array_last(&delivered.batches)->lost_gpu_records, 0);
}

TEST(misuse_is_refused)
{
    assert_int_equal(cuadvise_calls_flush(), CUADVISE_CALLS_NOT_STARTED);
    assert_int_equal(cuadvise_calls_stop(), CUADVISE_CALLS_NOT_STARTED);
    assert_int_equal(cuadvise_calls_start(NULL, NULL, 1), CUADVISE_CALLS_BAD_ARGUMENT);
    assert_int_equal(cuadvise_calls_start(keep, NULL, 0), CUADVISE_CALLS_BAD_ARGUMENT);
    assert_int_equal(cuadvise_calls_start(keep, NULL, CUADVISE_LARGEST_BATCH + 1),
                     CUADVISE_CALLS_BAD_ARGUMENT);
    start(CUADVISE_LARGEST_BATCH);
    assert_int_equal(cuadvise_calls_start(keep, NULL, 1), CUADVISE_CALLS_ALREADY_STARTED);
    for (int status = 0; status <= CUADVISE_CALLS_FORKED; status++)
        assert_string_not_equal(cuadvise_calls_message(status), cuadvise_calls_message(status + 1));
    assert_int_equal(cuadvise_calls_version(), CUADVISE_CALLS_VERSION);
}

TEST(errno_is_kept)
{
    errno = EDOM;
    start(1);
    cuCtxSynchronize();
    flush();
    cuadvise_calls_stop();
    assert_int_equal(errno, EDOM);
}

TEST(a_forked_child_reports_nothing)
{
    int status;
    start(100);
    cuCtxSynchronize();
    pid_t child = fork();
    if (child == 0) {
        cuCtxSynchronize();
        _exit(cuadvise_calls_stop() != CUADVISE_CALLS_FORKED || delivered.calls.count > 0);
    }
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    flush();
    assert_int_equal(delivered.calls.count, 1);
}

#define CASE(name) cmocka_unit_test_teardown(name, stop_and_forget)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(hidden_waits_last_until_the_kernel_ends),
        CASE(nothing_waits_on_an_idle_gpu),
        CASE(calls_that_return_at_once_do_not_wait),
        CASE(blocking_streams_take_turns_with_the_legacy_stream_alone),
        CASE(an_event_stands_for_the_work_before_its_record),
        CASE(a_wait_reaches_through_events_into_other_streams),
        CASE(a_captured_record_leaves_its_event_as_it_was),
        CASE(a_flush_does_not_wait_for_a_running_kernel_and_the_wait_for_that_gets_a_bound),
        CASE(a_full_batch_is_put_off_until_its_records_come),
        CASE(an_endless_kernel_does_not_put_a_batch_off_for_ever),
        CASE(a_call_has_the_name_that_the_program_used),
        CASE(full_batches_come_by_themselves_and_the_rest_at_the_stop),
        CASE(each_threads_calls_have_come_in_order_when_it_ends),
        CASE(a_thread_waits_for_anothers_kernel_and_anothers_flush_delivers_that),
        CASE(the_callback_may_call_cuda_but_not_the_library),
        CASE(a_stalled_callback_costs_calls_and_says_how_many),
        CASE(dropped_gpu_records_are_counted),
        CASE(a_long_run_takes_no_more_memory_than_a_short_one),
        CASE(a_long_kernel_is_not_forgotten_behind_many_short_ones),
        CASE(records_do_not_pile_up_behind_a_kernel_for_ever),
        CASE(misuse_is_refused),
        CASE(errno_is_kept),
        CASE(a_forked_child_reports_nothing),
    };
    setenv("CUADVISE_CUPTI", STANDIN_LIBRARY, 1);
    sem_init(&signal_to_test, 0, 0);
    sem_init(&signal_to_callback, 0, 0);
    cuInit(0);
    cuMemAlloc(&on_device, BYTES);
    cuMemAllocHost(&pinned, BYTES);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
