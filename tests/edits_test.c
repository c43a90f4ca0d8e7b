// edits_test FILE: runs the cases in a file of tests/edits. Each is a program, and what the advisor has to
// make of it when a recording says that the marked call was needless in every round of its loop:
//
//     === name: safe       starts a case; or "likely: TEXT" or "advice: TEXT", with a part of the reason
//     -line, +line         is there only before the edit, or only after it; other lines start with a space
//     /*wait*/             marks the call; or /*copy*/, or /*allocate*/ with /*free*/
//     /*caller*/           marks the line that calls the function with the call
//     /*last needed*/      marks a clock read, for which the last wait is needed
//
// What comes before the first case goes in front of every program.
// A name that ends in ".c" makes it C. Every case also runs with CRLF, tabs, and no final line feed.
#include <stdio.h>
#include <string.h>

#include "report/plan_report.h"
#include "scratch.h"
#include "support/path.h"
#include "trace.h"

enum {
    ROUNDS = 8
};

struct edit_case {
    const char *name;
    const char *expectation;
    const char *file;
    const char *before;
    const char *after;
};

static uint32_t line_of(const char *program, const char *marker)
{
    const char *found = strstr(program, marker);
    uint32_t line = 1;
    for (const char *next = program; found && next < found; next++)
        line += *next == '\n';
    return found ? line : 0;
}

static bool go_to(const struct edit_case *test, const char *marker)
{
    uint32_t line = line_of(test->before, marker);
    if (line != 0)
        at_lines(test->file, (const uint32_t[]){line, line_of(test->before, "/*caller*/"), 0});
    return line != 0;
}

static void trace_round(const struct edit_case *test, uint32_t table, int round)
{
    uint32_t scratch = go_to(test, "/*allocate*/") ? new_buffer(MEMORY_DEVICE) : 0;
    if (go_to(test, "/*copy*/"))
        copy(LEGACY, table, PAGEABLE,
             EVENT_BLOCKING | (round == 0 ? EVENT_CONTENT_CHANGED : EVENT_CONTENT_SAME));
    launch(LEGACY, table, scratch);
    if (go_to(test, "/*wait*/"))
        wait_for_device();
    if (go_to(test, "/*free*/"))
        free_buffer(scratch);
    host_works(MILLISECOND);
}

static struct analysis *trace_case(const struct edit_case *test)
{
    at_lines(test->file, (const uint32_t[]){1, 0});
    uint32_t table = new_buffer(MEMORY_DEVICE);
    for (int round = 0; round < ROUNDS; round++)
        trace_round(test, table, round);
    uint32_t clock_line = line_of(test->before, "/*last needed*/");
    at_lines(test->file, (const uint32_t[]){clock_line ? clock_line : 1, 0});
    if (clock_line != 0)
        read_clock();
    wait_for_device();
    return trace_analyze();
}

static const char *outcome_of(const struct plan *plan)
{
    static const char *const states[] = {
        [FIX_ADVICE] = "advice", [FIX_HELD_BACK] = "held back", [FIX_LIKELY] = "likely", [FIX_SAFE] = "safe"};
    const char *outcome = "no finding";
    enum fix_state worst = FIX_SAFE;
    for (size_t i = 0; i < plan->analysis->findings.count; i++) {
        const struct fix *fix = &plan->fixes[i];
        if (fix->state <= worst && matches_any(plan->analysis->findings.items[i].detector->kind,
                                               "sync.unnecessary copy.duplicate alloc.repeated")) {
            worst = fix->state;
            outcome =
                arena_format(&scratch_arena, "%s: %s", states[fix->state], fix->reason ? fix->reason : "");
        }
    }
    return outcome;
}

static bool is_expected(const char *outcome, const char *expectation)
{
    size_t state_length = strcspn(expectation, ":");
    const char *reason = expectation[state_length] ? expectation + state_length + 2 : "";
    return strncmp(outcome, expectation, state_length) == 0 && strstr(outcome, reason);
}

