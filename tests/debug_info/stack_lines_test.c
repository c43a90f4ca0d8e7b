// The lines of optimized code: of calls that became jumps, and with the debug info in .dwo files.
#include "listed_files.h"
#include "recorded_stacks.h"

#define BUILD "'" COMPILER "'" WITH_STANDIN

static void write_header(void)
{
    scratch_write("waits.h", "#ifdef __cplusplus\n"
                             "extern \"C\" {\n"
                             "#endif\n"
                             "int cuInit(unsigned flags);\n"
                             "int cuCtxSynchronize(void);\n"
                             "int cuStreamSynchronize(void *stream);\n"
                             "#ifdef __cplusplus\n"
                             "}\n"
                             "#endif\n"
                             "#define APART __attribute__((noinline))\n"
                             "static volatile int seen;\n"
                             "void elsewhere(void);\n");
}

static void write_wrappers(void)
{
    write_header();
    scratch_write("elsewhere.c", "#include \"waits.h\"\n"
                                 "void elsewhere(void)\n"
                                 "{\n"
                                 "    cuCtxSynchronize();\n"
                                 "}\n");
    scratch_write("main.c", "#include \"waits.h\"\n"
                            "static APART void plain(void) { cuCtxSynchronize(); }\n"
                            "static inline void inlined(void) { cuCtxSynchronize(); }\n"
                            "APART void inner(void) { seen = 1; inlined(); }\n"
                            "APART void outer(void) { seen = 2; inner(); }\n"
                            "APART void either(void *stream)\n"
                            "{\n"
                            "    if (stream)\n"
                            "        cuStreamSynchronize(stream);\n"
                            "    else\n"
                            "        cuCtxSynchronize();\n"
                            "}\n"
                            "APART void calls(void) { cuCtxSynchronize(); seen = 3; }\n"
                            "int main(void)\n"
                            "{\n"
                            "    cuInit(0);\n"
                            "    plain();\n"
                            "    outer();\n"
                            "    either((void *)3);\n"
                            "    either(0);\n"
                            "    calls();\n"
                            "    elsewhere();\n"
                            "    inlined();\n"
                            "    return seen != 3;\n"
                            "}\n");
}

static void assert_wrappers(const char *build)
{
    expect_status(0, "%s -o program && " RECORD "./program", build);
    assert_string_equal(stacks_of_waits(0), "plain:2 main:17\n"
                                            "inlined:3 inner:4 outer:5 main:18\n"
                                            "either:9 main:19\n"
                                            "either:11 main:20\n"
                                            "calls:13 main:21\n"
                                            "elsewhere:4 main:22\n"
                                            "inlined:3 main:23\n");
}

TEST(a_wait_that_became_a_jump_keeps_its_line)
{
    write_wrappers();
    assert_wrappers(BUILD "-g main.c elsewhere.c");
    assert_wrappers(BUILD "-g -O2 main.c elsewhere.c");
    assert_wrappers(BUILD "-gdwarf-4 -O2 -fvisibility=hidden main.c elsewhere.c");
    assert_wrappers(BUILD "-g -O2 -x c++ main.c elsewhere.c");
}

TEST(also_in_a_library_that_is_on_no_stack)
{
    write_wrappers();
    expect_status(0, BUILD "-g -O2 -shared elsewhere.c -o libelsewhere.so");
    assert_wrappers(BUILD "-g -O2 main.c -L. -lelsewhere");
}

TEST(also_with_clang)
{
    need("clang --version");
    write_wrappers();
    assert_wrappers("clang" WITH_STANDIN "-g -O2 main.c elsewhere.c");
    assert_wrappers("clang" WITH_STANDIN "-g -gsplit-dwarf -O2 main.c elsewhere.c");
}

