#include "analyzer/ci/run_difference.h"

#include "analyzer/ci/gate.h"
#include "analyzer/findings/analyze.h"
#include "testing.h"
#include "trace.h"

struct run_of_loop {
    struct recording recording;
    struct analysis analysis;
};

static struct run_of_loop runs[2];

// Ten rounds of 1 ms on the GPU and 1 ms on the host, which overlap unless the host waits in between.
static struct analysis *record_loop(struct run_of_loop *run, bool waits, unsigned process_flags)
{
    trace_begin(NULL);
    set_process_flags(process_flags);
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < 10; round++) {
        at_line(10);
        launch(LEGACY, buffer, 0);
        at_line(11);
        if (waits)
            wait_for_device();
        host_works(MILLISECOND);
    }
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_is_fixed_or_new_or_remains),
        cmocka_unit_test(a_wait_that_was_only_marked_is_not_fixed),
        cmocka_unit_test(a_light_recording_proves_no_fix_and_passes_no_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