static bool applies_as_expected(const struct edit_case *test, const char *command)
{
    scratch_write(test->file, test->before);
    struct command_result result = scratch_run("[ ! -s fix.diff ] || %s <fix.diff", command);
    const char *patched = scratch_read(test->file);
    if (result.status == 0 && same_string(patched, test->after))
        return true;
    fprintf(stderr, "%s: `%s` did not give the expected text\n%s%s", test->name, command, result.output,
            scratch_read("fix.diff"));
    return false;
}

static bool run_case(const struct edit_case *test)
{
    struct plan plan;
    scratch_run("rm -f ./*.c ./*.cu");
    scratch_write(test->file, test->before);
    trace_begin(NULL);
    plan_make(&plan, trace_case(test),
              &(struct plan_request){".", NULL, !starts_with(test->expectation, "safe"), {OWN_HEADERS}});
    FILE *diff = fopen("fix.diff", "w");
    FILE *notes = fopen("notes.txt", "w");
    report_plan_patch(diff, notes, &plan);
    fclose(diff);
    fclose(notes);
    const char *outcome = outcome_of(&plan);
    plan_free(&plan);
    trace_end(NULL);
    if (is_expected(outcome, test->expectation))
        return applies_as_expected(test, "patch -p1 --fuzz=0") && applies_as_expected(test, "git apply");
    fprintf(stderr, "%s: expected \"%s\", got \"%s\"\n", test->name, test->expectation, outcome);
    return false;
}

static const char *as_saved_on_windows(const char *program)
{
    struct text saved = {0};
    text_append(&saved, "\xef\xbb\xbf/* caf\xe9 */");
    for (const char *next = program; next[0] && next[1]; next++) {
        bool indents = starts_with(next, "    ") && strchr("\n\t", saved.items[saved.count - 1]);
        text_format(&saved, "%s%c", *next == '\n' ? "\r" : "", indents ? '\t' : *next);
        next += indents ? 3 : 0;
    }
    const char *result = arena_string(&scratch_arena, saved.items);
    text_free(&saved);
    return result;
}

static bool run_both_ways(struct edit_case test)
{
    bool is_c = ends_with(test.name, ".c");
    test.file = is_c ? "program.c" : "program.cu";
    if (!run_case(&test))
        return false;
    test.name = arena_format(&scratch_arena, "%s, saved on Windows", test.name);
    test.file = is_c ? "my pr\xc3\xb6gram.c" : "my pr\xc3\xb6gram.cu";
    test.before = as_saved_on_windows(test.before);
    test.after = as_saved_on_windows(test.after);
    return run_case(&test);
}

static void add_line(struct edit_case *test, const char *line)
{
    const char *text = line[0] == '+' || line[0] == '-' ? line + 1 : line + (line[0] == ' ');
    if (line[0] != '+')
        test->before = arena_format(&scratch_arena, "%s%s\n", test->before, text);
    if (line[0] != '-')
        test->after = arena_format(&scratch_arena, "%s%s\n", test->after, text);
}

int main(int count, char **arguments)
{
    const char *cases =
        count == 2 ? arena_format(&scratch_arena, "%s=== end: \n", scratch_read(arguments[1])) : "";
    struct edit_case common = {.before = "", .after = ""};
    struct edit_case test = {0};
    int passed = 0;
    int failed = 0;
    if (scratch_enter(NULL) != 0)
        return 2;
    for (const char *next = cases; *next; next = strchr(next, '\n') + 1) {
        const char *line = arena_substring(&scratch_arena, next, strcspn(next, "\n"));
        if (!starts_with(line, "=== ")) {
            add_line(test.name ? &test : &common, line);
            continue;
        }
        if (test.name)
            ++*(run_both_ways(test) ? &passed : &failed);
        test = common;
        test.name =
            arena_substring(&scratch_arena, line + strlen("=== "), strcspn(line, ":") - strlen("=== "));
        test.expectation = strchr(line, ':') + 2;
    }
    printf("%d cases hold, %d do not\n", passed, failed);
    scratch_leave(NULL);
    return failed > 0 || passed == 0;
}
