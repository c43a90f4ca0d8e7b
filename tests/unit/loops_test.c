// Which loops are found in the calls, and what is planned for them.
#include "analyzer/findings/loop_plans.h"
#include "analyzer/timeline/iteration_picture.h"
#include "scratch.h"
#include "testing.h"
#include "trace.h"

enum {
    ROUNDS = 400,
    LAUNCH_NS = 40 * MICROSECOND,
    KERNEL_NS = 10 * MICROSECOND,
};

static void launch_kernels(int count, uint64_t kernel_ns)
{
    trace.work_ns = kernel_ns;
    for (int i = 0; i < count; i++) {
        event_at(launch(LEGACY, 0, 0))->duration_ns = LAUNCH_NS;
        host_works(LAUNCH_NS);
    }
}

static const struct loop_plan *only_plan(void)
{
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->loop_plans.count, 1);
    return &analysis->loop_plans.items[0];
}

static void assert_iterations(const struct loop_plan *plan, size_t iterations, size_t launches_in_each)
{
    assert_int_equal(loop_iteration_count(&plan->loop), iterations);
    assert_int_equal(loop_iteration(&plan->loop, plan->loop.typical).count, launches_in_each);
    assert_int_equal(plan->iteration_ns, launches_in_each * LAUNCH_NS);
}

TEST(an_iteration_has_the_inner_loop_and_what_follows_it)
{
    for (int round = 0; round < ROUNDS; round++) {
        at_line(2, 10);
        launch_kernels(20, KERNEL_NS);
        at_line(11);
        launch_kernels(1, KERNEL_NS);
    }
    const struct loop_plan *plan = only_plan();
    assert_iterations(plan, ROUNDS - 1, 21);
    uint32_t first = loop_iteration(&plan->loop, plan->loop.typical).items[0];
    assert_int_equal(stack_frame_at(&trace.recording, event_at(first)->stack, 0)->line, 2);
    assert_int_equal(trace.analysis.groups.count, 1);
    assert_int_equal(trace.analysis.findings.count, 2);
    assert_true(finding_leads_loop(&trace.analysis, &trace.analysis.findings.items[0]));
    assert_int_equal(trace.analysis.findings.items[0].saving_ns, trace.analysis.groups.items[0].saving_ns);
}

TEST(an_outer_loop_whose_rounds_differ_is_not_the_iteration)
{
    for (int solve = 0; solve < 20; solve++) {
        at_line(1);
        launch_kernels(1, KERNEL_NS);
        for (int round = 0; round < 30 + 10 * solve; round++) {
            for (uint32_t line = 2; line < 12; line++) {
                at_line(line);
                launch_kernels(1, KERNEL_NS);
            }
        }
    }
    const struct loop_plan *plan = only_plan();
    assert_int_equal(loop_iteration(&plan->loop, plan->loop.typical).count, 10);
}

TEST(two_loops_are_two_findings)
{
    at_line(1);
    launch_kernels(ROUNDS, KERNEL_NS);
    at_line(2);
    launch_kernels(2 * ROUNDS, KERNEL_NS);
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->loop_plans.count, 2);
    assert_iterations(&analysis->loop_plans.items[0], 2 * ROUNDS - 1, 1);
    assert_iterations(&analysis->loop_plans.items[1], ROUNDS - 1, 1);
}

TEST(long_kernels_need_no_graph)
{
    launch_kernels(ROUNDS, LAUNCH_NS + KERNEL_NS);
    assert_int_equal(trace_analyze()->findings.count, 0);
}

TEST(launches_with_a_needed_wait_after_each_need_no_graph)
{
    for (int round = 0; round < ROUNDS; round++) {
        launch_kernels(1, KERNEL_NS);
        wait_for_device();
        read_clock();
    }
    assert_int_equal(trace_analyze()->loop_plans.count, 0);
}

