// Programs behave under `record` as they do without it.
#include <signal.h>

#include "analyzer/model/places.h"
#include "harness.h"

// With protection keys where the processor has them, and without.
static const char *const modes[] = {"", "CUADVISE_NO_PROTECTION_KEYS=1"};

#define each_mode(mode) for (const char *const *mode = modes; mode < modes + COUNT_OF(modes); mode++)

TEST(evidence_leads_to_the_verdicts_that_the_source_states)
{
    const char *const scenarios[][2] = {
        {"evidence.c", "waits"},
        {"evidence.c", "copies"},
        {"evidence.c", "stored_pointers"},
        {"io.c", "output_needs_the_wait"},
        {"system_calls.c", "other_calls_leave_guards_standing"},
        {"memory.c", "buffers_that_share_a_page"},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        each_mode (mode) {
            expect_status(0, "%s " RECORD SCENARIOS "%s", *mode, scenarios[i][1]);
            assert_stated(scenarios[i][0], scenarios[i][1]);
        }
    }
}

// The number of accesses shows that guards stood.
static struct guarded_scenario {
    const char *name;
    size_t least_accesses;
} guarded_scenarios[] = {
    {"file_io", 10},
    {"socket_io", 6},
    {"launch_during_io", 1},
    {"file_names", 2},
    {"asynchronous_io", 1},
    {"calls_of_every_kind", 17},
    {"bad_pointers", 0},
    {"restarted_call", 0},
    {"calls_while_guarding", 1},
    {"cancelled_calls", 1},
    {"cancelled_within_the_collector", 4},
    {"pending_cancellation", 3},
    {"small_stack", 1},
    {"rare_call_while_the_loader_is_locked", 1},
    {"ended_threads", 1},
    {"shared_pages", 0},
    {"page_shared_with_a_lock", 0},
    {"mapped_files", 1},
    {"reused_memory", 4},
    {"remapped_memory", 5},
    {"write_while_guarding", 0},
    {"many_pageable_buffers", 100},
    {"many_pinned_buffers", 1},
    {"handler_before_ours", 2},
    {"handler_after_ours", 2},
    {"threads", 100},
    {"threads_at_work", 12},
    {"other_ways_to_block", 2},
    {"forks", 1},
    {"keeps_errno", 1},
};

static void does_not_notice_the_guards(void **state)
{
    const struct guarded_scenario *scenario = *state;
    each_mode (mode) {
        expect_status(0, "%s " RECORD SCENARIOS "%s", *mode, scenario->name);
        const struct recording *recording = recorded();
        size_t accesses = count_events(recording, OP_HOST_ACCESS);
        if (accesses < scenario->least_accesses ||
            recording->processes.items[0].flags & (PROCESS_HAS_GAPS | PROCESS_CUT_SHORT))
            fail_msg("%s %s has %zu accesses, and the flags %u", *mode, scenario->name, accesses,
                     recording->processes.items[0].flags);
    }
}

TEST(a_system_calls_access_has_the_programs_stack)
{
    expect_status(0, RECORD SCENARIOS "output_needs_the_wait");
    const struct recording *recording = recorded();
    assert_true(count_events(recording, OP_HOST_ACCESS) >= 8);
    array_each (event, &recording->events) {
        if (event->operation == OP_HOST_ACCESS)
            assert_contains(stack_callers(&scratch_arena, recording, event->stack),
                            "main > output_needs_the_wait");
    }
}

// The recording has gaps then.
TEST(a_handler_that_interrupts_the_collector_can_make_system_calls)
{
    each_mode (mode)
        expect_status(0, "%s " RECORD SCENARIOS "calls_from_a_handler", *mode);
}

TEST(the_collector_adds_no_cancellation_point_to_cuda_calls)
{
    need("test -n \"$STANDIN\"");
    expect_status(0, RECORD SCENARIOS "pending_cancellation_in_cuda");
}

