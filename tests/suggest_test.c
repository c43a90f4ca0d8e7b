// Runs `cuadvise suggest` on small projects in the folder "project", whose recording has one needless wait.
#include "scratch.h"
#include "store/database.h"
#include "support/path.h"
#include "testing.h"
#include "trace.h"

#define WAIT "        cudaDeviceSynchronize();\n"
#define PROGRAM(first_line, wait)                                           \
    first_line "\n"                                                         \
               "#include <cuda_runtime.h>\n"                                \
               "int main() {\n"                                             \
               "    float *state, host[4];\n"                               \
               "    cudaMalloc((void **)&state, 16);\n"                     \
               "    for (int i = 0; i < ROUNDS; i++) {\n"                   \
               "        cudaMemset(state, i, 16);\n" wait "    }\n"         \
               "    cudaMemcpy(host, state, 16, cudaMemcpyDeviceToHost);\n" \
               "}\n"
#define PATCHED "(safe)"

enum {
    WAIT_LINE = 8
};

static const char needs_header[] = PROGRAM("#include <rounds.h>", WAIT);
static const char needs_macro[] = PROGRAM("", WAIT);

static const char *project(void)
{
    return arena_format(&scratch_arena, "%s/project", path_resolve(&scratch_arena, "."));
}

static void add_file(const char *path, const char *contents)
{
    path = path_join(&scratch_arena, "project", path);
    scratch_run("mkdir -p '%s'", path_folder(&scratch_arena, path));
    scratch_write(path, contents);
}

static void record(const char *path, const char *program)
{
    struct error error;
    scratch_run("rm -rf project moved && mkdir -p project/.git");
    add_file(path, program);
    trace_begin(NULL);
    trace.recording.runs.items[0].folder = project();
    trace.recording.processes.items[0].executable = arena_format(&scratch_arena, "%s/out/bin/app", project());
    at_lines(path, (const uint32_t[]){1, 0});
    uint32_t state = new_buffer(MEMORY_DEVICE);
    at_lines(path, (const uint32_t[]){WAIT_LINE, 0});
    for (int round = 0; round < 8; round++) {
        launch(LEGACY, state, 0);
        wait_for_device();
        host_works(MILLISECOND);
    }
    at_lines(path, (const uint32_t[]){1, 0});
    wait_for_device();
    trace_analyze();
    assert_true(recording_save(&trace.recording, "project/cuadvise.db", &error));
    trace_end(NULL);
}

static void add_command(const char *path, const char *folder, const char *file, const char *command)
{
    add_file(path, arena_format(&scratch_arena,
                                "[{\"directory\": \"%s/%s\", \"file\": \"%s\", \"command\": \"%s\"}]",
                                project(), folder, file, command));
}

static void expect_in(const char *folder, const char *options, int status, const char *text)
{
    struct command_result result = scratch_run("cd '%s' && '" CUADVISE "' suggest %s", folder, options);
    if (result.status != status || !strstr(result.output, text))
        fail_msg("expected status %d and '%s'; got %d and:\n%s", status, text, result.status, result.output);
}

#define expect(...) expect_in("project", __VA_ARGS__)

TEST(apply_keeps_every_other_byte)
{
#define START                                                                                             \
    "\xef\xbb\xbf// caf\xe9\r\n#include <cuda_runtime.h>\r\nint main() {\r\n\tfloat *state, host[4];\r\n" \
    "\tcudaMalloc(&state, 16); \r\n\tfor (int i = 0; i < 8; i++) {\r\n\t\tcudaMemset(state, i, 16);\r\n"
#define END "\t}\n\tcudaMemcpy(host, state, 16, cudaMemcpyDeviceToHost);\r\n}"
    record("my c\xc3\xb6"
           "de/a b.cpp",
           START "\t\tcudaDeviceSynchronize();\r\n" END);
    scratch_run("ln -s project moved");
    expect_in("moved", "--apply", 0,
              "changed my c\xc3\xb6"
              "de/a b.cpp");
    assert_string_equal(scratch_read("project/my c\xc3\xb6"
                                     "de/a b.cpp"),
                        START END);
    expect("--apply", 2, "a b.cpp has changed since the recording");
}

TEST(apply_creates_the_header_beside_one_of_its_name)
{
    record("main.cpp",
           PROGRAM("#define ROUNDS 8",
                   "        if (cudaDeviceSynchronize() != cudaSuccess) return 1; else host[0] = i;\n"));
    add_file("cuadvise_fixes.h", "// mine\n");
    expect("--apply", 0, "created cuadvise_fixes_2.h");
    assert_string_equal(scratch_read("project/cuadvise_fixes.h"), "// mine\n");
    assert_non_null(strstr(scratch_read("project/cuadvise_fixes_2.h"), "cudaError_t postpone_wait("));
    assert_non_null(strstr(scratch_read("project/main.cpp"), "#include \"cuadvise_fixes_2.h\"\n"));
}

