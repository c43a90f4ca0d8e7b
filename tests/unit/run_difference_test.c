#include "analyzer/ci/run_difference.h"

#include "analyzer/ci/gate.h"
#include "analyzer/findings/analyze.h"
#include "analyzer/findings/judging.h"
#include "analyzer/findings/omissions.h"
#include "testing.h"
#include "trace.h"

struct run_of_loop {
    struct recording recording;
    struct analysis analysis;
};

static struct run_of_loop runs[2];

// What else the loop does.
enum twist {
    PLAIN,
    CALLS_UNKNOWN_FUNCTION,
    HAS_UNWATCHED_MEMORY,
    HAS_IDLE_HOST,
    FAILS,
    WAITS_RARELY,
    MOVES_ITS_WAIT, // into another function, and calls an unknown one
};

static enum twist twist;

static void add_wait(void)
{
    if (twist == MOVES_ITS_WAIT)
        at_line(30, 11);
    wait_for_device();
    if (twist != CALLS_UNKNOWN_FUNCTION && twist != MOVES_ITS_WAIT)
        return;
    at_line(12);
    event_at(add_call(OP_UNKNOWN, 0, 0, EVENT_REACHES_ALL))->driver_name =
        intern_name(&trace.interner, "cuNovelty");
}

// Ten rounds of 1 ms on the GPU and 1 ms on the host, which overlap unless the host waits in between.
static struct analysis *record_loop(struct run_of_loop *run, bool waits, unsigned process_flags)
{
    trace_begin(NULL);
    set_process_flags(process_flags);
    uint32_t buffer = new_buffer(twist == HAS_UNWATCHED_MEMORY ? MEMORY_PINNED : MEMORY_DEVICE);
    trace.recording.allocations.items[buffer].flags =
        twist == HAS_UNWATCHED_MEMORY ? ALLOCATION_UNWATCHED : 0;
    trace.recording.runs.items[0].exit_status = twist == FAILS;
    for (int round = 0; round < (twist == WAITS_RARELY ? 3000 : 10); round++) {
        at_line(10);
        launch(LEGACY, buffer, 0);
        at_line(11);
        if (waits && (twist != WAITS_RARELY || round < 5))
            add_wait();
        host_works(twist == HAS_IDLE_HOST || twist == WAITS_RARELY ? 0 : MILLISECOND);
    }
    twist = PLAIN;
    trace_analyze();
    run->recording = trace.recording;
    trace.recording = (struct recording){0};
    trace_end(NULL);
    analysis_run(&run->analysis, &run->recording);
    return &run->analysis;
}

static void forget_runs(void)
{
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        analysis_free(&runs[i].analysis);
        recording_free(&runs[i].recording);
    }
}

static void assert_fate(struct analysis *before, struct analysis *after, enum finding_fate fate)
{
    struct run_difference difference;
    run_difference_find(&difference, before, after);
    assert_int_equal(difference.findings.count, 1);
    assert_int_equal(difference.findings.items[0].fate, fate);
    run_difference_free(&difference);
}

TEST(a_wait_is_fixed_or_new_or_remains)
{
    struct analysis *wasteful = record_loop(&runs[0], true, 0);
    struct analysis *clean = record_loop(&runs[1], false, 0);
    assert_fate(wasteful, clean, FATE_FIXED);
    assert_fate(clean, wasteful, FATE_NEW);
    assert_fate(wasteful, wasteful, FATE_REMAINS);
    forget_runs();
}

TEST(a_wait_that_was_only_marked_is_not_fixed)
{
    struct analysis *unmarked = record_loop(&runs[0], true, 0);
    struct analysis *marked = record_loop(&runs[1], true, 0);
    analysis_free(marked);
    array_each (frame, &runs[1].recording.frames)
        frame->flags |= frame->line == 11 ? FRAME_INTENDED : 0;
    analysis_run(marked, &runs[1].recording);
    assert_fate(unmarked, marked, FATE_INTENDED);
    assert_fate(marked, unmarked, FATE_NEW);
    forget_runs();
}

TEST(a_light_recording_proves_no_fix_and_passes_no_gate)
{
    struct analysis *full = record_loop(&runs[0], true, 0);
    struct analysis *light = record_loop(&runs[1], true, PROCESS_LIGHT);
    assert_fate(full, light, FATE_UNKNOWN);
    assert_fate(light, full, FATE_UNKNOWN);
    const char *const kinds[] = {"sync", "alloc.repeated"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct gate gate = {0};
        array_push(&gate.kinds, kinds[i]);
        gate_check(&gate, light);
        assert_int_equal(gate.is_blind, i == 0);
        assert_int_equal(gate_passed(&gate), i == 1);
        gate_free(&gate);
    }
    forget_runs();
}

static bool is_undecided(struct analysis *analysis, struct gate gate)
{
    gate_check(&gate, analysis);
    bool is_blind = gate.is_blind;
    assert_int_equal(gate_passed(&gate), !is_blind);
    gate_free(&gate);
    return is_blind;
}

