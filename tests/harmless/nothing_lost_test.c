// However a run ends, its recording holds what came before. If there is none, the message says why.
#include <signal.h>

#include "harness.h"

#define START_IN_BACKGROUND                                           \
    "rm -f pid cuadvise.db; " RECORD SCENARIOS "runs_until_killed & " \
    "while ! test -f pid && kill -0 $!; do sleep 0.05; done; "

static void assert_cut_short_after_one_kernel(void)
{
    const struct recording *recording = recorded();
    assert_int_equal(count_events(recording, OP_DEVICE_WAIT), 1);
    assert_int_equal(count_kernels(recording), 1);
    assert_true(recording->processes.items[0].flags & PROCESS_CUT_SHORT);
    assert_contains(expect_status(0, CUADVISE "analyze"), "the run was cut short");
}

TEST(after_a_crash_or_an_exit_without_handlers)
{
    expect_status(128 + SIGSEGV, RECORD SCENARIOS "crashes");
    assert_cut_short_after_one_kernel();
    assert_contains(expect_status(3, RECORD SCENARIOS "ends_at_once"), "of a run that was cut short");
    assert_cut_short_after_one_kernel();
}

// A scheduler signals `record`, or all of the job's processes. A terminal signals the program itself.
TEST(after_a_signal)
{
    const struct {
        int number;
        const char *targets;
    } signals[] = {
        {SIGTERM, "$!"}, {SIGTERM, "$! $(cat pid)"}, {SIGINT, "$! $(cat pid)"}, {SIGKILL, "$(cat pid)"}};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        expect_status(128 + signals[i].number, START_IN_BACKGROUND "kill -%d %s; wait $!", signals[i].number,
                      signals[i].targets);
        assert_cut_short_after_one_kernel();
    }
}

TEST(the_spool_of_a_killed_record_can_be_imported)
{
    expect_status(0, START_IN_BACKGROUND "kill -KILL $! $(cat pid)");
    assert_contains(expect_status(2, CUADVISE "analyze"), "cuadvise import cuadvise.db.spool-");
    expect_status(0, CUADVISE "import cuadvise.db.spool-*/");
    assert_cut_short_after_one_kernel();
    assert_contains(recorded()->runs.items[0].command, "scenarios runs_until_killed");
    expect_status(0, "rm -r cuadvise.db.spool-*");
    assert_contains(expect_status(2, CUADVISE "import ."), "holds no calls");
    assert_contains(expect_status(2, CUADVISE "import absent"), "cannot read the spool");
}

TEST(a_long_run_spans_many_chunks)
{
    expect_status(0, RECORD SCENARIOS "many_calls");
    assert_int_equal(count_events(recorded(), OP_DEVICE_WAIT), 20000);
}

TEST(a_full_spool_stops_the_recording_and_not_the_program)
{
    const char *output =
        expect_status(125, RECORD "sh -c 'ulimit -f 500; \"$0\" many_calls; echo status $?' " SCENARIOS);
    assert_contains(output, "status 0\n");
    assert_contains(output, "recording stopped before the program did (File too large): raise the limit");
    const struct recording *recording = recorded();
    assert_in_range(count_events(recording, OP_DEVICE_WAIT), 1, 19999);
    assert_true(count_events(recording, OP_DEVICE_WAIT) + recording->processes.items[0].lost_records >=
                20000);
    assert_true(recording->processes.items[0].flags & PROCESS_HAS_GAPS);
}

