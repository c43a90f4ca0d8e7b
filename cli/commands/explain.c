#include <string.h>

#include "analyzer/findings/kinds.h"
#include "cli/common/cli.h"
#include "cli/common/kind_names.h"
#include "report/common/terminal.h"

static const char help[] = "Usage: cuadvise explain [KIND...]\n\n"
                           "Says what a kind of finding means and how to fix it, with code before and after. "
                           "A family, such as sync,\n"
                           "stands for its kinds. Without any, it lists them.\n\n"
                           "Examples:\n"
                           "  cuadvise explain\n"
                           "  cuadvise explain sync.unnecessary\n";

static void list_kinds(void)
{
    for (size_t i = 0; i < detector_count; i++)
        print_line(stdout, STYLE_STRONG "%-18s" STYLE_PLAIN " %s", detectors[i]->kind, detectors[i]->title);
}

static void explain(const string_array *patterns)
{
    struct arena arena = {0};
    const char *separator = "";
    for (size_t i = 0; i < detector_count; i++) {
        if (!kind_is_among(detectors[i]->kind, patterns))
            continue;
        fputs(separator, stdout);
        print_line(stdout, STYLE_STRONG "%s: " STYLE_PROBLEM "%s", detectors[i]->kind, detectors[i]->title);
        printf("\n%s", kind_manual(&arena, detectors[i]->kind));
        separator = "\n";
    }
    arena_free(&arena);
}

int command_explain(int count, char **arguments)
{
    int status = options_read(&(struct command_syntax){help}, NULL, count, arguments);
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
        explain(&patterns);
    return EXIT_DONE;
}
