// What the detectors find in small traces, and what they advise.
#include "analyzer/model/places.h"
#include "costs.h"
#include "testing.h"
#include "trace.h"

enum {
    NEW = EVENT_BLOCKING | EVENT_CONTENT_CHANGED,
    ROUNDS = 40,
};

static const struct finding *finding_at(uint32_t line, const char *kind)
{
    if (!trace.is_analyzed)
        trace_analyze();
    array_each (finding, &trace.analysis.findings) {
        if (same_string(finding->detector->kind, kind) &&
            stack_site(&trace.recording, finding->path->stack)->line == line)
            return finding;
    }
    return NULL;
}

// Returns the new buffer, which a kernel has used.
static uint32_t upload_into_new_buffer(uint32_t line, uint32_t source, unsigned flags)
{
    at_line(line);
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    at_line(line + 1);
    copy(LEGACY, buffer, source, flags);
    at_line(line + 2);
    launch(LEGACY, buffer, 0);
    at_line(line + 3);
    return buffer;
}

TEST(the_same_upload_after_a_free_goes_with_its_allocation)
{
    uint32_t changing = new_buffer(MEMORY_PINNED);
    uint32_t replicated = new_buffer(MEMORY_PINNED);
    for (int round = 0; round < ROUNDS; round++) {
        unsigned flags = round > 0 ? NEW | EVENT_SOURCE_SAME : NEW;
        free_buffer(upload_into_new_buffer(10, PAGEABLE, flags));
        free_buffer(upload_into_new_buffer(20, changing, NEW));
        upload_into_new_buffer(30, replicated, flags);
    }
    const struct finding *finding = finding_at(11, "copy.reupload");
    assert_non_null(finding);
    assert_int_equal(finding->affected_calls, ROUNDS - 1);
    assert_int_equal(finding->saving_ns / MILLISECOND, ROUNDS - 1);
    assert_contains(finding->evidence, "freed at program.cu:13");
    assert_int_equal(finding->group, finding_at(10, "alloc.repeated")->group);
    assert_null(finding_at(11, "copy.duplicate"));
    assert_null(finding_at(21, "copy.reupload"));
    assert_null(finding_at(31, "copy.reupload"));
}

// The downloads take longest. Of the waits at the same line, only those of the loop save any time.
TEST(all_paths_to_a_fix_stay_when_another_fix_of_its_group_is_heavier)
{
    enum {
        RARE_PATHS = 5
    };
    uint32_t field = new_buffer(MEMORY_DEVICE);
    uint32_t unread = new_buffer(MEMORY_PINNED);
    for (int round = 0; round < ROUNDS; round++) {
        at_line(10, 100);
        launch(LEGACY, field, 0);
        wait_for_device();
        host_works(MILLISECOND);
        trace.work_ns *= 10;
        copy(LEGACY, unread, field, NEW);
        trace.work_ns /= 10;
    }
    for (uint32_t path = 0; path < RARE_PATHS; path++) {
        at_line(10, 200 + path);
        wait_for_device();
    }
    at_line(20);
    wait_for_device();
    size_t waits = 0;
    trace_analyze();
    array_each (finding, &trace.analysis.findings)
        waits += same_string(finding->detector->kind, "sync.unnecessary");
    assert_int_equal(finding_at(10, "copy.unread")->group, finding_at(10, "sync.unnecessary")->group);
    assert_int_equal(waits, 1 + RARE_PATHS);
}

static void download_and_read(uint32_t line, uint32_t destination, uint32_t source)
{
    at_line(line);
    copy(LEGACY, destination, source, NEW);
    at_line(99);
    host_access(destination, TOUCH_READ);
}

TEST(a_second_download_is_a_refetch_unless_something_may_have_written_the_source)
{
    uint32_t field = new_buffer(MEMORY_DEVICE);
    uint32_t other = new_buffer(MEMORY_DEVICE);
    uint32_t picture = new_buffer(MEMORY_PINNED);
    for (int round = 0; round < ROUNDS; round++) {
        launch(LEGACY, field, 0);
        download_and_read(10, PAGEABLE, field);
        launch(LEGACY, other, 0);
        download_and_read(11, picture, field);
        fill(LEGACY, field);
        download_and_read(12, PAGEABLE, field);
        add_call(OP_GRAPH_LAUNCH, LEGACY, 0, EVENT_REACHES_ALL);
        download_and_read(13, picture, field);
    }
    const struct finding *finding = finding_at(11, "copy.refetch");
    assert_non_null(finding);
    assert_int_equal(finding->affected_calls, ROUNDS);
    assert_contains(finding->evidence, "had come down at program.cu:10");
    assert_null(finding_at(10, "copy.refetch"));
    assert_null(finding_at(12, "copy.refetch"));
    assert_null(finding_at(13, "copy.refetch"));
}

