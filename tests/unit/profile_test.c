#include <string.h>

#include "report/questions/profile_report.h"
#include "testing.h"
#include "trace.h"

static void name_last_call(const char *name)
{
    array_last(&trace.recording.events)->name = intern_name(&trace.interner, name);
}

static void free_at_line(uint32_t line, uint32_t buffer)
{
    at_line(line);
    free_buffer(buffer);
    name_last_call("cudaFree");
}

// One free behind a kernel of 1 ms, and one on an idle GPU, by another thread.
static struct analysis *trace_frees(void)
{
    uint32_t first = new_buffer(MEMORY_DEVICE);
    uint32_t second = new_buffer(MEMORY_DEVICE);
    launch(LEGACY, first, 0);
    free_at_line(10, first);
    on_thread(1);
    free_at_line(20, second);
    return trace_analyze();
}

static const struct call_total *find_free(const call_totals *totals, uint32_t line)
{
    array_each (total, totals) {
        if (strcmp(total->name, "cudaFree") == 0 && (total->site ? total->site->line : 0) == line)
            return total;
    }
    abort();
}

static void a_hidden_wait_counts_as_waiting(void **state)
{
    (void)state;
    struct profile profile;
    profile_make(&profile, trace_frees(), &(struct profile_options){0});
    assert_int_equal(find_free(&profile.overall, 0)->calls, 2);
    assert_int_equal(find_free(&profile.overall, 0)->waiting_ns, MILLISECOND);
    assert_int_equal(find_free(&profile.of_thread[0], 0)->waiting_ns, MILLISECOND);
    assert_int_equal(find_free(&profile.of_thread[1], 0)->waiting_ns, 0);
    assert_int_equal(profile.works.count, 1);
    assert_int_equal(profile.works.items[0].total_ns, MILLISECOND);
    profile_free(&profile);
}

static void lines_are_told_apart(void **state)
{
    (void)state;
    struct profile profile;
    profile_make(&profile, trace_frees(), &(struct profile_options){.by_line = true});
    assert_int_equal(find_free(&profile.overall, 10)->waiting_ns, MILLISECOND);
    assert_int_equal(find_free(&profile.overall, 20)->waiting_ns, 0);
    profile_free(&profile);
}

static void names_stay_text_in_csv(void **state)
{
    (void)state;
    struct profile profile;
    char *csv = NULL;
    size_t length = 0;
    trace.recording.processes.items[0].executable = "/bin/a=b,\"c\"";
    trace.recording.runs.items[0].host = "node";
    wait_for_device();
    name_last_call("@sum\ntid=1");
    profile_make(&profile, trace_analyze(), &(struct profile_options){0});
    FILE *out = open_memstream(&csv, &length);
    report_profile_csv(out, &profile);
    fclose(out);
    assert_non_null(strstr(csv, "pid=0,\"executable=a_b,\"\"c\"\"\",hostname=node,time="));
    assert_non_null(
        strstr(csv, "\n\n% CUDA API,TOTAL TIME (ns),SYNC TIME (ns),CALL COUNT\ntid=0\n'@sum_tid_1,0,0,1\n"));
    free(csv);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(a_hidden_wait_counts_as_waiting),
        TRACE_TEST(lines_are_told_apart),
        TRACE_TEST(names_stay_text_in_csv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
