// Savings that can be worked out by hand, and how findings are named and grouped.
#include "analyzer/model/places.h"
#include "scratch.h"
#include "testing.h"
#include "trace.h"

enum {
    ROUNDS = 10
};

static int64_t saving_ms(struct change change)
{
    change_list changes = {&change, 1, 1};
    return analysis_saving_ns(trace.is_analyzed ? &trace.analysis : trace_analyze(), &changes) / MILLISECOND;
}

TEST(an_unchanged_replay_leaves_out_only_the_collectors_time)
{
    launch(LEGACY, 0, 0);
    wait_for_device();
    host_works(5 * MILLISECOND);
    event_at(launch(LEGACY, 0, 0))->overhead_ns = 2 * MILLISECOND;
    wait_for_device();
    assert_int_equal(trace_analyze()->end_ns, trace.now_ns - 2 * MILLISECOND);
}

TEST(a_wait_costs_only_the_host_work_that_could_have_overlapped)
{
    trace.work_ns = 10 * MILLISECOND;
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    host_works(3 * MILLISECOND);
    wait_for_device();
    assert_int_equal(saving_ms((struct change){.event = wait, .flags = CHANGE_DROP}), 3);
}

TEST(a_deferred_wait_overlaps_the_work_before_its_target)
{
    trace.work_ns = 4 * MILLISECOND;
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    host_works(6 * MILLISECOND);
    uint32_t use = read_clock();
    assert_int_equal(saving_ms((struct change){.event = wait, .flags = CHANGE_DEFER, .target = use}), 4);
}

TEST(a_narrowed_wait_lets_the_other_stream_run_on)
{
    uint32_t quick = new_stream(STREAM_NON_BLOCKING);
    launch(quick, 0, 0);
    trace.work_ns = 9 * MILLISECOND;
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    host_works(20 * MILLISECOND);
    assert_int_equal(saving_ms((struct change){.event = wait, .flags = CHANGE_NARROW, .stream = quick}), 8);
}

static uint32_t wait_between_kernels_of(uint64_t blocks)
{
    struct device device = {"GPU", 0, 10, 1024, 16, 65536, 65536};
    array_push(&trace.recording.devices, device);
    launch(new_stream(STREAM_NON_BLOCKING), 0, 0);
    uint32_t wait = wait_for_device();
    launch(LEGACY, 0, 0);
    wait_for_device();
    array_each (work, &trace.recording.works) {
        work->size = blocks;
        work->block_threads = 1024;
    }
    return wait;
}

TEST(small_kernels_share_the_gpu)
{
    assert_int_equal(saving_ms((struct change){.event = wait_between_kernels_of(5), .flags = CHANGE_DROP}),
                     1);
}

TEST(kernels_that_fill_the_gpu_do_not)
{
    assert_int_equal(saving_ms((struct change){.event = wait_between_kernels_of(10), .flags = CHANGE_DROP}),
                     0);
}

TEST(a_frees_hidden_wait_is_derived)
{
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    trace.work_ns = 7 * MILLISECOND;
    launch(LEGACY, buffer, 0);
    host_works(2 * MILLISECOND);
    uint32_t free_call = free_buffer(buffer);
    assert_int_equal(analysis_timing(trace_analyze(), free_call).blocked_ns, 5 * MILLISECOND);
}

TEST(a_thread_that_is_joined_passes_its_saving_on)
{
    on_thread(1);
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    host_works(2 * MILLISECOND);
    wait_for_device();
    assert_int_equal(saving_ms((struct change){.event = wait, .flags = CHANGE_DROP}), 1);
}

static void loop_with_two_waits(uint32_t first_line)
{
    for (int round = 0; round < ROUNDS; round++) {
        at_line(first_line);
        launch(LEGACY, 0, 0);
        at_line(first_line + 1);
        wait_for_stream(LEGACY);
        at_line(first_line + 2);
        wait_for_device();
        host_works(MILLISECOND);
    }
    at_line(first_line + 3);
    wait_for_device();
}

TEST(fixes_that_only_pay_together_are_one_group)
{
    loop_with_two_waits(1);
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->groups.count, 1);
    assert_int_equal(analysis->findings.count, 2);
    assert_int_equal(analysis->findings.items[0].saving_ns, 0);
    assert_int_equal(analysis->groups.items[0].saving_ns, ROUNDS * MILLISECOND);
}

