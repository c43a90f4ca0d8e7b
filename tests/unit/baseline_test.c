#include "report/ci/baseline.h"

#include "scratch.h"
#include "testing.h"
#include "trace.h"

#define HELPER "void finish() { cudaDeviceSynchronize(); }\n"

static uint32_t line_of(const char *source, const char *place)
{
    uint32_t line = 1;
    for (; source < place; source++)
        line += *source == '\n';
    return line;
}

// Each line that calls `finish` does so in a loop, needlessly.
static struct analysis *analyze_program(const char *source)
{
    scratch_write("program.cu", source);
    trace_begin(NULL);
    uint32_t buffer = new_buffer(MEMORY_DEVICE);
    for (const char *call = strstr(source, "finish();"); call; call = strstr(call + 1, "finish();")) {
        for (int round = 0; round < 10; round++) {
            at_line(99);
            launch(LEGACY, buffer, 0);
            at_line(line_of(source, strstr(source, "void finish")), line_of(source, call));
            wait_for_device();
            host_works(MILLISECOND);
        }
    }
    return trace_analyze();
}

// The callers' lines of the findings that the baseline of `before` does not accept in `after`.
static const char *new_callers(const char *before, const char *after)
{
    struct error error;
    struct baseline baseline;
    assert_true(baseline_write(analyze_program(before), "accepted.json", &error));
    trace_end(NULL);
    assert_true(baseline_read(&baseline, "accepted.json", &error));
    struct analysis *analysis = analyze_program(after);
    assert_true(analysis->findings.count > 0);
    baseline_apply(&baseline, analysis);
    const char *lines = "";
    array_each (finding, &analysis->findings)
        lines = arena_format(&scratch_arena, "%s%u ", lines,
                             stack_frame_at(analysis->recording, finding->path->stack, 1)->line);
    baseline_free(&baseline);
    trace_end(NULL);
    return lines;
}

TEST(it_survives_lines_that_move_and_gain_comments)
{
    assert_string_equal(new_callers(HELPER "a(); finish();\nb(); finish();\n",
                                    "\n\n" HELPER "\n  b();  finish(); // first now\n\na(); finish();\n"),
                        "");
}

TEST(it_survives_an_edit_to_a_caller)
{
    assert_string_equal(new_callers(HELPER "a(); finish();\n", HELPER "renamed(); finish();\n"), "");
}

TEST(a_new_caller_of_an_accepted_helper_is_new)
{
    assert_string_equal(new_callers(HELPER "a(); finish();\n", HELPER "b(); finish();\na(); finish();\n"),
                        "2 ");
}

TEST(a_second_line_that_reads_the_same_is_new)
{
    assert_string_equal(new_callers(HELPER "finish();\n", HELPER "finish();\nfinish(); // again\n"), "3 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_survives_lines_that_move_and_gain_comments),
        cmocka_unit_test(it_survives_an_edit_to_a_caller),
        cmocka_unit_test(a_new_caller_of_an_accepted_helper_is_new),
        cmocka_unit_test(a_second_line_that_reads_the_same_is_new),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
