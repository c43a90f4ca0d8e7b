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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(the_same_upload_after_a_free_goes_with_its_allocation),
        TRACE_TEST(a_second_download_is_a_refetch_unless_something_may_have_written_the_source),
        TRACE_TEST(downloads_that_watch_a_running_kernel_are_no_refetch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