TEST(another_path_to_the_same_fix_stays_however_little_it_saves)
{
    for (int round = 0; round <= ROUNDS; round++) {
        at_line(1);
        launch(LEGACY, 0, 0);
        at_line(2, round < ROUNDS ? 10 : 20);
        wait_for_device();
        host_works(round < ROUNDS ? MILLISECOND : 0);
    }
    at_line(3);
    wait_for_device();
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->groups.items[0].count, 2);
    assert_int_equal(analysis->findings.items[1].saving_ns, 0);
}

TEST(a_line_in_a_group_has_the_saving_of_all_its_paths)
{
    const int64_t between_ns = MILLISECOND / 5;
    for (int round = 0; round < ROUNDS; round++) {
        at_line(1);
        launch(LEGACY, 0, 0);
        at_line(2, round % 2 == 0 ? 10 : 20);
        wait_for_stream(LEGACY);
        host_works(between_ns);
        at_line(3);
        wait_for_device();
        host_works(MILLISECOND);
    }
    at_line(4);
    wait_for_device();
    const struct analysis *analysis = trace_analyze();
    assert_int_equal(analysis->groups.items[0].count, 3);
    const struct finding *first = &analysis->findings.items[0];
    assert_int_equal(first->saving_ns, ROUNDS / 2 * between_ns);
    assert_int_equal(first->fix_path_count, 2);
    assert_int_equal(first->fix_saving.run_ns, ROUNDS * between_ns);
}

static const char *first_id_with(const char *source, uint32_t first_line)
{
    scratch_write("program.cu", source);
    trace_begin(NULL);
    loop_with_two_waits(first_line);
    const char *id = arena_string(&scratch_arena, trace_analyze()->findings.items[0].id);
    assert_string_not_equal(id, trace.analysis.findings.items[1].id);
    trace_end(NULL);
    return id;
}

TEST(an_id_survives_edits_elsewhere_in_the_file)
{
    trace_end(NULL);
    const char *before = first_id_with("launch();\nwait(stream);\nwait();\n", 1);
    assert_string_equal(before, first_id_with("int added;\n\nlaunch();\n    wait( stream );\nwait();\n", 3));
    assert_string_not_equal(before, first_id_with("launch();\nwait(other);\nwait_all();\n", 1));
    trace_begin(NULL);
}

TEST(long_names_are_shown_short)
{
    const char *const names[][2] = {
        {"main", "main"},
        {"void solver::step<float, 3>(float*, std::vector<int> const&) const", "solver::step"},
        {"(anonymous namespace)::run(int)", "run"},
        {"thrust::THRUST_300001_SM_900_NS::sort<int*>(int*, int*)", "thrust::sort"},
        {"Grid<double>& Grid<double>::operator=<int>(Grid<int> const&)", "Grid::operator="},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(short_function_name(&scratch_arena, names[i][0]), names[i][1]);
}

TEST(a_wait_of_many_seconds_keeps_its_time)
{
    trace.work_ns = 7000ULL * MILLISECOND;
    launch(LEGACY, 0, 0);
    uint32_t wait = wait_for_device();
    assert_int_equal(analysis_timing(trace_analyze(), wait).blocked_ns, trace.work_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(an_unchanged_replay_leaves_out_only_the_collectors_time),
        TRACE_TEST(a_wait_costs_only_the_host_work_that_could_have_overlapped),
        TRACE_TEST(a_deferred_wait_overlaps_the_work_before_its_target),
        TRACE_TEST(a_narrowed_wait_lets_the_other_stream_run_on),
        TRACE_TEST(small_kernels_share_the_gpu),
        TRACE_TEST(kernels_that_fill_the_gpu_do_not),
        TRACE_TEST(a_frees_hidden_wait_is_derived),
        TRACE_TEST(a_thread_that_is_joined_passes_its_saving_on),
        TRACE_TEST(fixes_that_only_pay_together_are_one_group),
        TRACE_TEST(a_line_in_a_group_has_the_saving_of_all_its_paths),
        TRACE_TEST(another_path_to_the_same_fix_stays_however_little_it_saves),
        TRACE_TEST(an_id_survives_edits_elsewhere_in_the_file),
        TRACE_TEST(long_names_are_shown_short),
        TRACE_TEST(a_wait_of_many_seconds_keeps_its_time),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
