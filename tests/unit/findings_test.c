// What the detectors find in small traces, and what they advise.
#include "analyzer/model/places.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(the_same_upload_after_a_free_goes_with_its_allocation),
        TRACE_TEST(a_second_download_is_a_refetch_unless_something_may_have_written_the_source),
        TRACE_TEST(downloads_that_watch_a_running_kernel_are_no_refetch),
        TRACE_TEST(a_handle_is_one_finding_at_the_call_that_makes_it),
        cmocka_unit_test(each_library_has_its_own_word),
        TRACE_TEST(every_context_after_a_reset_counts_and_the_advice_names_the_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