static struct gate gate_on(const char *kind)
{
    struct gate gate = {0};
    array_push(&gate.kinds, kind);
    return gate;
}

static struct gate gate_at(double percent)
{
    return (struct gate){.has_limit = true, .limit = {.percent = percent}};
}

// Returns the text of the last omission.
static const char *assert_no_all_clear(struct analysis *blind, const char *cause)
{
    struct analysis *full = record_loop(&runs[0], true, 0);
    assert_int_equal(blind->findings.count, 0);
    assert_false(analysis_judged_all(blind));
    assert_string_equal(array_last(&blind->omissions)->cause, cause);
    assert_fate(full, blind, FATE_UNKNOWN);
    assert_fate(blind, full, FATE_UNKNOWN);
    assert_true(is_undecided(blind, gate_on("sync")));
    assert_true(is_undecided(blind, gate_at(5)));
    return array_last(&blind->omissions)->text;
}

TEST(an_analysis_that_gave_up_gives_no_all_clear)
{
    struct analysis *blind = record_loop(&runs[1], false, 0);
    judge_calls(blind, (struct effort){0});
    assert_no_all_clear(blind, "gave_up");
    assert_false(is_undecided(blind, gate_on("alloc.repeated")));
    forget_runs();
}

TEST(nor_does_one_whose_waits_an_unknown_function_may_need)
{
    twist = CALLS_UNKNOWN_FUNCTION;
    assert_contains(assert_no_all_clear(record_loop(&runs[1], true, 0), "unknown_call"), "cuNovelty");
    forget_runs();
    twist = MOVES_ITS_WAIT;
    assert_no_all_clear(record_loop(&runs[1], true, 0), "unknown_call");
    forget_runs();
}

TEST(unknown_waits_stand_in_a_gates_way_only_if_they_could_fail_it)
{
    twist = HAS_UNWATCHED_MEMORY;
    struct analysis *blind = record_loop(&runs[1], true, 0);
    assert_contains(assert_no_all_clear(blind, "unwatched"), "10 calls, of cudaCall at program.cu:11");
    assert_false(is_undecided(blind, gate_on("copy")));
    assert_false(is_undecided(blind, gate_at(60)));
    forget_runs();
}

TEST(a_run_that_did_not_reach_its_end_gives_no_all_clear)
{
    assert_no_all_clear(record_loop(&runs[1], false, PROCESS_CUT_SHORT), "cut_short");
    forget_runs();
    twist = FAILS;
    assert_no_all_clear(record_loop(&runs[1], false, 0), "failed");
    forget_runs();
}

TEST(nor_does_one_whose_launches_all_waited)
{
    assert_no_all_clear(record_loop(&runs[1], false, PROCESS_LAUNCH_BLOCKING), "launch_blocking");
    forget_runs();
}

TEST(a_window_passes_the_gate_and_proves_no_fix_at_a_line_that_it_never_reached)
{
    struct analysis *part = record_loop(&runs[1], false, PROCESS_CUT_SHORT | PROCESS_ENDS_EARLY);
    twist = MOVES_ITS_WAIT;
    struct analysis *full = record_loop(&runs[0], true, 0);
    array_each (event, &runs[0].recording.events)
        event->operation = event->operation == OP_UNKNOWN ? OP_OTHER : event->operation;
    analysis_free(full);
    analysis_run(full, &runs[0].recording);
    assert_false(is_undecided(part, gate_on("*")));
    assert_fate(full, part, FATE_UNKNOWN);
    forget_runs();
}

TEST(a_wait_that_only_costs_less_is_not_fixed)
{
    struct analysis *costly = record_loop(&runs[0], true, 0);
    twist = HAS_IDLE_HOST;
    assert_fate(costly, record_loop(&runs[1], true, 0), FATE_MINOR);
    forget_runs();
}

TEST(a_rare_wait_with_the_same_text_is_another)
{
    struct analysis *costly = record_loop(&runs[0], true, 0);
    twist = WAITS_RARELY;
    struct analysis *later = record_loop(&runs[1], true, 0);
    assert_int_equal(later->minor_findings.count, 1);
    assert_fate(costly, later, FATE_FIXED);
    forget_runs();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_is_fixed_or_new_or_remains),
        cmocka_unit_test(a_wait_that_was_only_marked_is_not_fixed),
        cmocka_unit_test(a_light_recording_proves_no_fix_and_passes_no_gate),
        cmocka_unit_test(an_analysis_that_gave_up_gives_no_all_clear),
        cmocka_unit_test(nor_does_one_whose_waits_an_unknown_function_may_need),
        cmocka_unit_test(unknown_waits_stand_in_a_gates_way_only_if_they_could_fail_it),
        cmocka_unit_test(a_run_that_did_not_reach_its_end_gives_no_all_clear),
        cmocka_unit_test(nor_does_one_whose_launches_all_waited),
        cmocka_unit_test(a_window_passes_the_gate_and_proves_no_fix_at_a_line_that_it_never_reached),
        cmocka_unit_test(a_wait_that_only_costs_less_is_not_fixed),
        cmocka_unit_test(a_rare_wait_with_the_same_text_is_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
