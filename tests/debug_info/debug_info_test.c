// Builds small programs with the real compilers, and looks at what the store reads from their debug info.
#include "listed_files.h"
#include "scratch.h"
#include "store/line_runs.h"
#include "store/symbols.h"
#include "testing.h"

static struct recording recording;

static void read_sources(const char *module, bool is_executable)
{
    recording_free(&recording);
    recording_init(&recording);
    struct error error;
    struct interner interner = {.recording = &recording};
    struct symbols *symbols = symbols_create(&interner);
    symbols_list_sources(symbols,
                         &(struct module_file){path_resolve(&scratch_arena, module), NULL, is_executable});
    symbols_free(symbols);
    interner_free(&interner);
    line_runs_tidy(&recording);
    assert_true(recording_index(&recording, &error));
}

static void run(const char *command)
{
    struct command_result result = scratch_run("%s", command);
    if (result.status != 0)
        fail_msg("%s failed:\n%s", command, result.output);
}

static void build(const char *compiler, const char *options)
{
    if (compiler[0] == '\0')
        skip();
    run(arena_format(&scratch_arena, "'%s' %s -o program", compiler, options));
    read_sources("program", !strstr(options, "-shared"));
}

static bool has_code(const char *name, uint32_t first_line, uint32_t last_line)
{
    return recording_has_code(&recording, file_named(&recording, name), first_line, last_line);
}

static size_t count_units(void)
{
    size_t count = 0;
    array_each (file, &recording.files)
        count += (file->flags & FILE_IS_UNIT) != 0;
    return count;
}

static void write_sides(void)
{
    scratch_write("types.h", "struct pair { int first; };\n");
    scratch_write("twice.h", "static inline int twice(int value)\n"
                             "{\n"
                             "    return 2 * value;\n"
                             "}\n");
    scratch_write("sides.c", "#include <stdio.h>\n"
                             "#include \"twice.h\"\n"
                             "#include \"types.h\"\n"
                             "struct pair pair;\n"
                             "int main(int count, char **arguments)\n"
                             "{\n"
                             "#ifdef ONLINE\n"
                             "    puts(arguments[0]);\n"
                             "#else\n"
                             "    perror(arguments[0]);\n"
                             "#endif\n"
                             "    return twice(count) == pair.first;\n"
                             "}\n");
}

TEST(only_the_side_that_was_built_has_code)
{
    const char *const ways[] = {"-g -O0", "-g -O2", "-g1 -O2", "-gdwarf-4", "-g -gsplit-dwarf"};
    write_sides();
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        build(COMPILER, arena_format(&scratch_arena, "%s -DONLINE sides.c", ways[i]));
        assert_int_equal(flags_of(&recording, "sides.c"), UNIT);
        assert_true(has_code("sides.c", 8, 8));
        assert_false(has_code("sides.c", 9, 11));
        assert_true(has_code("twice.h", 3, 3));
    }
    build(COMPILER, "-g sides.c");
    assert_false(has_code("sides.c", 7, 9));
    assert_true(has_code("sides.c", 10, 10));
}

TEST(a_line_that_only_calls_an_inlined_function_has_code)
{
    scratch_write("inlined.c", "volatile int seen;\n"
                               "static inline void note(void) { seen = 1; }\n"
                               "int main(void)\n"
                               "{\n"
                               "    note();\n"
                               "}\n");
    build(COMPILER, "-g -O2 -gno-statement-frontiers inlined.c");
    assert_true(has_code("inlined.c", 5, 5));
}

TEST(a_header_without_code_is_known_to_have_none)
{
    write_sides();
    build(COMPILER, "-g sides.c");
    assert_int_equal(flags_of(&recording, "types.h"), HEADER);
    assert_false(has_code("types.h", 1, UINT32_MAX));
    assert_int_equal(flags_of(&recording, "stdio.h"), 0);
}

TEST(a_file_that_is_built_twice_has_the_code_of_both)
{
    write_sides();
    run("'" COMPILER "' -g -DONLINE -Dmain=online -Dpair=online_pair -c sides.c -o online.o");
    build(COMPILER, "-g sides.c online.o");
    assert_true(has_code("sides.c", 8, 8));
    assert_true(has_code("sides.c", 10, 10));
    assert_false(has_code("sides.c", 9, 9));
}

TEST(no_unit_is_too_late_to_be_listed)
{
    write_sides();
    scratch_write("filler.c", "__attribute__((used)) static int filler;\n");
    run("'" COMPILER "' -g -c filler.c && yes filler.o | head -n 4200 >objects");
    build(COMPILER, "-g @objects sides.c");
    assert_int_equal(flags_of(&recording, "sides.c"), UNIT);
}

TEST(a_unit_whose_source_is_gone_counts_only_in_the_executable)
{
    write_sides();
    build(COMPILER, "-g -shared -fPIC sides.c");
    assert_int_equal(flags_of(&recording, "sides.c"), UNIT | FILE_IN_LIBRARY);
    assert_int_equal(flags_of(&recording, "twice.h"), HEADER);
    run("rm sides.c");
    read_sources("program", false);
    assert_int_equal(recording.files.count, 1);
    read_sources("program", true);
    assert_int_equal(flags_of(&recording, "sides.c"), UNIT);
}

