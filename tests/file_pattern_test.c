// --file, for sources that are where they were recorded. commands_test.sh has those that have moved.
#include <unistd.h>

#include "analyzer/findings/selection.h"
#include "cli/common/file_pattern.h"
#include "scratch.h"
#include "support/path.h"
#include "testing.h"

#define TREE "tree [1]" // it reads as a pattern

static const char *const sources[] = {"src/main.cu", "src/deep/step.cu", "lib/util.h"};

static struct recording recording_of(const char *tree, const char *source)
{
    struct recording recording;
    recording_init(&recording);
    array_push(&recording.runs, ((struct run){.folder = path_join(&scratch_arena, tree, "build")}));
    array_push(&recording.files,
               ((struct source_file){path_join(&scratch_arena, tree, source), "", FILE_IS_USERS}));
    return recording;
}

// The names of the sources that it chooses, when it is written in this folder of the tree.
static const char *chosen(const char *folder, const char *written)
{
    const char *start = path_resolve(&scratch_arena, ".");
    const char *tree = path_join(&scratch_arena, start, TREE);
    struct recording whole = recording_of(tree, sources[0]);
    for (size_t i = 1; i < COUNT_OF(sources); i++)
        array_push(&whole.files,
                   ((struct source_file){path_join(&scratch_arena, tree, sources[i]), "", FILE_IS_USERS}));
    assert_int_equal(chdir(path_join(&scratch_arena, tree, folder)), 0);
    const char *pattern = file_pattern_find(&scratch_arena, &whole, written);
    assert_int_equal(chdir(start), 0);
    recording_free(&whole);
    const char *names = pattern ? "" : "refused";
    for (size_t i = 0; pattern && i < COUNT_OF(sources); i++) {
        struct recording one = recording_of(tree, sources[i]);
        if (recording_has_file(&one, pattern))
            names = arena_format(&scratch_arena, "%s%s%s", names, names[0] ? " " : "", path_name(sources[i]));
        recording_free(&one);
    }
    return names;
}

TEST(a_path_starts_in_the_current_folder)
{
    scratch_run("mkdir '" TREE "' && cd '" TREE "' && mkdir -p build docs lib src/deep && ln -s src link && "
                "touch src/main.cu src/deep/step.cu lib/util.h");
    const char *const cases[][3] = {
        {".", ".", "main.cu step.cu util.h"},
        {"src", ".", "main.cu step.cu"},
        {"src", "./", "main.cu step.cu"},
        {"src/deep", "..", "main.cu step.cu"},
        {"build", "../lib/", "util.h"},
        {"build", "../src/main.cu", "main.cu"},
        {"build", "../*/*.cu", "main.cu"},
        {"build", "../link", "main.cu step.cu"},
        {"build", "deep", "step.cu"},
        {"lib", "*.cu", "main.cu step.cu"},
        {"build", ".", "refused"},
        {"build", "./", "refused"},
        {"docs", ".", "refused"},
        {"src", "../absent", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *names = chosen(cases[i][0], cases[i][1]);
        if (!same_string(names, cases[i][2]))
            fail_msg("%s, in %s, chose: %s", cases[i][1], cases[i][0], names);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_starts_in_the_current_folder),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