TEST(apply_writes_through_a_link_but_never_outside_the_current_folder)
{
    record("main.cpp", needs_macro);
    scratch_run("mkdir moved && mv project/main.cpp moved && ln -s ../moved/main.cpp project");
    expect("--apply -- -DROUNDS=8", 2, "moved/main.cpp is outside the current folder");
    assert_string_equal(scratch_read("moved/main.cpp"), needs_macro);
    expect_in(".", "-i project/cuadvise.db --apply -- -DROUNDS=8", 0, "changed moved/main.cpp");
    assert_string_equal(scratch_read("project/main.cpp"), PROGRAM("", ""));
    assert_int_equal(scratch_run("test -L project/main.cpp").status, 0);
}

TEST(a_recording_from_a_build_folder_finds_the_sources_of_another_checkout)
{
    struct recording recording;
    struct error error;
    record("src/main.cpp", needs_macro);
    assert_true(recording_load(&recording, "project/cuadvise.db", &error));
    recording.runs.items[0].folder = arena_format(&scratch_arena, "%s/build/release", project());
    assert_true(recording_save(&recording, "elsewhere.db", &error));
    recording_free(&recording);
    scratch_run("cp -r project moved");
    expect_in("moved", "-i ../elsewhere.db --patch -- -DROUNDS=8", 0, "--- a/src/main.cpp");
}

TEST(what_nvcc_compiles_needs_no_flags)
{
    static const char *const programs[] = {
        PROGRAM("enum { ROUNDS = 8 }; __global__ void k() {} void go() { k << <1, 2 >> > (); }", WAIT),
        PROGRAM("template <class T> concept Fits = true; const Fits auto ROUNDS = 8;", WAIT),
        PROGRAM("#include \"lib/rounds.h\"", WAIT),
        PROGRAM("#include \"choice.h\"", WAIT),
        PROGRAM("#include \"cuda.h\"", WAIT),
    };
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        record("src/main.cu", programs[i]);
        add_file("third/party/lib/rounds.h", "#define ROUNDS 8\n");
        add_file("src/choice.h", "#ifndef NO_MPI\n#include <missing.h>\n#endif\n"
                                 "#ifdef GPU\nenum { ROUNDS = 8 };\n#endif\n");
        add_file("src/cuda.h",
                 "#pragma once\nenum { ROUNDS = 8 };\n__global__ void k(int *x) { *x = threadIdx.x; }\n");
        expect("--patch", 0, PATCHED);
    }
}

TEST(a_comment_may_hold_a_nul)
{
    struct recording recording;
    struct error error;
    struct text contents = {0};
    record("main.cpp", PROGRAM("enum { ROUNDS = 8 };\t// @", WAIT));
    scratch_run("sed -i 's/@/\\x00/' project/main.cpp");
    assert_true(file_read("project/main.cpp", &contents) && memchr(contents.items, 0, contents.count));
    assert_true(recording_load(&recording, "project/cuadvise.db", &error));
    array_each (file, &recording.files)
        file->hash = file->flags & FILE_IS_UNIT ? content_hash(&scratch_arena, &contents) : file->hash;
    assert_true(recording_save(&recording, "project/cuadvise.db", &error));
    recording_free(&recording);
    text_free(&contents);
    expect("--patch", 0, PATCHED);
}

TEST(flags_are_not_asked_for_where_they_cannot_help)
{
    record("main.cpp", PROGRAM("enum { ROUNDS = 8 }; static_assert(ROUNDS == 9);", WAIT));
    expect("--patch", 0, "libclang does not accept that line");
}

TEST(the_database_is_found_where_builds_put_it)
{
    static const char *const places[] = {"src", ".", "build-debug", "build/release", "out"};
    record("src/main.cpp", needs_macro);
    add_file("out/bin/app", "");
    expect("--patch", 0, "does not parse");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = arena_format(&scratch_arena, "%s/compile_commands.json", places[i]);
        add_command(path, "src", "main.cpp", "c++ -DROUNDS=8 -o main.o -c main.cpp");
        expect("--patch", 0, PATCHED);
        scratch_run("rm project/%s", path);
    }
}

TEST(a_tree_can_be_moved_with_its_database)
{
    record("src/main.cpp", needs_header);
    add_file("my headers/rounds.h", "#define ROUNDS 8\n");
    add_file("build/includes.rsp", arena_format(&scratch_arena, "-isystem=\"%s/my headers\"", project()));
    add_command(
        "build/compile_commands.json", "build", "../src/main.cpp",
        "ccache /opt/bin/nvcc --options-file includes.rsp -gencode arch=compute_80,code=sm_80 -std=c++23");
    scratch_run("mv project moved");
    expect_in("moved", "--patch", 0, PATCHED);

    scratch_run("mv moved project");
    add_file("build/compile_commands.json",
             "[{\"directory\": \"/elsewhere/build\", \"file\": \"/elsewhere/src/main.cpp\","
             " \"arguments\": [\"c++\", \"-I/elsewhere/my headers\"]}]");
    expect("--patch", 0, PATCHED);
}