TEST(a_process_without_room_for_a_first_file_is_not_taken_for_one_without_cuda)
{
    const char *output = expect_status(125, "ulimit -f 20; " RECORD "-o none.db " SCENARIOS "waits");
    assert_contains(output, "`ulimit -f`");
    assert_contains(output, "nothing was recorded, for that reason");
    assert_string_equal(expect_status(0, "echo none.db*"), "none.db*\n");
    assert_contains(expect_status(3, "ulimit -f 20; " RECORD SCENARIOS "ends_at_once"), "`ulimit -f`");
    assert_contains(expect_status(0, "(ulimit -f 0; " RECORD "echo ran; echo status $?) 2>&1 | cat"),
                    "(`ulimit -f`)\nstatus 125\n");

    expect_status(125, RECORD "sh -c '\"$0\" waits; ulimit -f 20; \"$0\" waits' " SCENARIOS);
    assert_int_equal(recorded()->processes.count, 1);
    assert_true(recorded()->processes.items[0].flags & PROCESS_HAS_GAPS);
    assert_contains(expect_status(0, CUADVISE "analyze"), "recording stopped before the program did");
}

// The first limit stops SQLite, and the second the long tables.
TEST(a_limit_that_only_the_recording_meets_keeps_the_spool)
{
    const int limits_in_blocks[] = {20, 1000};
    for (size_t i = 0; i < COUNT_OF(limits_in_blocks); i++) {
        const char *output =
            expect_status(125,
                          "ulimit -S -f %d; " RECORD
                          "-o large.db sh -c 'ulimit -f unlimited; exec \"$0\" many_calls' " SCENARIOS,
                          limits_in_blocks[i]);
        assert_contains(output, "cannot write large.db: File too large; raise the limit on file sizes");
        assert_contains(
            expect_status(2, "ulimit -f %d; " CUADVISE "import large.db.spool-*", limits_in_blocks[i]),
            "`ulimit -f`");
        assert_string_equal(expect_status(0, CUADVISE "import -o cuadvise.db large.db.spool-* 2>/dev/null && "
                                                      "rm -r large.db.spool-* && echo large*"),
                            "large*\n");
        assert_int_equal(count_events(recorded(), OP_DEVICE_WAIT), 20000);
    }
}

TEST(the_program_meets_the_limit_as_it_would)
{
    expect_status(128 + SIGXFSZ, "ulimit -f 20; " RECORD "head -c 100000 /dev/zero >long");
    expect_status(1, "trap '' XFSZ; ulimit -f 20; " RECORD "head -c 100000 /dev/zero >long");
}

// The script runs with a tmpfs at small/.
static const char *on_a_small_disk(const char *options, const char *script)
{
    need("mkdir -p small && unshare -rm mount -t tmpfs none small");
    scratch_write("script", script);
    return expect_status(
        0, "rm -f cuadvise.db; unshare -rm sh -c 'mount -t tmpfs -o %s none small && . ./script'", options);
}

TEST(the_spool_leaves_room_for_the_programs_files_and_the_recording)
{
    const char *output = on_a_small_disk(
        "size=2m",
        RECORD "-o small/x.db sh -c '\"$0\" many_calls && head -c 400000 /dev/zero >small/own' " SCENARIOS
               "; echo status $?; cp small/x.db cuadvise.db");
    assert_contains(output, "(the disk has too little room): free some space");
    assert_contains(output, "status 125\n");
    assert_in_range(count_events(recorded(), OP_DEVICE_WAIT), 1, 19999);
}

TEST(a_disk_that_the_program_fills_keeps_the_spool_for_another)
{
    const char *output = on_a_small_disk(
        "size=2m", RECORD "-o small/x.db sh -c '\"$0\" waits; cat /dev/zero >small/own; true' " SCENARIOS
                          "; echo status $?; " CUADVISE "import -o cuadvise.db small/x.db.spool-*");
    assert_contains(output, "No space left on device; free some space");
    assert_contains(output, "the run's data stays");
    assert_contains(output, "status 125\n");
    assert_int_equal(count_events(recorded(), OP_DEVICE_WAIT), 16);
}

TEST(a_disk_without_room_for_a_first_file_is_named)
{
    const char *const disks[] = {"size=32k", "nr_inodes=4", "nr_inodes=2"};
    for (size_t i = 0; i < COUNT_OF(disks); i++) {
        const char *output =
            on_a_small_disk(disks[i], RECORD "-o small/x.db " SCENARIOS "waits; echo status $? $(ls small)");
        assert_contains(output, "free some space");
        assert_contains(output, "status 125\n");
    }
}