TEST(downloads_that_watch_a_running_kernel_are_no_refetch)
{
    uint32_t progress = new_buffer(MEMORY_DEVICE);
    trace.work_ns = (uint64_t)2 * ROUNDS * MILLISECOND;
    launch(new_stream(STREAM_NON_BLOCKING), progress, 0);
    trace.work_ns = MILLISECOND;
    for (int round = 0; round < ROUNDS; round++)
        download_and_read(10, PAGEABLE, progress);
    assert_null(finding_at(10, "copy.refetch"));
}

static void in_library_at(uint32_t line, const char *function)
{
    at_line(line);
    in_library(function);
}

// Making one takes 2 ms, of which half is the host's work, and destroying it 1 ms of the host's work.
static void use_a_new_object(const char *maker, const char *destroyer)
{
    in_library_at(10, maker);
    uint32_t event = new_cuda_event();
    host_works(MILLISECOND);
    uint32_t workspace = new_buffer(MEMORY_DEVICE);
    at_line(11);
    launch(LEGACY, workspace, 0);
    host_works((uint64_t)2 * MILLISECOND);
    in_library_at(12, destroyer);
    wait_for_device();
    add_call(OP_EVENT_DESTROY, 0, event, 0);
    host_works(MILLISECOND);
    free_buffer(workspace);
}

TEST(a_handle_is_one_finding_at_the_call_that_makes_it)
{
    for (int round = 0; round < ROUNDS; round++)
        use_a_new_object("cublasCreate_v2", "cublasDestroy_v2");
    const struct finding *finding = finding_at(10, "setup.repeated");
    assert_non_null(finding);
    assert_string_equal(finding->advice, "make the cuBLAS handle once, and keep it");
    assert_int_equal(finding->affected_calls, ROUNDS - 1);
    assert_int_equal(finding->saving_ns / MILLISECOND, 3 * (ROUNDS - 1));
    assert_string_equal(finding_at(10, "alloc.repeated")->advice, finding->advice);
    assert_int_equal(trace.analysis.findings.count, 2);
    assert_int_equal(trace.analysis.groups.count, 1);
}

TEST(each_library_has_its_own_word)
{
    static const char *const libraries[][3] = {
        {"cublasLtCreate", "cublasLtDestroy", "cuBLASLt handle"},
        {"cusparseCreate", "cusparseDestroy", "cuSPARSE handle"},
        {"cusolverDnCreate", "cusolverDnDestroy", "cuSOLVER handle"},
        {"cufftPlan2d", "cufftDestroy", "cuFFT plan once for each size"},
        {"curandGenerateUniform", "curandDestroyGenerator", "cuRAND generator"},
        {"cudnnCreate", "cudnnDestroy", "cuDNN handle"},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        trace_begin(NULL);
        for (int round = 0; round < ROUNDS; round++)
            use_a_new_object(libraries[i][0], libraries[i][1]);
        trace_analyze();
        const char *advice = "";
        array_each (finding, &trace.analysis.findings)
            advice = same_string(finding->detector->kind, "setup.repeated") ? finding->advice : advice;
        assert_contains(advice, libraries[i][2]);
        trace_end(NULL);
    }
}

TEST(every_context_after_a_reset_counts_and_the_advice_names_the_reset)
{
    for (int round = 0; round < 3; round++) {
        at_line(20);
        event_at(add_call(OP_CONTEXT_DESTROY, 0, 0, 0))->name =
            intern_name(&trace.interner, "cudaDeviceReset");
        at_line(10);
        trace.context++;
        event_at(add_call(OP_CONTEXT_CREATE, 0, 0, 0))->duration_ns = MILLISECOND;
        host_works(MILLISECOND);
    }
    const struct finding *finding = finding_at(10, "setup.repeated");
    assert_non_null(finding);
    assert_int_equal(finding->affected_calls, 3);
    assert_contains(finding->advice, "remove the cudaDeviceReset at program.cu:20");
}

TEST(a_refetch_that_is_also_the_wait_says_so)
{
    uint32_t table = new_buffer(MEMORY_DEVICE);
    uint32_t answer = new_buffer(MEMORY_PINNED);
    for (int round = 0; round < ROUNDS; round++) {
        launch(LEGACY, answer, 0);
        download_and_read(10, PAGEABLE, table);
        at_line(11);
        host_access(answer, TOUCH_READ);
    }
    assert_contains(finding_at(10, "copy.refetch")->advice,
                    "leave a wait there, as the host reads the buffer at program.cu:11");
}

static void calibrate_pinning(void)
{
    array_push(&trace.recording.costs, (struct cost){COST_PINNED_DOWNLOAD_BYTE, 100});
}

// Of new bytes, with the caller's stack.
static void download_to_pageable(uint32_t source, unsigned flags)
{
    uint32_t stack = trace.stack;
    at_line(98);
    launch(LEGACY, source, 0);
    trace.stack = stack;
    copy(LEGACY, PAGEABLE, source, flags | EVENT_CONTENT_CHANGED);
}

static void read_all_of_pageable(void)
{
    at_line(99);
    host_access(PAGEABLE, TOUCH_READ);
}

