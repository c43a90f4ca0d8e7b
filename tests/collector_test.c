// Records the programs of standin/program.c with the real command and the real collector, on the stand-in
// driver.
#include <signal.h>
#include <stdlib.h>

#include "expectations.h"
#include "scratch.h"
#include "store/database.h"
#include "testing.h"

#define RECORD "CUADVISE_CUPTI='" STANDIN_LIBRARY "' '" CUADVISE "' record"
#define PROGRAM "'" STANDIN_PROGRAM "'"

// With protection keys where the processor has them, and without.
static const char *const modes[] = {"", "CUADVISE_NO_PROTECTION_KEYS=1"};

static void load(struct recording *recording)
{
    struct error error;
    if (!recording_load(recording, "cuadvise.db", &error))
        fail_msg("%s", error.message);
}

static size_t count_recorded(enum operation operation, uint32_t *process_flags)
{
    struct recording recording;
    size_t count = 0;
    load(&recording);
    array_each (event, &recording.events)
        count += event->operation == operation;
    *process_flags = recording.processes.items[0].flags;
    recording_free(&recording);
    return count;
}

static void assert_runs(const char *mode, const char *name)
{
    struct command_result result = scratch_run("%s " RECORD " " PROGRAM " %s", mode, name);
    if (result.status != 0)
        fail_msg("%s %s ended with %d:\n%s", mode, name, result.status, result.output);
}

TEST(evidence_leads_to_the_verdicts_that_the_source_states)
{
    const char *const names[] = {"waits", "copies", "stored_pointers"};
    for (size_t i = 0; i < COUNT_OF(modes) * COUNT_OF(names); i++) {
        struct recording recording;
        struct analysis analysis;
        assert_runs(modes[i % 2], names[i / 2]);
        load(&recording);
        analysis_run(&analysis, &recording);
        assert_int_equal(check_expectations(&analysis, STANDIN_SOURCE, names[i / 2]), 0);
        analysis_free(&analysis);
        recording_free(&recording);
    }
}

TEST(programs_do_not_notice_the_guards)
{
    const struct {
        const char *name;
        size_t least_accesses;
    } programs[] = {
        {"file_io", 5},
        {"socket_io", 2},
        {"shared_pages", 0},
        {"reused_memory", 4},
        {"own_handler", 2},
        {"threads", 400},
        {"forks", 1},
        {"keeps_errno", 1},
        {"launch_during_io", 1},
        {"file_names", 2},
        {"write_while_guarding", 0},
    };
    for (size_t i = 0; i < COUNT_OF(modes) * COUNT_OF(programs); i++) {
        uint32_t flags;
        assert_runs(modes[i % 2], programs[i / 2].name);
        assert_in_range(count_recorded(OP_HOST_ACCESS, &flags), programs[i / 2].least_accesses, 1000);
        assert_int_equal(flags & (PROCESS_HAS_GAPS | PROCESS_CUT_SHORT), 0);
    }
}

TEST(a_crash_stays_a_crash_and_is_recorded_up_to_there)
{
    uint32_t flags;
    assert_int_equal(scratch_run("ulimit -c 0; " RECORD " " PROGRAM " crashes").status, 128 + SIGSEGV);
    assert_int_equal(count_recorded(OP_DEVICE_WAIT, &flags), 1);
    assert_true(flags & PROCESS_CUT_SHORT);
}

TEST(a_long_run_spans_many_chunks)
{
    uint32_t flags;
    assert_runs("", "many_calls");
    assert_int_equal(count_recorded(OP_DEVICE_WAIT, &flags), 20000);
}

TEST(a_full_spool_stops_the_recording_and_not_the_program)
{
    uint32_t flags;
    struct command_result result =
        scratch_run(RECORD " sh -c 'ulimit -f 500; exec \"$0\" many_calls' " PROGRAM);
    assert_int_equal(result.status, 0);
    assert_contains(result.output, "records were lost");
    assert_in_range(count_recorded(OP_DEVICE_WAIT, &flags), 1, 19999);
    assert_true(flags & PROCESS_HAS_GAPS);
}

TEST(without_evidence_nothing_is_guarded)
{
    uint32_t flags;
    assert_int_equal(scratch_run(RECORD " --light " PROGRAM " waits").status, 0);
    assert_int_equal(count_recorded(OP_HOST_ACCESS, &flags), 0);
    assert_true(flags & PROCESS_LIGHT);
    assert_int_equal(scratch_run(RECORD " env -u LD_PRELOAD " PROGRAM " file_io").status, 0);
    assert_int_equal(count_recorded(OP_HOST_ACCESS, &flags), 0);
    assert_true(flags & PROCESS_NOT_PRELOADED);
}

TEST(streams_and_the_status_pass_through)
{
    struct command_result result =
        scratch_run("echo in | " RECORD " sh -c 'cat; echo error >&2; \"$0\" waits; exit 7' " PROGRAM);
    assert_int_equal(result.status, 7);
    assert_contains(result.output, "in\nerror\n");
}

TEST(a_run_that_records_nothing_leaves_the_earlier_recording)
{
    assert_runs("", "waits");
    scratch_run("cp cuadvise.db earlier.db");
    struct command_result conflict = scratch_run("STANDIN_OTHER_PROFILER=1 " RECORD " " PROGRAM " waits");
    assert_int_equal(conflict.status, 125);
    assert_contains(conflict.output, "another profiler");
    assert_contains(scratch_run(RECORD " true").output, "nothing was recorded");
    assert_int_equal(scratch_run(RECORD " ./absent").status, 127);
    assert_int_equal(scratch_run(RECORD " ./earlier.db").status, 126);
    assert_int_equal(scratch_run(RECORD " -o absent/x.db true").status, 125);
    assert_string_equal(scratch_run("cmp cuadvise.db earlier.db && echo cuadvise.db*").output,
                        "cuadvise.db\n");
}

TEST(an_installed_tree_can_move_to_a_folder_with_spaces)
{
    uint32_t flags;
    assert_int_equal(
        scratch_run("cmake --install '" BUILD_FOLDER "' --prefix installed && mv installed 'new place'")
            .status,
        0);
    assert_int_equal(scratch_run("CUADVISE_CUPTI='" STANDIN_LIBRARY
                                 "' 'new place/bin/cuadvise' record " PROGRAM " file_io")
                         .status,
                     0);
    assert_in_range(count_recorded(OP_HOST_ACCESS, &flags), 5, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evidence_leads_to_the_verdicts_that_the_source_states),
        cmocka_unit_test(programs_do_not_notice_the_guards),
        cmocka_unit_test(a_crash_stays_a_crash_and_is_recorded_up_to_there),
        cmocka_unit_test(a_long_run_spans_many_chunks),
        cmocka_unit_test(a_full_spool_stops_the_recording_and_not_the_program),
        cmocka_unit_test(without_evidence_nothing_is_guarded),
        cmocka_unit_test(streams_and_the_status_pass_through),
        cmocka_unit_test(a_run_that_records_nothing_leaves_the_earlier_recording),
        cmocka_unit_test(an_installed_tree_can_move_to_a_folder_with_spaces),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
