// edits_test FILE [FOLDER]: runs the cases in a file of tests/edits. Each is a program, and what the advisor
// has to make of it when a recording says that the marked calls were wasteful:
//
//     === name: safe     starts a case; or "likely: TEXT", "held back: TEXT" or "advice: TEXT", with a reason
//     > KIND: ACTION…    the finding, and each round of the calibrated recording (edit_traces.h)
//     -line, +line       is there only before the edit, or only after it; other lines start with a space
//     !line              is built into the program for the model, and the advisor does not see it
//     /*wait*/           marks the line of that action
//     /*caller*/         marks the line that calls the function with the call
//     /*built*/          marks the one line of which the debug info says that it was compiled
//     /*last needed*/    marks a clock read, for which the last wait is needed
//
// What comes before the first case goes in front of every program. The edited program has to parse.
// The #include of the header that a patch creates is not listed.
// A name that ends in ".c" makes it C. Every case also runs with CRLF, tabs, and no final line feed.
//
// With a folder, given by its full path, it expects nothing. It writes each case and its patch there, for
// `on_model.py edits` to run.
#include <stdio.h>
#include <string.h>

#include "edit_traces.h"
#include "report/plan/plan_report.h"
#include "scratch.h"
#include "support/path.h"
#include "support/words.h"

struct edit_case {
    const char *name;
    const char *expectation;
    const char *kinds;
    const char *script;
    bool is_calibrated;
    const char *file;
    const char *before;
    const char *after;
    const char *unseen;
};

static const char *outcome_of(const struct plan *plan, const char *kinds)
{
    static const char *const states[] = {
        [FIX_ADVICE] = "advice", [FIX_HELD_BACK] = "held back", [FIX_LIKELY] = "likely", [FIX_SAFE] = "safe"};
    const char *outcome = "no finding";
    enum fix_state worst = FIX_SAFE;
    for (size_t i = 0; i < plan->analysis->findings.count; i++) {
        const struct fix *fix = &plan->fixes[i];
        if (fix->state <= worst && matches_any(plan->analysis->findings.items[i].detector->kind, kinds)) {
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

static bool parses(const struct edit_case *test)
{
    struct sources sources = {0};
    struct program program = {0};
    struct error error;
    trace_begin(NULL);
    unit_array units = {0};
    at_lines(test->file, (const uint32_t[]){1, 0});
    sources_locate(&sources, &trace.recording, ".");
    bool is_clean = parse_program(&program, &units, &sources, &trace.recording,
                                  &(struct parse_settings){OWN_HEADERS}, &error);
    array_each (function, &program.functions) {
        if ((*function)->parse_error)
            fprintf(stderr, "%s: after the edit, %s\n", test->name, (*function)->parse_error);
        is_clean = is_clean && !(*function)->parse_error;
    }
    is_clean = is_clean && units.count == 1;
    array_each (unit, &units)
        unit_free(unit);
    array_free(&units);
    program_free(&program);
    sources_free(&sources);
    trace_end(NULL);
    return is_clean;
}

static const char *without_added_include(const char *text)
{
    const char *start = strstr(text, "#include \"cuadvise_fixes.h\"");
    const char *end = start ? strchr(start, '\n') + 1 : NULL;
    return start
               ? arena_format(&scratch_arena, "%.*s%s", (int)(start - text), text, end + strspn(end, "\r\n"))
               : text;
}

static bool applies_as_expected(const struct edit_case *test, const char *command)
{
    scratch_write(test->file, test->before);
    struct command_result result = scratch_run("rm -f ./*.h; [ ! -s fix.diff ] || %s <fix.diff", command);
    const char *patched = without_added_include(scratch_read(test->file));
    if (result.status == 0 && same_string(patched, test->after))
        return true;
    fprintf(stderr, "%s: `%s` did not give the expected text\n%s%s", test->name, command, result.output,
            scratch_read("fix.diff"));
    return false;
}

// Writes the program and fix.diff, and returns the outcome.
static const char *make_patch(const struct edit_case *test)
{
    struct plan plan;
    scratch_run("rm -f ./*.c ./*.cu ./*.h");
    scratch_write(test->file, test->before);
    trace_begin(NULL);
    plan_make(
        &plan,
        trace_program(test->file, test->before, test->script, test->is_calibrated ? test->kinds : NULL),
        &(struct plan_request){".", NULL, !matches_any(test->expectation, "safe* held*"), {OWN_HEADERS}});
    FILE *diff = fopen("fix.diff", "w");
    FILE *notes = fopen("notes.txt", "w");
    report_plan_patch(diff, notes, &plan);
    fclose(diff);
    fclose(notes);
    const char *outcome = outcome_of(&plan, test->kinds);
    plan_free(&plan);
    trace_end(NULL);
    return outcome;
}

static bool run_case(const struct edit_case *test)
{
    const char *outcome = make_patch(test);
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
    if (!run_case(&test) || (!same_string(test.before, test.after) && !parses(&test)))
        return false;
    test.name = arena_format(&scratch_arena, "%s, saved on Windows", test.name);
    test.file = is_c ? "my pr\xc3\xb6gram.c" : "my pr\xc3\xb6gram.cu";
    test.before = as_saved_on_windows(test.before);
    test.after = as_saved_on_windows(test.after);
    return run_case(&test);
}

static bool export_case(const struct edit_case *test, const char *folder, int number)
{
    scratch_write("outcome.txt", arena_format(&scratch_arena, "%s\n%s\n", test->name, make_patch(test)));
    scratch_write("unseen.h", test->unseen);
    const char *target = quote_word(&scratch_arena, arena_format(&scratch_arena, "%s/%03d", folder, number));
    return scratch_run("mkdir %s && cp %s fix.diff outcome.txt unseen.h %s", target, test->file, target)
               .status == 0;
}

static void add_line(struct edit_case *test, const char *line)
{
    if (line[0] == '!') {
        test->unseen = arena_format(&scratch_arena, "%s%s\n", test->unseen, line + 1);
        return;
    }
    if (starts_with(line, "> ")) {
        test->kinds = arena_substring(&scratch_arena, line + strlen("> "), strcspn(line, ":") - strlen("> "));
        test->script = strchr(line, ':') + strlen(": ");
        test->is_calibrated = true;
        return;
    }
    const char *text = line[0] == '+' || line[0] == '-' ? line + 1 : line + (line[0] == ' ');
    if (line[0] != '+')
        test->before = arena_format(&scratch_arena, "%s%s\n", test->before, text);
    if (line[0] != '-')
        test->after = arena_format(&scratch_arena, "%s%s\n", test->after, text);
}

int main(int count, char **arguments)
{
    const char *cases =
        count >= 2 ? arena_format(&scratch_arena, "%s=== end: \n", scratch_read(arguments[1])) : "";
    struct edit_case common = {.kinds = "sync.unnecessary copy.duplicate alloc.repeated",
                               .script = "allocate copy launch wait free work",
                               .before = "",
                               .after = "",
                               .unseen = ""};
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
        if (test.name) {
            bool holds = count > 2 ? export_case(&test, arguments[2], passed + failed) : run_both_ways(test);
            ++*(holds ? &passed : &failed);
        }
        test = common;
        test.name =
            arena_substring(&scratch_arena, line + strlen("=== "), strcspn(line, ":") - strlen("=== "));
        test.file = ends_with(test.name, ".c") ? "program.c" : "program.cu";
        test.expectation = strchr(line, ':') + 2;
    }
    printf("%d cases hold, %d do not\n", passed, failed);
    scratch_leave(NULL);
    return failed > 0 || passed == 0;
}