TEST(crashes_look_as_they_would)
{
    each_mode (mode) {
        expect_status(128 + SIGSEGV, "%s " RECORD SCENARIOS "crashes", *mode);
        expect_status(SIGSEGV, "%s " RECORD SCENARIOS "overflows_its_stack", *mode);
        expect_status(128 + SIGSEGV, "%s " RECORD SCENARIOS "crashes_in_its_handler >output", *mode);
        assert_string_equal(scratch_read("output"), "in the handler\n");
    }
}

TEST(a_mask_from_the_parent_does_not_kill)
{
    need("env --block-signal=SEGV true");
    expect_status(0, RECORD "env --block-signal=SEGV " SCENARIOS "waits");
}

TEST(pythons_faulthandler_reports_real_faults_only)
{
    need("python3 -c 'import ctypes'");
    const char *const orders[] = {"before", "after"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const char *output = expect_status(
            128 + SIGSEGV, RECORD "python3 \"$SOURCES/with_python.py\" \"$PROGRAMS/libhosted.so\" %s",
            orders[i]);
        assert_contains(output, "sum 45\nFatal Python error: Segmentation fault");
        assert_in_range(count_events(recorded(), OP_HOST_ACCESS), 10, 11);
    }
}

TEST(a_jvm_keeps_its_faults)
{
    need("javac -Xlint -Werror -d . \"$SOURCES/WithJava.java\"");
    each_mode (mode) {
        assert_contains(
            expect_status(0, "%s " RECORD "java -XX:-UsePerfData WithJava \"$PROGRAMS/libhosted.so\"", *mode),
            "sum 55\n");
        assert_int_equal(count_events(recorded(), OP_HOST_ACCESS), 10);
    }
}

TEST(children_and_successors_are_recorded)
{
    const char *output = expect_status(
        7, "echo in | " RECORD "sh -c 'cat; echo error >&2; \"$0\" starts_others; exit 7' " SCENARIOS);
    assert_contains(output, "in\nerror\n");
    assert_int_equal(recorded()->processes.count, 3);
    assert_stated("evidence.c", "waits");
}

TEST(the_programs_own_preload_stays)
{
    expect_status(42, RECORD "sh -c 'LD_PRELOAD=$LD_PRELOAD:$PROGRAMS/libown_preload.so exec \"$0\" "
                             "runs_until_killed' " SCENARIOS);
    assert_int_equal(count_kernels(recorded()), 1);
    const char *output = expect_status(
        0,
        RECORD "sh -c 'LD_PRELOAD=$PROGRAMS/libown_preload.so:$LD_PRELOAD exec \"$0\" file_io' " SCENARIOS);
    assert_contains(output, "allocator of its own");
    assert_int_equal(count_events(recorded(), OP_HOST_ACCESS), 0);
    assert_contains(expect_status(0, "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=libm.so.6 " RECORD
                                     "printenv LD_PRELOAD"),
                    ":libm.so.6\n");
}

TEST(stacks_resolve_in_libraries_that_took_each_others_place)
{
    assert_contains(
        expect_status(0, RECORD SCENARIOS
                      "swaps_libraries \"$PROGRAMS/libplugin_a.so\" \"$PROGRAMS/libplugin_b.so\""),
        "at the same address");
    const struct recording *recording = recorded();
    size_t round = 0;
    array_each (event, &recording->events) {
        if (event->operation == OP_DEVICE_WAIT)
            assert_string_equal(stack_callers(&scratch_arena, recording, event->stack),
                                round++ % 2 == 0 ? "main > swaps_libraries > plugin_entry > in_plugin_a"
                                                 : "main > swaps_libraries > plugin_entry > in_plugin_b");
    }
    assert_int_equal(round, 4);
}

TEST(a_profiler_of_the_programs_own_works_and_is_named)
{
    need("test -n \"$CUPTI\"");
    assert_contains(expect_status(0, RECORD SCENARIOS "starts_own_profiler \"$CUPTI\""),
                    "a profiler of its own (it called cuptiSubscribe)");
    assert_int_equal(count_events(recorded(), OP_LAUNCH), 1);
    assert_int_equal(count_kernels(recorded()), 1);
}

TEST(guards_are_given_up_for_a_library_that_bypasses_the_c_library)
{
    expect_status(0, "cp \"$PROGRAMS/libplugin_a.so\" liburing.so.2");
    assert_contains(
        expect_status(0, RECORD SCENARIOS "late_library_with_own_system_calls \"$PWD/liburing.so.2\""),
        "since the program uses io_uring");
}

