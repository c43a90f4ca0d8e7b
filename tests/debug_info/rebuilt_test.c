// A program or a library whose file changes while it is recorded.
#include "listed_files.h"
#include "recorded_stacks.h"

#define BUILD "'" COMPILER "' -g" WITH_STANDIN
#define REFUSAL "was built again or replaced during the recording"

static const char *const identities[] = {"-Wl,--build-id", "-Wl,--build-id=none"};

// The program runs one command before it starts CUDA, and one at its end. The two versions of the wait differ
// in nothing but their lines.
static void write_sources(void)
{
    const char *wait = "int cuCtxSynchronize(void);\nvoid await(void) { cuCtxSynchronize(); }\n";
    scratch_write("old.c", wait);
    scratch_write("new.c", arena_format(&scratch_arena, "\n\n%s", wait));
    scratch_write("main.c", "#include <stdlib.h>\n"
                            "int cuInit(unsigned flags);\n"
                            "void await(void);\n"
                            "int main(int count, char **arguments)\n"
                            "{\n"
                            "    int failed = system(arguments[1]) || cuInit(0);\n"
                            "    await();\n"
                            "    return failed || system(arguments[2]);\n"
                            "}\n");
}

static void build_programs(const char *identity)
{
    write_sources();
    expect_status(0, BUILD "%s main.c old.c -o program", identity);
    expect_status(0, BUILD "%s main.c new.c -o next", identity);
}

static void assert_refused(const char *stack)
{
    assert_string_equal(stacks_of_waits(0), stack);
    assert_int_equal(file_named(recorded(), "new.c"), 0);
    const char *output = expect_status(0, CUADVISE "analyze");
    assert_contains(output, REFUSAL);
    assert_null(strstr(output, "add -g"));
}

TEST(an_untouched_program_has_its_lines)
{
    for (size_t i = 0; i < COUNT_OF(identities); i++) {
        build_programs(identities[i]);
        expect_status(0, RECORD "./program true true");
        assert_string_equal(stacks_of_waits(0), "await:2 main:7\n");
        assert_null(strstr(expect_status(0, CUADVISE "analyze"), "during the recording"));
    }
}

TEST(a_replaced_program_gets_no_lines)
{
    for (size_t i = 0; i < COUNT_OF(identities); i++) {
        build_programs(identities[i]);
        expect_status(0, RECORD "./program true 'mv next program'");
        assert_refused("\n");
        build_programs(identities[i]);
        expect_status(0, RECORD "./program 'mv next program' true");
        assert_refused("\n");
    }
}

TEST(a_replaced_library_alone_loses_them)
{
    const char *const commands[] = {"true 'mv next libwait.so'", "'mv next libwait.so' true"};
    write_sources();
    for (size_t i = 0; i < COUNT_OF(identities) * COUNT_OF(commands); i++) {
        const char *identity = identities[i / COUNT_OF(commands)];
        expect_status(0, BUILD "%s -shared old.c -o libwait.so", identity);
        expect_status(0, BUILD "%s -shared new.c -o next", identity);
        expect_status(0, BUILD "main.c -L. -lwait -o program");
        expect_status(0, RECORD "./program %s", commands[i % COUNT_OF(commands)]);
        assert_refused("main:7\n");
    }
}

TEST(the_same_build_again_is_as_good)
{
    build_programs("-Wl,--build-id");
    expect_status(0, "cp program same && " RECORD "./program 'mv same program' true");
    assert_string_equal(stacks_of_waits(0), "await:2 main:7\n");
}

TEST(each_process_goes_by_its_own_build)
{
    build_programs("-Wl,--build-id");
    expect_status(0, RECORD "sh -c './program true true && mv next program && ./program true true'");
    assert_string_equal(stacks_of_waits(0), "\nawait:4 main:7\n");
}

TEST(a_removed_program_is_told_of)
{
    build_programs("-Wl,--build-id");
    expect_status(0, RECORD "./program true 'rm program'");
    assert_contains(expect_status(0, CUADVISE "analyze"),
                    "was removed or made unreadable during the recording");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untouched_program_has_its_lines),
        cmocka_unit_test(a_replaced_program_gets_no_lines),
        cmocka_unit_test(a_replaced_library_alone_loses_them),
        cmocka_unit_test(the_same_build_again_is_as_good),
        cmocka_unit_test(each_process_goes_by_its_own_build),
        cmocka_unit_test(a_removed_program_is_told_of),
    };
    return cmocka_run_group_tests(tests, harness_enter, harness_leave);
}