TEST(dropped_records_are_counted_and_rule_out_patches)
{
    need("test -n \"$STANDIN\"");
    expect_status(0, RECORD SCENARIOS "drops_records");
    const char *output = expect_status(0, CUADVISE "analyze --all");
    assert_contains(output, "17 records could not be kept");
    assert_null(strstr(output, "needless in"));
}

TEST(each_reason_for_an_empty_run_has_its_message)
{
    assert_contains(expect_status(0, RECORD "true"), "true never used CUDA");
    assert_contains(expect_status(0, "touch old.db; " RECORD "-o old.db true"),
                    "old.db is from an earlier run");
    assert_contains(expect_status(128 + SIGSEGV, RECORD "sh -c 'kill -SEGV $$'"),
                    "ended sh before its first CUDA call");
    assert_contains(expect_status(1, "STANDIN_HAS_NO_GPU=1 CUDA_VISIBLE_DEVICES= " RECORD SCENARIOS "waits"),
                    "the CUDA driver does not start (error 100)");
    assert_contains(expect_status(125, "CUADVISE_CUPTI=absent.so " RECORD SCENARIOS "waits"),
                    "CUPTI was not found");
    need("test -n \"$STANDIN\"");
    assert_contains(expect_status(125, "STANDIN_IS_TOO_OLD=1 " RECORD SCENARIOS "waits"),
                    "does not work with this driver, which is for CUDA 12.4");
    assert_contains(expect_status(125, "STANDIN_OTHER_PROFILER=1 " RECORD SCENARIOS "waits"),
                    "another profiler");
    need("! ldconfig -p | grep libcuda.so.1");
    assert_contains(expect_status(0, "LD_LIBRARY_PATH= " RECORD "true"), "this machine has no CUDA driver");
}

TEST(a_run_that_records_nothing_leaves_the_earlier_recording)
{
    expect_status(0, RECORD SCENARIOS "waits && cp cuadvise.db earlier.db");
    expect_status(0, RECORD "true");
    expect_status(127, RECORD "./absent");
    expect_status(126, RECORD "./earlier.db");
    expect_status(125, RECORD "-o absent/x.db true");
    assert_string_equal(expect_status(0, "cmp cuadvise.db earlier.db && echo cuadvise.db*"), "cuadvise.db\n");
}

#define LIST_FILES "ls -lAi --full-time"

TEST(only_a_recording_or_an_empty_file_is_replaced)
{
    const struct {
        const char *making;
        const char *complaint;
    } cases[] = {
        {"echo 'int main() {}' >x", "x is not a cuadvise recording"},
        {"printf S >x", "x is not a cuadvise recording"},
        {"{ head -c 68 ../cuadvise.db; printf else; tail -c +73 ../cuadvise.db; } >x",
         "x is another program's database"},
        {"echo text >main.cu; ln -s main.cu x", "main.cu is not a cuadvise recording"},
        {"ln -s absent x", "x is a symbolic link that leads to no recording"},
        {"ln -s x x", "x is a symbolic link that leads to no recording"},
        {"ln -s /dev/null x", "ordinary file"},
        {"mkdir x", "ordinary file"},
        {"mkfifo x", "ordinary file"},
    };
    expect_status(0, RECORD SCENARIOS "secrets && mv spool kept");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *before =
            expect_status(0, "rm -rf case; mkdir case; cd case; %s; " LIST_FILES, cases[i].making);
        assert_contains(expect_status(125, "cd case; " RECORD "-o x touch ran"), cases[i].complaint);
        assert_contains(expect_status(2, "cd case; " CUADVISE "import -o x ../kept"), cases[i].complaint);
        assert_string_equal(expect_status(0, "cd case; " LIST_FILES), before);
    }
    expect_status(
        0, "rm -r case; mkdir case; cd case; echo text >cuadvise.db; cp -r ../kept cuadvise.db.spool-1");
    assert_contains(expect_status(125, "cd case; " RECORD "true"), "cuadvise.db is not a cuadvise recording");
    expect_status(2, "cd case; " CUADVISE "import cuadvise.db.spool-1");
    expect_status(2, "cd case; " CUADVISE "import ../kept");
    assert_string_equal(scratch_read("case/cuadvise.db"), "text\n");
}