TEST(a_database_may_be_saved_on_windows_and_name_linked_folders)
{
    record("caf\xc3\xa9/main.cpp", needs_macro);
    scratch_run("ln -s caf\xc3\xa9 project/link");
    add_file("flags/other.json", "\xef\xbb\xbf[\r\n\t{\"directory\": \"../link\", \"file\": \"main.cpp\",\r\n"
                                 "\t\"arguments\": [\"c++\", \"-D\", \"ROUNDS=4 + 4\"]}\r\n]");
    expect("--patch -p flags/other.json", 0, PATCHED);
}

TEST(the_command_is_that_of_the_recorded_file_and_target)
{
    record("main.cpp", needs_macro);
    add_command("compile_commands.json", "other", "main.cpp", "c++ -DROUNDS=8");
    expect("--patch -p .", 0, "has no command for");
    add_file(
        "compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"main.cpp\", \"command\": \"c++ -o CMakeFiles/tool.dir/main.o\"},"
        " {\"directory\": \".\", \"file\": \"main.cpp\", \"command\": \"c++ -DROUNDS=8 -o "
        "CMakeFiles/app.dir/main.o\"}]");
    expect("--patch", 0, PATCHED);
    expect("--patch -- -UROUNDS", 0, "does not parse");
}

TEST(a_bad_database_is_an_error_only_if_it_was_named)
{
    record("main.cpp", needs_macro);
    expect("-p absent", 2, "cannot read absent (No such file or directory)");
    expect("-p .", 2, "cannot read ./compile_commands.json");
    add_file("compile_commands.json", "{}");
    expect("-p .", 2, "is not a list of compile commands");
    add_file("compile_commands.json", "[{\"directory\": \".\", \"file\": \"main.cpp\", \"arguments\": [1]}]");
    expect("-p .", 2, "entry 1 of ./compile_commands.json has no \"command\"");
    add_file("compile_commands.json", "[\n{");
    expect("-p .", 2, "is not JSON in UTF-8 (line 2");
    expect("--patch -- -DROUNDS=8", 0, "cuadvise: warning: /");
    add_command("compile_commands.json", ".", "main.cpp", "c++ -DROUNDS=8 @absent.rsp");
    expect("--patch", 0, "absent.rsp cannot be read");
}

TEST(without_a_database_the_usual_folders_are_searched)
{
    record("Samples/0_Introduction/add/main.cpp", needs_header);
    add_file("Common/rounds.h", "#include <time.h>\n#include <omp.h>\n#define ROUNDS (time_t)8\n");
    add_file("include/time.h", "#error not the system's\n");
    expect("--patch", 0, PATCHED);
}

TEST(a_cpp_file_is_cuda_only_if_its_command_or_its_text_says_so)
{
    record("main.cpp", PROGRAM("#include \"rounds.h\"", WAIT));
    add_file("rounds.h", "#ifndef __CUDA__\n#define ROUNDS 8\n#endif\n");
    expect("--patch", 0, PATCHED);
    add_command("compile_commands.json", ".", "main.cpp", "nvcc -x cu");
    expect("--patch", 0, "does not parse");

    record("main.cpp", PROGRAM("__global__ void step() { (void)threadIdx.x; }", WAIT));
    expect("--patch -- -DROUNDS=8", 0, PATCHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(apply_keeps_every_other_byte),
        cmocka_unit_test(apply_creates_the_header_beside_one_of_its_name),
        cmocka_unit_test(apply_writes_through_a_link_but_never_outside_the_current_folder),
        cmocka_unit_test(a_recording_from_a_build_folder_finds_the_sources_of_another_checkout),
        cmocka_unit_test(what_nvcc_compiles_needs_no_flags),
        cmocka_unit_test(a_comment_may_hold_a_nul),
        cmocka_unit_test(flags_are_not_asked_for_where_they_cannot_help),
        cmocka_unit_test(the_database_is_found_where_builds_put_it),
        cmocka_unit_test(a_tree_can_be_moved_with_its_database),
        cmocka_unit_test(a_database_may_be_saved_on_windows_and_name_linked_folders),
        cmocka_unit_test(the_command_is_that_of_the_recorded_file_and_target),
        cmocka_unit_test(a_bad_database_is_an_error_only_if_it_was_named),
        cmocka_unit_test(without_a_database_the_usual_folders_are_searched),
        cmocka_unit_test(a_cpp_file_is_cuda_only_if_its_command_or_its_text_says_so),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