TEST(advice_to_pin_names_the_wait_that_an_asynchronous_copy_then_needs)
{
    uint32_t counts = new_buffer(MEMORY_DEVICE);
    calibrate_pinning();
    for (int round = 0; round < ROUNDS; round++) {
        at_line(10);
        download_to_pageable(counts, 0);
        read_all_of_pageable();
        at_line(20);
        download_to_pageable(counts, EVENT_BLOCKING);
        read_all_of_pageable();
    }
    const struct finding *finding = finding_at(10, "copy.pageable");
    assert_contains(finding->advice, "add a cudaStreamSynchronize on its stream after it");
    assert_contains(finding->advice, "program.cu:99");
    assert_true(finding->saving_ns < (int64_t)ROUNDS * MILLISECOND);
    assert_string_equal(finding_at(20, "copy.pageable")->advice,
                        "allocate the host's buffer (1.0 MiB) once, with cudaMallocHost");
}

TEST(a_librarys_own_buffer_is_not_the_users_to_pin)
{
    uint32_t values = new_buffer(MEMORY_DEVICE);
    calibrate_pinning();
    for (int round = 0; round < ROUNDS; round++) {
        in_library_at(10, "cusolverDnSgesvd");
        download_to_pageable(values, 0);
        read_all_of_pageable();
        in_library_at(20, "cublasGetVector");
        download_to_pageable(values, 0);
        read_all_of_pageable();
    }
    assert_null(finding_at(10, "copy.pageable"));
    assert_contains(finding_at(20, "copy.pageable")->advice, "if you give cublasGetVector");
}

// Each read lifts the guard from a sixteenth of the buffer.
static void read_sixteenths(size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        host_access(PAGEABLE, TOUCH_READ);
        last_touch()[-1].offset += i * stride * BUFFER_BYTES / 16;
        last_touch()->offset = last_touch()[-1].offset;
        last_touch()->bytes = BUFFER_BYTES / 16;
    }
}

TEST(a_strided_read_of_a_whole_buffer_is_not_partial)
{
    uint32_t field = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < ROUNDS; round++) {
        at_line(10);
        download_to_pageable(field, EVENT_BLOCKING);
        read_sixteenths(4, 1);
        at_line(20);
        download_to_pageable(field, EVENT_BLOCKING);
        read_sixteenths(4, 4);
    }
    assert_contains(finding_at(10, "copy.partial")->evidence, "the part from 0 bytes to 256 KiB");
    assert_null(finding_at(20, "copy.partial"));
}

static void copy_a_word(uint32_t line, uint32_t destination, uint32_t source)
{
    at_line(line);
    copy(LEGACY, destination, source, NEW);
    last_touch()[-1].bytes = 4;
    last_touch()[-1].flags &= ~(unsigned)TOUCH_WATCHED;
    last_touch()->bytes = 4;
    array_last(&trace.recording.works)->size = 4;
}

TEST(two_small_downloads_in_a_row_are_worth_merging)
{
    uint32_t first = new_buffer(MEMORY_DEVICE);
    uint32_t second = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < ROUNDS; round++) {
        launch(LEGACY, first, second);
        copy_a_word(10, PAGEABLE, first);
        copy_a_word(11, PAGEABLE, second);
    }
    assert_contains(finding_at(10, "copy.small")->evidence, "at program.cu:11");
    assert_null(finding_at(11, "copy.small"));
}

TEST(a_copy_in_the_same_wrapper_is_told_by_its_caller)
{
    uint32_t table = new_buffer(MEMORY_DEVICE);
    at_line(5, 10);
    copy(LEGACY, table, PAGEABLE, NEW);
    for (int round = 0; round < ROUNDS; round++) {
        at_line(5, 20);
        copy(LEGACY, table, PAGEABLE, EVENT_BLOCKING | EVENT_CONTENT_SAME);
        launch(LEGACY, table, 0);
    }
    assert_contains(finding_at(5, "copy.duplicate")->evidence, "from program.cu:5 by way of program.cu:10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(the_same_upload_after_a_free_goes_with_its_allocation),
        TRACE_TEST(all_paths_to_a_fix_stay_when_another_fix_of_its_group_is_heavier),
        TRACE_TEST(a_second_download_is_a_refetch_unless_something_may_have_written_the_source),
        TRACE_TEST(downloads_that_watch_a_running_kernel_are_no_refetch),
        TRACE_TEST(a_handle_is_one_finding_at_the_call_that_makes_it),
        cmocka_unit_test(each_library_has_its_own_word),
        TRACE_TEST(every_context_after_a_reset_counts_and_the_advice_names_the_reset),
        TRACE_TEST(a_refetch_that_is_also_the_wait_says_so),
        TRACE_TEST(advice_to_pin_names_the_wait_that_an_asynchronous_copy_then_needs),
        TRACE_TEST(a_librarys_own_buffer_is_not_the_users_to_pin),
        TRACE_TEST(a_strided_read_of_a_whole_buffer_is_not_partial),
        TRACE_TEST(two_small_downloads_in_a_row_are_worth_merging),
        TRACE_TEST(a_copy_in_the_same_wrapper_is_told_by_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
