#include "analyzer/questions/first_call.h"

#include "analyzer/model/places.h"
#include "testing.h"
#include "trace.h"

// Lines in `helper`, called from this line of `main`.
#define CALLER 50

static struct first_call answer;

static void ask(const char *name)
{
    first_call_free(&answer);
    assert_true(first_call_find(&answer, trace_analyze(), name));
}

static void take(enum operation operation, uint64_t time_ns)
{
    event_at(add_call(operation, 0, 0, 0))->duration_ns = time_ns;
    host_works(time_ns);
}

static void add_span(enum span_kind kind, const char *name, uint64_t start_ns, uint64_t end_ns)
{
    array_push(&trace.recording.spans,
               (struct span){start_ns, end_ns - start_ns, kind, 0, intern_name(&trace.interner, name),
                             kind == SPAN_RANGE ? 0 : trace.stack});
}

static void run_kernel_at(uint32_t line, uint32_t caller)
{
    at_line(line, caller);
    launch(LEGACY, 0, 0);
    at_line(line + 1, caller);
    wait_for_device();
}

static uint32_t blamed_line(size_t position)
{
    assert_true(position < answer.recurrences.count);
    return stack_site(&trace.recording, answer.recurrences.items[position].stack)->line;
}

TEST(the_parts_of_a_range_add_up_without_the_collector)
{
    add_span(SPAN_RANGE, "step", 0, 40 * MILLISECOND);
    add_span(SPAN_JIT, "", 22 * MILLISECOND, 25 * MILLISECOND);
    take(OP_CONTEXT_CREATE, 20 * MILLISECOND);
    take(OP_OTHER, 8 * MILLISECOND);
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    copy(LEGACY, buffer, PAGEABLE, EVENT_BLOCKING);
    trace.work_ns = 4 * MILLISECOND;
    event_at(launch(LEGACY, buffer, 0))->overhead_ns = 2 * MILLISECOND;
    wait_for_device();
    ask("step");
    const int64_t expected_ms[PART_COUNT] = {20, 3, 1, 1, 4, 0, 9};
    for (int part = 0; part < PART_COUNT; part++)
        assert_int_equal(answer.first_ns[part], expected_ms[part] * MILLISECOND);
    assert_int_equal(answer.first_total_ns, 38 * MILLISECOND);
}

TEST(waiting_for_earlier_work_is_not_the_calls_own_kernels)
{
    launch(LEGACY, 0, 0);
    host_works(MICROSECOND);
    add_span(SPAN_RANGE, "step", trace.now_ns, 2 * MILLISECOND);
    wait_for_device();
    ask("st*");
    assert_int_equal(answer.first_ns[PART_KERNELS], 0);
    assert_int_equal(answer.first_ns[PART_WAITS], MILLISECOND - MICROSECOND);
}

TEST(a_functions_own_loop_does_not_count_as_more_calls)
{
    for (int call = 0; call < 3; call++) {
        at_line(5, CALLER);
        if (call == 0)
            take(OP_MODULE_LOAD, 7 * MILLISECOND);
        run_kernel_at(10, CALLER);
        for (int round = 0; round < 4; round++)
            run_kernel_at(20, CALLER);
    }
    ask("helper");
    assert_int_equal(answer.basis, BASIS_PATTERN);
    assert_int_equal(answer.later_count, 2);
    assert_int_equal(answer.one_time_ns, 7 * MILLISECOND);
    assert_int_equal(answer.recurrences.count, 0);
}

TEST(a_warm_up_call_is_the_first)
{
    for (int call = 0; call < 4; call++) {
        uint32_t caller = call == 0 ? CALLER - 1 : CALLER;
        run_kernel_at(10, caller);
        run_kernel_at(20, caller);
        run_kernel_at(20, caller);
    }
    ask("helper");
    assert_int_equal(answer.later_count, 3);
}

TEST(events_between_calls_make_the_count_exact)
{
    for (int call = 0; call < 2; call++) {
        run_kernel_at(10, CALLER);
        run_kernel_at(10, CALLER);
        at_line(CALLER + 1);
        read_clock();
    }
    ask("helper");
    assert_int_equal(answer.basis, BASIS_STACKS);
    assert_int_equal(answer.later_count, 1);
}

TEST(the_line_that_unloads_a_module_is_named_also_outside_the_function)
{
    for (int call = 0; call < 3; call++) {
        at_line(10, CALLER);
        take(OP_MODULE_LOAD, 5 * MILLISECOND);
        at_line(CALLER + 2);
        take(OP_MODULE_UNLOAD, MILLISECOND);
    }
    ask("helper");
    assert_int_equal(answer.recurrences.items[0].kind, RECURS_BY_UNLOADED_MODULE);
    assert_int_equal(answer.recurrences.items[0].each_ns, 5 * MILLISECOND);
    assert_int_equal(blamed_line(0), CALLER + 2);
    assert_string_equal(first_call_suspect(&trace.analysis), "helper");
}

TEST(a_free_counts_for_the_line_that_allocated)
{
    for (int call = 0; call < 3; call++) {
        at_line(10, CALLER);
        uint32_t buffer = new_buffer(MEMORY_DEVICE);
        at_line(20, CALLER);
        event_at(free_buffer(buffer))->duration_ns = MILLISECOND;
        host_works(MILLISECOND);
    }
    ask("helper");
    assert_int_equal(answer.recurrences.count, 1);
    assert_int_equal(answer.recurrences.items[0].each_ns, 2 * MILLISECOND);
    assert_int_equal(blamed_line(0), 10);
    assert_null(first_call_suspect(&trace.analysis));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(the_parts_of_a_range_add_up_without_the_collector),
        TRACE_TEST(waiting_for_earlier_work_is_not_the_calls_own_kernels),
        TRACE_TEST(a_functions_own_loop_does_not_count_as_more_calls),
        TRACE_TEST(a_warm_up_call_is_the_first),
        TRACE_TEST(events_between_calls_make_the_count_exact),
        TRACE_TEST(the_line_that_unloads_a_module_is_named_also_outside_the_function),
        TRACE_TEST(a_free_counts_for_the_line_that_allocated),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    first_call_free(&answer);
    return failures;
}
