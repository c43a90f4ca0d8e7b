#include <string.h>

#include "analyzer/findings/frameworks/advice_table.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/model/python_frames.h"
#include "cli/common/cli.h"
#include "cli/common/kind_names.h"
#include "report/common/code_change.h"
#include "report/common/terminal.h"
#include "support/text.h"

static const char *framework_name(size_t index)
{
    return index < framework_count ? frameworks[index].name : NULL;
}

static bool take_framework(void *framework, const struct given_option *given)
{
    *(const struct framework **)framework = framework_named(given->value);
    return true;
}

static const struct option_row options[] = {
    {"framework", "NAME", VALUE_CHOICE, "give the fixes for a Python framework, and not those for C",
     TAKEN_BY_JOB(take_framework), .choice = framework_name},
    {0},
};

static void list_kinds(void)
{
    for (size_t i = 0; i < detector_count; i++)
        print_line(stdout, STYLE_STRONG "%-18s" STYLE_PLAIN " %s", detectors[i]->kind, detectors[i]->title);
}

static void print_framework_fixes(struct arena *arena, const char *kind, const struct framework *framework)
{
    struct advice_table table = advice_table_read(arena);
    size_t count = 0;
    array_each (row, &table) {
        if (!same_string(row->framework, framework->name) || !matches_any(kind, row->kinds))
            continue;
        printf("\nIn %s, %s.\n", framework->title, row->advice);
        print_code_change(stdout, row);
        count++;
    }
    if (count == 0)
        printf("\nThere is no advice for %s in particular: follow the finding's own.\n", framework->title);
}

static void print_manual(struct arena *arena, const char *kind)
{
    struct advice_table table = advice_table_read(arena);
    printf("\n%s", kind_manual(arena, kind));
    array_each (row, &table) {
        if (row->before && matches_any(kind, row->kinds)) {
            printf("\nFor Python, add --framework with pytorch, cupy, numba or jax.\n");
            return;
        }
    }
}

static void explain(const string_array *patterns, const struct framework *framework)
{
    struct arena arena = {0};
    const char *separator = "";
    for (size_t i = 0; i < detector_count; i++) {
        if (!kind_is_among(detectors[i]->kind, patterns))
            continue;
        fputs(separator, stdout);
        print_line(stdout, STYLE_STRONG "%s: " STYLE_PROBLEM "%s", detectors[i]->kind, detectors[i]->title);
        if (framework)
            print_framework_fixes(&arena, detectors[i]->kind, framework);
        else
            print_manual(&arena, detectors[i]->kind);
        separator = "\n";
    }
    arena_free(&arena);
}

static int run(int count, char **arguments)
{
    const struct framework *framework = NULL;
    int status = command_line_read(&explain_command, (void *)&framework, count, arguments);
    if (status != GO_ON)
        return status;
    string_array patterns = {(const char **)arguments + optind, (size_t)(count - optind)};
    array_each (pattern, &patterns) {
        if (!check_kind_pattern(*pattern))
            return EXIT_BAD_INPUT;
    }
    if (patterns.count == 0)
        list_kinds();
    else
        explain(&patterns, framework);
    return EXIT_DONE;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "describe a kind of finding, with code before and after",
    .usages = STRINGS("[OPTION...] [KIND...]"),
    .description = "Says what a kind of finding means and how to fix it, with code before and after. A "
                   "family, such as sync, stands for its kinds. Without any, it lists them.",
    .options = options,
    .operands = VALUE_FINDING_KIND,
    .examples = STRINGS("cuadvise explain", "cuadvise explain sync.unnecessary",
                        "cuadvise explain sync.readback --framework pytorch"),
    .run = run,
};