// Each launch takes 40 µs, and each wait 20 µs more. In a graph, the kernels of 10 µs set the pace.
TEST(needless_waits_are_the_first_step)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t line = 1; line <= 10; line++) {
            at_line(line);
            launch_kernels(1, KERNEL_NS);
            at_line(20, line);
            event_at(wait_for_device())->duration_ns = LAUNCH_NS / 2;
            host_works(LAUNCH_NS / 2);
        }
    }
    at_line(30);
    wait_for_device();
    const struct loop_plan *plan = only_plan();
    const int64_t calls = 10 * (ROUNDS - 1);
    assert_int_equal(plan->step_count, 2);
    assert_string_equal(plan->steps[0].name, "waits");
    assert_int_equal(plan->steps[0].calls, 10);
    assert_in_range(plan->steps[0].saving_ns, calls * 19 * MICROSECOND, calls * 20 * MICROSECOND);
    assert_string_equal(plan->steps[1].name, "graph");
    assert_in_range(plan->steps[1].saving_ns, calls * 49 * MICROSECOND, calls * 50 * MICROSECOND);
    array_each (finding, &trace.analysis.findings)
        assert_int_equal(finding_is_step_of(&trace.analysis, finding, plan), finding->loop == NULL);
}

static void launch_rounds_from(uint32_t first_line, uint32_t second_line)
{
    for (int round = 0; round < ROUNDS; round++) {
        at_line(1, first_line);
        launch_kernels(7, KERNEL_NS);
        at_line(second_line);
        launch_kernels(1, KERNEL_NS);
    }
}

TEST(the_picture_has_one_call_in_the_place_of_the_launches)
{
    launch_rounds_from(3, 4);
    const struct loop_plan *plan = only_plan();
    struct iteration_picture before = iteration_picture_make(&trace.analysis, plan, NULL);
    struct iteration_picture after =
        iteration_picture_make(&trace.analysis, plan, &trace.analysis.findings.items[0].changes);
    assert_int_equal(before.calls.count, 8);
    assert_int_equal(before.length_ns, 8 * LAUNCH_NS);
    assert_int_equal(after.calls.count, 1);
    assert_int_equal(after.work.count, 8);
    assert_int_equal(array_last(&after.work)->start_ns - after.work.items[0].start_ns, 7 * KERNEL_NS);
    assert_in_range(after.length_ns, 8 * KERNEL_NS, 8 * KERNEL_NS + LAUNCH_NS);
    iteration_picture_free(&before);
    iteration_picture_free(&after);
}

static const char nested_loops[] = "void step() { kernel<<<1, 1>>>(); }\r\n"
                                   "int main()\r\n"
                                   "{\r\n"
                                   "\twhile (more())\r\n"
                                   "\t{\r\n"
                                   "#if TRACE\r\n"
                                   "// for each sweep\r\n"
                                   "#endif\r\n"
                                   "\t\tfor (int sweep = 0; sweep < 7; sweep++)\r\n"
                                   "\t\t\tstep();\r\n"
                                   "\t\tformat<<<1, 1>>>();\r\n"
                                   "\t}\r\n"
                                   "}\r\n";

TEST(the_loop_is_the_one_around_all_its_lines)
{
    scratch_write("program.cu", nested_loops);
    trace_end(NULL);
    trace_begin(NULL);
    launch_rounds_from(10, 11);
    const struct loop_plan *plan = only_plan();
    assert_int_equal(plan->line.line, 4);
    assert_string_equal(plan->line.text, "\twhile (more())");
}

TEST(a_source_that_has_changed_gives_no_line)
{
    scratch_write("program.cu", nested_loops);
    trace_end(NULL);
    trace_begin(NULL);
    launch_rounds_from(10, 11);
    scratch_write("program.cu", arena_format(&scratch_arena, "\n%s", nested_loops));
    const struct loop_plan *plan = only_plan();
    assert_string_equal(loop_line_name(&scratch_arena, &trace.recording, plan->line),
                        "the loop around program.cu:10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(an_iteration_has_the_inner_loop_and_what_follows_it),
        TRACE_TEST(an_outer_loop_whose_rounds_differ_is_not_the_iteration),
        TRACE_TEST(two_loops_are_two_findings),
        TRACE_TEST(long_kernels_need_no_graph),
        TRACE_TEST(launches_with_a_needed_wait_after_each_need_no_graph),
        TRACE_TEST(needless_waits_are_the_first_step),
        TRACE_TEST(the_picture_has_one_call_in_the_place_of_the_launches),
        TRACE_TEST(the_loop_is_the_one_around_all_its_lines),
        TRACE_TEST(a_source_that_has_changed_gives_no_line),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
