#include "advisor/flags/build_flags.h"
#include "scratch.h"
#include "support/path.h"
#include "support/words.h"
#include "testing.h"

// Joined by '|', and with paths that start in the current folder.
static const char *joined(const string_array *words)
{
    const char *here = path_resolve(&scratch_arena, ".");
    const char *line = "";
    array_each (word, words)
        line = arena_format(&scratch_arena, "%s%s%s", line, word == words->items ? "" : "|",
                            path_inside(here, *word) ? path_inside(here, *word) : *word);
    return line;
}

static const char *words_of(const char *line)
{
    string_array words = {0};
    const char *result = split_words(&scratch_arena, line, &words) ? joined(&words) : "not closed";
    array_free(&words);
    return result;
}

// The flags for the parser, or the problem.
static const char *translated(const char *line, bool is_nvcc)
{
    string_array words = {0};
    struct build_flags flags = {0};
    split_words(&scratch_arena, line, &words);
    build_flags_read(&scratch_arena, &flags, &words, is_nvcc,
                     &(struct build_place){path_resolve(&scratch_arena, ".")});
    const char *others[] = {flags.language, flags.c_standard, flags.cpp_standard};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i])
            array_push(&flags.for_parser, others[i]);
    }
    const char *result = flags.problem ? flags.problem : joined(&flags.for_parser);
    build_flags_free(&flags);
    array_free(&words);
    return result;
}

#define assert_nvcc(line, expected) assert_string_equal(translated(line, true), expected)

TEST(words_are_split_as_by_a_shell_and_never_expanded)
{
    assert_string_equal(words_of(" a\t'b c'\"d e\" f\\ g ''\r\n"), "a|b cd e|f g|");
    assert_string_equal(words_of("-DA=\\\"x\\\" \"-DB=\\\"\\n\\\"\" '\\'"), "-DA=\"x\"|-DB=\"\\n\"|\\");
    assert_string_equal(words_of("$HOME `date` * ~"), "$HOME|`date`|*|~");
    assert_string_equal(words_of("a 'b"), "not closed");
}

TEST(nvccs_spellings_are_translated)
{
    assert_nvcc("-Ia,b -I c -I=d --include-path=e", "-I|a|-I|b|-I|c|-I|d|-I|e");
    assert_nvcc("-isystem=a --system-include b", "-isystem|a|-isystem|b");
    assert_nvcc("--define-macro A=1,B -UC --undefine-macro=D", "-DA=1|-DB|-UC|-UD");
    assert_nvcc("'-DA=1\\,2' '-DB=\"x,y\"' '-DC(a,b)=a'", "-DA=1,2|-DB=\"x,y\"|-DC(a,b)=a");
    assert_nvcc("--pre-include first.h", "-Xclang|-include|-Xclang|first.h");
    assert_nvcc("-x cu --std c++14", "cuda|-std=c++14");
    assert_nvcc("-std=gnu++23 -std=c11 -std=c++99", "-std=c11|-std=gnu++2b");
    assert_nvcc("--default-stream per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    assert_nvcc("--default-stream=legacy", "");
    assert_nvcc("-Xcompiler=-Wall,-fopenmp -Xcompiler '-O2 -DA' --compiler-options -I,b",
                "-D_OPENMP=201511|-DA|-I|b");
    assert_string_equal(translated("-DA=1,2 -Ia,b", false), "-DA=1,2|-I|a,b");
}

TEST(only_known_flags_are_passed_on)
{
    assert_nvcc("-gencode arch=compute_80,code=sm_80 -o a.o -MD -MF a.d -c a.cu -pthread", "-pthread");
    assert_nvcc("-Xclang -load -Xclang a.so -fplugin=a.so -Xcompiler -fplugin=a.so -include-pch a.pch", "");
    assert_nvcc("-Xptxas -DA -Xlinker -Ia -DB -I", "-DB");
}

TEST(options_files_are_read_to_a_limited_depth)
{
    scratch_write("outer.rsp", "\xef\xbb\xbf-I\"a b\"\r\n@inner.rsp\r\n");
    scratch_write("inner.rsp", "-DA");
    scratch_write("circle.rsp", "@circle.rsp @circle.rsp");
    assert_nvcc("--options-file outer.rsp,inner.rsp -DB", "-I|a b|-DA|-DA|-DB");
    assert_true(ends_with(translated("-optf circle.rsp", true), "circle.rsp is nested too deeply"));
    assert_true(ends_with(translated("@absent.rsp", true), "absent.rsp cannot be read"));
}

TEST(options_files_are_limited_in_number_and_size)
{
    scratch_run("echo -DA >6.rsp; for n in 5 4 3 2 1; do yes @$((n + 1)).rsp | head -n 100 >$n.rsp; done");
    scratch_run("truncate -s 64G huge.rsp");
    assert_true(ends_with(translated("@1.rsp", true), "6.rsp is one too many"));
    assert_true(ends_with(translated("@huge.rsp", true), "huge.rsp is too large"));
}

TEST(a_forced_header_is_no_flag_and_no_pipe)
{
    scratch_run("mkfifo pipe.h");
    assert_nvcc("-imacros @flags.rsp -include -fplugin=a.so -include pipe.h -DA", "-DA");
}

TEST(a_toolkits_headers_stay_system_headers)
{
    scratch_run("mkdir -p cuda/include/cccl && touch cuda/include/cuda_runtime_api.h");
    assert_nvcc("-Icuda/include -Icuda/include/cccl", "-isystem|cuda/include|-isystem|cuda/include/cccl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_split_as_by_a_shell_and_never_expanded),
        cmocka_unit_test(nvccs_spellings_are_translated),
        cmocka_unit_test(only_known_flags_are_passed_on),
        cmocka_unit_test(options_files_are_read_to_a_limited_depth),
        cmocka_unit_test(options_files_are_limited_in_number_and_size),
        cmocka_unit_test(a_forced_header_is_no_flag_and_no_pipe),
        cmocka_unit_test(a_toolkits_headers_stay_system_headers),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