static void write_kernels(void)
{
    scratch_write("kernels.cu", "__global__ void bump(int *value)\n"
                                "{\n"
                                "#ifdef ONLINE\n"
                                "    *value += 1;\n"
                                "#endif\n"
                                "}\n"
                                "int main()\n"
                                "{\n"
                                "#ifdef ONLINE\n"
                                "    bump<<<1, 1>>>(0);\n"
                                "#else\n"
                                "    cudaDeviceSynchronize();\n"
                                "#endif\n"
                                "}\n");
}

TEST(a_kernel_has_code_only_at_its_braces)
{
    write_kernels();
    build(NVCC, "-g -O2 -DONLINE kernels.cu");
    assert_int_equal(flags_of(&recording, "kernels.cu"), UNIT);
    assert_true(has_code("kernels.cu", 2, 2));
    assert_false(has_code("kernels.cu", 3, 5));
    assert_true(has_code("kernels.cu", 10, 10));
    assert_false(has_code("kernels.cu", 11, 13));
    assert_false(recording_saw_per_thread_streams(&recording));
}

TEST(the_source_is_found_however_nvcc_names_the_unit)
{
    const char *const ways[] = {
        "-gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=compute_90",
        "--objdir-as-tempdir",
        "--keep",
    };
    write_kernels();
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        build(NVCC, arena_format(&scratch_arena, "-g %s kernels.cu", ways[i]));
        assert_int_equal(flags_of(&recording, "kernels.cu"), UNIT);
        assert_int_equal(count_units(), 1);
    }
}

TEST(each_unit_has_its_own_default_stream)
{
    if (NVCC[0] == '\0')
        skip();
    write_kernels();
    scratch_write("own.cu", "void wait() { cudaStreamSynchronize(0); }\n");
    run("'" NVCC "' -g -O2 --default-stream per-thread -c own.cu");
    build(NVCC, "-g -DONLINE kernels.cu own.o");
    assert_int_equal(flags_of(&recording, "own.cu"), UNIT | FILE_PER_THREAD_STREAM);
    assert_int_equal(flags_of(&recording, "kernels.cu"), UNIT);
    assert_true(recording_saw_per_thread_streams(&recording));
}

TEST(a_split_unit_tells_as_much_as_a_whole_one)
{
    if (NVCC[0] == '\0')
        skip();
    write_kernels();
    scratch_write("own.cu", "static inline void wait() { cudaStreamSynchronize(0); }\n"
                            "int calls()\n"
                            "{\n"
                            "    wait();\n"
                            "    return 1;\n"
                            "}\n");
    run("'" NVCC
        "' -g -O2 -Xcompiler -gsplit-dwarf,-gno-statement-frontiers --default-stream per-thread -c own.cu");
    build(NVCC, "-g kernels.cu own.o");
    assert_int_equal(flags_of(&recording, "own.cu"), UNIT | FILE_PER_THREAD_STREAM);
    assert_true(has_code("own.cu", 4, 4));
}

// As after one run of nvcc that compiles and links.
TEST(without_its_dwo_file_it_is_known_to_tell_less)
{
    write_sides();
    run("'" COMPILER "' -g -gsplit-dwarf -c sides.c && rm sides.dwo");
    scratch_write("whole.c", "#include \"twice.h\"\nint whole(void) { return twice(1); }\n");
    build(COMPILER, "-g sides.o whole.c");
    assert_int_equal(flags_of(&recording, "sides.c"), FILE_IS_USERS | FILE_IS_UNIT | FILE_LACKS_DWO);
    assert_int_equal(flags_of(&recording, "twice.h"), FILE_IS_USERS | FILE_LACKS_DWO);
    assert_int_equal(flags_of(&recording, "whole.c"), UNIT);
    assert_true(recording_saw_per_thread_streams(&recording));
}

static int leave(void **state)
{
    recording_free(&recording);
    return scratch_leave(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_side_that_was_built_has_code),
        cmocka_unit_test(a_line_that_only_calls_an_inlined_function_has_code),
        cmocka_unit_test(a_header_without_code_is_known_to_have_none),
        cmocka_unit_test(a_file_that_is_built_twice_has_the_code_of_both),
        cmocka_unit_test(no_unit_is_too_late_to_be_listed),
        cmocka_unit_test(a_unit_whose_source_is_gone_counts_only_in_the_executable),
        cmocka_unit_test(a_kernel_has_code_only_at_its_braces),
        cmocka_unit_test(the_source_is_found_however_nvcc_names_the_unit),
        cmocka_unit_test(each_unit_has_its_own_default_stream),
        cmocka_unit_test(a_split_unit_tells_as_much_as_a_whole_one),
        cmocka_unit_test(without_its_dwo_file_it_is_known_to_tell_less),
    };
    return cmocka_run_group_tests(tests, scratch_enter, leave);
}
