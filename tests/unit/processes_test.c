// Launchers, scripts and ranks: whatever else is in a recording, the solver's waste is found.
#include "analyzer/ci/gate.h"
#include "analyzer/findings/omissions.h"
#include "testing.h"
#include "trace.h"

enum {
    SECOND = 1000 * MILLISECOND,
    SOLVER_NS = 21 * MILLISECOND, // after its start-up
    WASTE_NS = 9 * MILLISECOND,
};

static uint32_t legacy_stream;

// Processes are listed one after another, whenever they ran.
static void next_process(uint64_t start_ns)
{
    add_call(OP_EXIT, 0, 0, 0);
    array_push(&trace.recording.processes, (struct process){.executable = "child"});
    trace.thread = (uint32_t)trace.recording.threads.count;
    array_push(&trace.recording.threads, (struct thread){trace.thread, trace.thread});
    memset(trace.stream_ends_ns, 0, sizeof trace.stream_ends_ns);
    trace.now_ns = start_ns;
    trace.context++;
    legacy_stream = new_stream(STREAM_LEGACY);
    at_line(1);
    add_call(OP_CONTEXT_CREATE, 0, 0, 0);
    host_works(MICROSECOND);
    event_at((uint32_t)trace.recording.events.count - 1)->duration_ns = MICROSECOND;
}

static void solve(uint32_t stream, uint32_t line, bool waits)
{
    host_works(MILLISECOND);
    for (int round = 0; round < 10; round++) {
        at_line(line);
        launch(stream, 0, 0);
        at_line(line + 1);
        if (waits)
            wait_for_device();
        host_works(MILLISECOND);
    }
}

static void assert_near(int64_t actual_ns, int64_t expected_ns)
{
    if (llabs(actual_ns - expected_ns) > MILLISECOND / 10)
        fail_msg("%lld ns is not about %lld", (long long)actual_ns, (long long)expected_ns);
}

static const struct finding *assert_one_finding(int64_t run_ns, int64_t saving_ns)
{
    struct analysis *analysis = trace_analyze();
    assert_near(analysis->run_ns, run_ns);
    assert_int_equal(analysis->findings.count, 1);
    assert_string_equal(analysis->findings.items[0].detector->kind, "sync.unnecessary");
    assert_near(analysis->findings.items[0].saving_ns, saving_ns);
    return analysis->findings.items;
}

TEST(a_launcher_that_loads_cuda_and_sleeps_is_no_part_of_the_run)
{
    host_works(5ULL * SECOND);
    next_process(2ULL * SECOND);
    solve(legacy_stream, 10, true);
    assert_one_finding(SOLVER_NS, WASTE_NS);
    assert_true(analysis_judged_all(&trace.analysis));
}

TEST(nor_is_one_that_tries_the_gpu_first)
{
    trace.work_ns = 10 * MICROSECOND;
    launch(LEGACY, 0, 0);
    wait_for_device();
    host_works(5ULL * SECOND);
    trace.work_ns = MILLISECOND;
    next_process(2ULL * SECOND);
    solve(legacy_stream, 10, true);
    assert_one_finding(SOLVER_NS, WASTE_NS);
    assert_contains(trace.analysis.omissions.items[0].text, "app (process 0) hardly used the GPU");
}

TEST(how_a_launcher_ends_does_not_matter)
{
    set_process_flags(PROCESS_CUT_SHORT | PROCESS_NOT_PRELOADED | PROCESS_LIGHT);
    next_process(SECOND);
    solve(legacy_stream, 10, true);
    assert_one_finding(SOLVER_NS, WASTE_NS);
    assert_int_equal(trace.analysis.omissions.count, 0);
}

TEST(a_launcher_alone_shows_nothing)
{
    host_works(SECOND);
    assert_false(analysis_judged_all(trace_analyze()));
    assert_string_equal(trace.analysis.omissions.items[0].cause, "no_gpu_work");
}

TEST(a_process_that_could_not_be_recorded_is_named)
{
    solve(LEGACY, 10, false);
    array_push(&trace.recording.processes, (struct process){"/bin/solver", 7, PROCESS_HAS_GAPS});
    assert_false(analysis_judged_all(trace_analyze()));
    assert_contains(trace.analysis.omissions.items[0].text, "solver (process 7) started CUDA");
}

TEST(waste_in_the_first_of_a_scripts_programs_counts_and_its_sleep_does_not)
{
    solve(LEGACY, 10, true);
    next_process(SECOND);
    solve(legacy_stream, 20, false);
    assert_one_finding(SOLVER_NS + 11 * MILLISECOND, WASTE_NS);
}

static void parent_works_around_child(bool parent_waits, bool child_waits)
{
    solve(LEGACY, 10, false);
    wait_for_device();
    read_clock();
    uint64_t child_start_ns = trace.now_ns + MICROSECOND;
    host_works((child_waits ? SOLVER_NS : 11 * MILLISECOND) + 10 * MICROSECOND);
    solve(LEGACY, 20, parent_waits);
    next_process(child_start_ns);
    solve(legacy_stream, 30, child_waits);
    assert_one_finding(SOLVER_NS + 22 * MILLISECOND, WASTE_NS);
}

TEST(waste_in_a_child_counts_though_its_parent_ends_later)
{
    parent_works_around_child(false, true);
}

TEST(and_so_does_waste_in_the_parent)
{
    parent_works_around_child(true, false);
}

TEST(waste_in_a_rank_that_another_may_wait_for_has_a_range)
{
    solve(LEGACY, 10, false);
    host_works(11 * MILLISECOND);
    next_process(0);
    solve(legacy_stream, 20, true);
    assert_near(assert_one_finding(SOLVER_NS + MILLISECOND, 0)->most_saving_ns, WASTE_NS);
    struct gate gate = {.has_limit = true, .limit = {.percent = 5}};
    gate_check(&gate, &trace.analysis);
    assert_true(gate.is_blind);
    gate_free(&gate);
}

TEST(what_each_process_makes_once_is_not_repeated)
{
    for (uint64_t process = 1; process <= 4; process++) {
        next_process(process * SECOND);
        at_line(10);
        uint32_t buffer = new_buffer(MEMORY_DEVICE);
        at_line(11);
        uint32_t stream = new_stream(STREAM_BLOCKING);
        event_at(add_call(OP_STREAM_CREATE, stream, 0, 0))->duration_ns = MILLISECOND;
        host_works(MILLISECOND);
        launch(stream, buffer, 0);
        add_call(OP_STREAM_DESTROY, stream, 0, 0);
        free_buffer(buffer);
    }
    assert_int_equal(trace_analyze()->findings.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_launcher_that_loads_cuda_and_sleeps_is_no_part_of_the_run),
        TRACE_TEST(nor_is_one_that_tries_the_gpu_first),
        TRACE_TEST(how_a_launcher_ends_does_not_matter),
        TRACE_TEST(a_launcher_alone_shows_nothing),
        TRACE_TEST(a_process_that_could_not_be_recorded_is_named),
        TRACE_TEST(waste_in_the_first_of_a_scripts_programs_counts_and_its_sleep_does_not),
        TRACE_TEST(waste_in_a_child_counts_though_its_parent_ends_later),
        TRACE_TEST(and_so_does_waste_in_the_parent),
        TRACE_TEST(waste_in_a_rank_that_another_may_wait_for_has_a_range),
        TRACE_TEST(what_each_process_makes_once_is_not_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
