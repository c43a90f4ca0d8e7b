// What a recording on the stand-in says of the sources of a program and of its libraries.
#include "harmless/harness.h"
#include "listed_files.h"

#define BUILD "'" COMPILER "' -fPIC -Wl,--no-as-needed \"$STANDIN\" -Wl,-rpath,\"$PWD\" "

// The program calls one of its two libraries. Only with an argument does that use a per-thread stream.
static void build_program(const char *library_options)
{
    scratch_write("idle.c", "int idle(void) { return 1; }\n");
    scratch_write("busy.c", "int cuCtxSynchronize(void);\n"
                            "void standin_launch_per_thread(void);\n"
                            "void busy(int is_per_thread)\n"
                            "{\n"
                            "    if (is_per_thread)\n"
                            "        standin_launch_per_thread();\n"
                            "    cuCtxSynchronize();\n"
                            "}\n");
    scratch_write("main.c", "int cuInit(unsigned flags);\n"
                            "void busy(int is_per_thread);\n"
                            "int main(int count, char **arguments)\n"
                            "{\n"
                            "    cuInit(0);\n"
                            "    busy(arguments[1] != 0);\n"
                            "}\n");
    expect_status(0, BUILD "-g -shared idle.c -o libidle.so");
    expect_status(0, BUILD "%s -shared busy.c -o libbusy.so", library_options);
    expect_status(0, BUILD "-g main.c -L. -lidle -lbusy -o program");
}

TEST(every_loaded_module_has_its_units_and_lines)
{
    build_program("-g");
    expect_status(0, RECORD "./program");
    const struct recording *recording = recorded();
    assert_int_equal(flags_of(recording, "main.c"), UNIT);
    assert_int_equal(flags_of(recording, "busy.c"), UNIT | FILE_IN_LIBRARY);
    assert_int_equal(flags_of(recording, "idle.c"), UNIT | FILE_IN_LIBRARY);
    assert_int_equal(file_named(recording, "driver.c"), 0);
    assert_true(recording_has_code(recording, file_named(recording, "busy.c"), 6, 6));
    assert_false(recording_has_code(recording, file_named(recording, "busy.c"), 1, 2));
    assert_false(recording_saw_per_thread_streams(recording));
}

TEST(a_per_thread_call_marks_the_unit_that_made_it)
{
    build_program("-g");
    expect_status(0, RECORD "./program per-thread");
    const struct recording *recording = recorded();
    assert_int_equal(flags_of(recording, "busy.c"), UNIT | FILE_IN_LIBRARY | FILE_PER_THREAD_STREAM);
    assert_int_equal(flags_of(recording, "main.c"), UNIT);
}

TEST(one_from_a_library_without_debug_info_is_seen_and_marks_no_unit)
{
    build_program("");
    expect_status(0, RECORD "./program per-thread");
    const struct recording *recording = recorded();
    assert_true(recording_saw_per_thread_streams(recording));
    assert_int_equal(flags_of(recording, "main.c"), UNIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_loaded_module_has_its_units_and_lines),
        cmocka_unit_test(a_per_thread_call_marks_the_unit_that_made_it),
        cmocka_unit_test(one_from_a_library_without_debug_info_is_seen_and_marks_no_unit),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