TEST(an_empty_file_a_damaged_recording_and_a_links_target_are_replaced)
{
    expect_status(0, ": >cuadvise.db; " RECORD SCENARIOS "waits");
    expect_status(0, "truncate -s 200 cuadvise.db; " RECORD SCENARIOS "waits");
    assert_int_equal(count_events(recorded(), OP_DEVICE_WAIT), 16);
    expect_status(0, "ln -s cuadvise.db link.db; " RECORD "-o link.db " SCENARIOS
                     "keeps_errno && test -L link.db");
    assert_int_equal(count_events(recorded(), OP_DEVICE_WAIT), 2);
}

TEST(a_file_that_appears_during_the_run_stays_and_so_does_the_run)
{
    const char *output =
        expect_status(125, RECORD "-o result sh -c '\"$0\" waits; echo 42 >result' " SCENARIOS);
    assert_contains(output, "result is not a cuadvise recording");
    assert_contains(output, "the run's data stays");
    assert_string_equal(scratch_read("result"), "42\n");
    expect_status(0, "rm -f cuadvise.db; " CUADVISE "import -o cuadvise.db result.spool-*");
    assert_int_equal(count_events(recorded(), OP_DEVICE_WAIT), 16);
}

TEST(neither_spool_nor_recording_holds_secrets)
{
    expect_status(0,
                  "umask 0; PLAIN=secret-in-the-environment " RECORD
                  "env API_TOKEN=secret-on-the-line KEY=secret-on DB_PWD=secret-on Pass=secret-on " SCENARIOS
                  "secrets --accessKey=secret-on");
    assert_string_equal(expect_status(0, "find spool -perm /077; grep -rlE 'secret.(in|on)|AKTERCES' spool "
                                         "cuadvise.db; ls spool/*.spool >/dev/null"),
                        "");
    assert_contains(recorded()->runs.items[0].command, "API_TOKEN=...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_a_crash_or_an_exit_without_handlers),
        cmocka_unit_test(after_a_signal),
        cmocka_unit_test(the_spool_of_a_killed_record_can_be_imported),
        cmocka_unit_test(a_long_run_spans_many_chunks),
        cmocka_unit_test(a_full_spool_stops_the_recording_and_not_the_program),
        cmocka_unit_test(a_process_without_room_for_a_first_file_is_not_taken_for_one_without_cuda),
        cmocka_unit_test(a_limit_that_only_the_recording_meets_keeps_the_spool),
        cmocka_unit_test(the_program_meets_the_limit_as_it_would),
        cmocka_unit_test(the_spool_leaves_room_for_the_programs_files_and_the_recording),
        cmocka_unit_test(a_disk_that_the_program_fills_keeps_the_spool_for_another),
        cmocka_unit_test(a_disk_without_room_for_a_first_file_is_named),
        cmocka_unit_test(dropped_records_are_counted_and_rule_out_patches),
        cmocka_unit_test(each_reason_for_an_empty_run_has_its_message),
        cmocka_unit_test(a_run_that_records_nothing_leaves_the_earlier_recording),
        cmocka_unit_test(only_a_recording_or_an_empty_file_is_replaced),
        cmocka_unit_test(an_empty_file_a_damaged_recording_and_a_links_target_are_replaced),
        cmocka_unit_test(a_file_that_appears_during_the_run_stays_and_so_does_the_run),
        cmocka_unit_test(neither_spool_nor_recording_holds_secrets),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