TEST(guards_are_given_up_for_the_kernels_asynchronous_io)
{
    assert_contains(expect_status(0, RECORD SCENARIOS "kernels_asynchronous_io"),
                    "since the program uses asynchronous I/O");
}

TEST(a_library_that_starts_a_thread_before_main_costs_no_evidence)
{
    expect_status(0, RECORD
                  "sh -c 'LD_PRELOAD=$LD_PRELOAD:$PROGRAMS/libearly_thread.so exec \"$0\" waits' " SCENARIOS);
    assert_stated("evidence.c", "waits");
}

TEST(nothing_is_guarded_where_code_may_not_be_changed)
{
    need("test -n \"$STANDIN\" && " SCENARIOS "forbids_new_code bad_pointers");
    assert_contains(expect_status(0, RECORD SCENARIOS "forbids_new_code calls_of_every_kind"),
                    "host memory was not watched, since this system does not let cuadvise hook");
    assert_int_equal(count_events(recorded(), OP_HOST_ACCESS), 0);
}

TEST(what_a_kernel_may_touch_is_not_guarded)
{
    need("test -n \"$STANDIN\"");
    each_mode (mode)
        assert_contains(
            expect_status(0, "STANDIN_REACHES_PAGEABLE=1 %s " RECORD SCENARIOS "kernel_uses_pageable_memory",
                          *mode),
            "pageable memory was not watched");
}

TEST(without_evidence_nothing_is_guarded)
{
    expect_status(0, RECORD "--light " SCENARIOS "waits");
    assert_int_equal(count_events(recorded(), OP_HOST_ACCESS), 0);
    assert_true(recorded()->processes.items[0].flags & PROCESS_LIGHT);
    expect_status(0, RECORD "env -u LD_PRELOAD " SCENARIOS "file_io");
    assert_int_equal(count_events(recorded(), OP_HOST_ACCESS), 0);
    assert_true(recorded()->processes.items[0].flags & PROCESS_NOT_PRELOADED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evidence_leads_to_the_verdicts_that_the_source_states),
        cmocka_unit_test(a_system_calls_access_has_the_programs_stack),
        cmocka_unit_test(a_handler_that_interrupts_the_collector_can_make_system_calls),
        cmocka_unit_test(the_collector_adds_no_cancellation_point_to_cuda_calls),
        cmocka_unit_test(crashes_look_as_they_would),
        cmocka_unit_test(a_mask_from_the_parent_does_not_kill),
        cmocka_unit_test(pythons_faulthandler_reports_real_faults_only),
        cmocka_unit_test(a_jvm_keeps_its_faults),
        cmocka_unit_test(children_and_successors_are_recorded),
        cmocka_unit_test(the_programs_own_preload_stays),
        cmocka_unit_test(stacks_resolve_in_libraries_that_took_each_others_place),
        cmocka_unit_test(a_profiler_of_the_programs_own_works_and_is_named),
        cmocka_unit_test(guards_are_given_up_for_a_library_that_bypasses_the_c_library),
        cmocka_unit_test(guards_are_given_up_for_the_kernels_asynchronous_io),
        cmocka_unit_test(a_library_that_starts_a_thread_before_main_costs_no_evidence),
        cmocka_unit_test(nothing_is_guarded_where_code_may_not_be_changed),
        cmocka_unit_test(what_a_kernel_may_touch_is_not_guarded),
        cmocka_unit_test(without_evidence_nothing_is_guarded),
    };
    struct CMUnitTest all[COUNT_OF(tests) + COUNT_OF(guarded_scenarios)];
    memcpy(all, tests, sizeof tests);
    for (size_t i = 0; i < COUNT_OF(guarded_scenarios); i++)
        all[COUNT_OF(tests) + i] = (struct CMUnitTest){guarded_scenarios[i].name, does_not_notice_the_guards,
                                                       .initial_state = &guarded_scenarios[i]};
    return harness_run(all, COUNT_OF(all));
}
