#include "analyzer/questions/counter_log.h"
#include "report/questions/tensor_cores_report.h"
#include "store/import_kernels.h"
#include "testing.h"
#include "trace.h"

static struct kernel_importer importer;
static struct tensor_core_use use;
static char *report;

static int begin(void **state)
{
    importer = (struct kernel_importer){.interner = &trace.interner};
    return trace_begin(state);
}

static int end(void **state)
{
    tensor_core_use_free(&use);
    free(report);
    report = NULL;
    return trace_end(state);
}

static void load(const char *symbol, uint32_t instructions, enum code_state state)
{
    struct spool_kernel_code code = {
        .name_key = hash_string(symbol), .matrix_instructions = instructions, .state = state};
    kernel_importer_add_code(&importer, &code);
}

static void run_as(const char *name, const char *symbol, uint64_t milliseconds)
{
    struct spool_name *record = allocate(1, sizeof *record + strlen(symbol) + 1);
    record->key = hash_string(symbol);
    memcpy(record->text, symbol, strlen(symbol));
    trace.work_ns = milliseconds * MILLISECOND;
    launch(LEGACY, 0, 0);
    array_last(&trace.recording.works)->name = intern_name(&trace.interner, name);
    kernel_importer_add_name(&importer, record, intern_name(&trace.interner, name));
    free(record);
}

static void run(const char *name, uint64_t milliseconds)
{
    run_as(name, name, milliseconds);
}

static void finish(void)
{
    kernel_importer_finish(&importer);
    trace_analyze();
    tensor_core_use_make(&use, &trace.recording);
}

// With one space between columns.
static const char *text_report(void)
{
    size_t length = 0;
    FILE *out = open_memstream(&report, &length);
    report_tensor_cores_text(out, &use, use.is_measured);
    fclose(out);
    size_t kept = 0;
    for (size_t i = 0; i <= length; i++) {
        if (report[i] != ' ' || report[i + 1] != ' ')
            report[kept++] = report[i];
    }
    return report;
}

TEST(the_share_is_of_kernel_time_alone)
{
    load("mixed", MATRIX_HMMA_BF16 | MATRIX_DMMA, CODE_READ);
    load("plain", 0, CODE_READ);
    load("never_run", MATRIX_IMMA, CODE_READ);
    run("mixed", 1);
    run("plain", 6);
    run("mixed", 1);
    fill(LEGACY, new_buffer(MEMORY_DEVICE));
    finish();
    assert_int_equal(use.kernels.count, 2);
    assert_contains(text_report(),
                    "25% of the GPU's kernel time (2.0 ms of 8.0 ms) is in kernels that contain");
    assert_contains(report, "kernel\n 6.0 ms 75% 1 no plain");
    assert_contains(report, "\n 2.0 ms 25% 2 yes: HMMA (BF16), DMMA (FP64) mixed");
}

TEST(what_is_not_known_is_never_a_no)
{
    load("future", 0, CODE_OTHER_GPU);
    load("indirect", 0, CODE_CALLS_UNKNOWN);
    run("future", 1);
    run("indirect", 1);
    run("unseen", 1);
    finish();
    assert_contains(text_report(), "None of the GPU's kernel time (3.0 ms) is known to be in kernels");
    assert_contains(report, "For 100% of that time (3.0 ms), the machine code gives no answer");
    assert_contains(report, "unknown: newer GPU future");
    assert_contains(report, "unknown: calls a pointer indirect");
    assert_contains(report, "unknown: code not seen unseen");
    assert_contains(report, "\nnewer GPU: cuadvise does not know the instructions");
}

TEST(kernels_of_one_name_answer_together_only_if_they_agree)
{
    load("for_two_gpus", MATRIX_HMMA_FP16, CODE_READ);
    load("for_two_gpus", MATRIX_HGMMA_FP16, CODE_READ);
    load("differs", MATRIX_HMMA_FP16, CODE_READ);
    load("differs", 0, CODE_READ);
    load("second_symbol", 0, CODE_READ);
    run("for_two_gpus", 1);
    run("differs", 1);
    run_as("half_seen", "first_symbol", 1);
    run_as("half_seen", "second_symbol", 1);
    finish();
    assert_contains(text_report(), "yes: HMMA (FP16), HGMMA (FP16) for_two_gpus");
    assert_contains(report, "unknown: shared name differs");
    assert_contains(report, "unknown: shared name half_seen");
}

TEST(counters_say_what_ran)
{
    const char *holders[] = {"idle", "sometimes", "missed"};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        load(holders[i], MATRIX_IMMA, CODE_READ);
        run(holders[i], 1);
    }
    load("rebuilt", 0, CODE_READ);
    run("rebuilt", 1);
    run("unseen", 1);
    finish();
    assert_false(tensor_core_use_add_launch(&use, "stranger", true));
    tensor_core_use_add_launch(&use, "idle", false);
    tensor_core_use_add_launch(&use, "sometimes", false);
    tensor_core_use_add_launch(&use, "sometimes", true);
    tensor_core_use_add_launch(&use, "rebuilt", true);
    tensor_core_use_add_launch(&use, "unseen", true);
    assert_contains(text_report(), "60% (3.0 ms) is in kernels that ran them");
    assert_contains(report, "20% (1.0 ms) is in kernels that were not measured");
    assert_contains(report, "contains IMMA (INT8/INT4), but they did not run idle");
    assert_contains(report, "ran in 1 of 2 launches: IMMA (INT8/INT4) sometimes");
    assert_contains(report, "yes: IMMA (INT8/INT4), not measured missed");
    assert_contains(report, "ran, though the recorded code has none rebuilt");
    assert_contains(report, " ran unseen");
}

TEST(a_recording_may_have_no_kernel)
{
    wait_for_device();
    finish();
    assert_string_equal(text_report(), "No kernel ran in this recording.\n");
}

TEST(a_launch_has_a_row_for_each_counter)
{
    struct counter_log log;
    counter_log_read(&log, "==PROF== Connected to process 7\n"
                           "\"ID\",\"Block Size\",\"Kernel Name\",\"Metric Value\"\r\n"
                           "\"0\",\"(32, 1, 1)\",\"busy\",\"0\"\n"
                           "\"0\",\"(32, 1, 1)\",\"busy\",\"16,384\"\n"
                           "\"1\",\"(32, 1, 1)\",\"busy\",\"0.00\"\n"
                           "\"2\",\"(32, 1, 1)\",\"other\",\"n/a\"\n"
                           "==ERROR== first\n"
                           "==ERROR== second\n"
                           "\"\n"
                           "\"3\",\"(32, 1, 1)\",\"cut_short\",\"");
    assert_int_equal(log.launches.count, 3);
    assert_string_equal(log.launches.items[0].symbol, "busy");
    assert_true(log.launches.items[0].has_count);
    assert_false(log.launches.items[1].has_count || log.launches.items[1].has_gap);
    assert_true(log.launches.items[2].has_gap);
    assert_string_equal(log.first_error, "first");
    counter_log_free(&log);
}

#define USE_TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        USE_TEST(the_share_is_of_kernel_time_alone),
        USE_TEST(what_is_not_known_is_never_a_no),
        USE_TEST(kernels_of_one_name_answer_together_only_if_they_agree),
        USE_TEST(counters_say_what_ran),
        USE_TEST(a_recording_may_have_no_kernel),
        cmocka_unit_test(a_launch_has_a_row_for_each_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
