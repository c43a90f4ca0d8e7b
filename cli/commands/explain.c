#include <string.h>

#include "analyzer/findings/frameworks/advice_table.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/model/python_frames.h"
#include "cli/common/cli.h"
#include "cli/common/kind_names.h"
#include "report/common/code_change.h"
#include "report/common/terminal.h"
#include "support/text.h"

static const char help[] =
    "Usage: cuadvise explain [OPTION...] [KIND...]\n\n"
    "Says what a kind of finding means and how to fix it, with code before and after. A family, such as "
    "sync,\n"
    "stands for its kinds. Without any, it lists them.\n\n"
    "      --framework NAME   give the fixes for pytorch, cupy, numba or jax, and not those for C\n\n"
    "Examples:\n"
    "  cuadvise explain\n"
    "  cuadvise explain sync.unnecessary\n"
    "  cuadvise explain sync.readback --framework pytorch\n";

enum {
    OPTION_FRAMEWORK = FIRST_LONG_OPTION
};

static bool take_option(void *job, int option)
{
    (void)option;
    const struct framework **framework = job;
    *framework = framework_named(optarg);
    if (!*framework)
        complain("unknown framework '%s': use pytorch, cupy, numba or jax", optarg);
    return *framework != NULL;
}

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

int command_explain(int count, char **arguments)
{
    static const struct option options[] = {{"framework", required_argument, NULL, OPTION_FRAMEWORK}, {0}};
    const struct framework *framework = NULL;
    int status = options_read(&(struct command_syntax){help, options, take_option}, (void *)&framework, count,
                              arguments);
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