TEST(two_jumps_of_one_statement_give_its_line)
{
    write_wrappers();
    scratch_write("copied.c", "#include \"waits.h\"\n"
                              "APART void copied(void)\n"
                              "{\n"
                              "    seen ? cuStreamSynchronize(0) : cuStreamSynchronize((void *)1);\n"
                              "}\n"
                              "int main(void) { cuInit(0); copied(); return seen; }\n");
    expect_status(0, BUILD "-g -O2 -fno-crossjumping copied.c -o program");
    expect_status(0, RECORD "./program");
    assert_string_equal(stacks_of_waits(0), "copied:4 main:6\n");
}

TEST(a_jump_that_cannot_be_told_from_another_gets_no_line)
{
    write_wrappers();
    scratch_write("unsure.c",
                  "#include \"waits.h\"\n"
                  "APART void twice(int is_first)\n"
                  "{\n"
                  "    if (is_first)\n"
                  "        cuStreamSynchronize(0);\n"
                  "    else\n"
                  "        elsewhere();\n"
                  "}\n"
                  "APART void around(int turns);\n"
                  "APART void about(int turns) { seen++; around(turns - 1); }\n"
                  "APART void around(int turns) { if (turns > 0) about(turns); else cuCtxSynchronize(); }\n"
                  "int main(void)\n"
                  "{\n"
                  "    cuInit(0);\n"
                  "    twice(seen);\n"
                  "    around(seen + 2);\n"
                  "    return seen != 2;\n"
                  "}\n");
    scratch_write("hidden.c", "#include \"waits.h\"\nvoid elsewhere(void) { cuStreamSynchronize(0); }\n");
    expect_status(0, BUILD "-O2 -c hidden.c && " BUILD "-g -O2 unsure.c hidden.o -o program");
    expect_status(0, RECORD "./program");
    assert_string_equal(stacks_of_waits(0), "twice:0 main:15\naround:0 main:16\n");
}

// GCC may leave a jump through a pointer out of the debug info, and the other is then not the only one.
TEST(the_only_jump_is_taken_wherever_it_leads)
{
    write_wrappers();
    scratch_write("only.c", "#include \"waits.h\"\n"
                            "void (*volatile pointer)(void) = elsewhere;\n"
                            "APART void by_name(void) { elsewhere(); }\n"
                            "APART void either(void) { if (seen) elsewhere(); else pointer(); }\n"
                            "int main(void)\n"
                            "{\n"
                            "    cuInit(0);\n"
                            "    by_name();\n"
                            "    either();\n"
                            "    return seen;\n"
                            "}\n");
    expect_status(0, BUILD "-O2 -c elsewhere.c && " BUILD "-g -O2 only.c elsewhere.o -o program");
    expect_status(0, RECORD "./program");
    assert_string_equal(stacks_of_waits(0), "by_name:3 main:8\neither:0 main:9\n");
}

TEST(split_debug_info_gives_the_same_stacks)
{
    write_wrappers();
    assert_wrappers(BUILD "-g -gsplit-dwarf -O2 main.c elsewhere.c");
    assert_wrappers(BUILD "-gdwarf-4 -gsplit-dwarf -O2 main.c elsewhere.c");
    assert_int_equal(flags_of(recorded(), "main.c"), UNIT);
}

TEST(missing_dwo_files_are_told_of)
{
    write_wrappers();
    expect_status(0, BUILD "-g -gsplit-dwarf main.c elsewhere.c -o program && rm *.dwo");
    expect_status(0, RECORD "./program");
    assert_contains(stacks_of_waits(0), "plain:2 main:17\n");
    assert_contains(expect_status(0, CUADVISE "analyze"), ".dwo files of it are missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_that_became_a_jump_keeps_its_line),
        cmocka_unit_test(also_in_a_library_that_is_on_no_stack),
        cmocka_unit_test(also_with_clang),
        cmocka_unit_test(two_jumps_of_one_statement_give_its_line),
        cmocka_unit_test(a_jump_that_cannot_be_told_from_another_gets_no_line),
        cmocka_unit_test(the_only_jump_is_taken_wherever_it_leads),
        cmocka_unit_test(split_debug_info_gives_the_same_stacks),
        cmocka_unit_test(missing_dwo_files_are_told_of),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
