#include "cli/common/options.h"

#include <stdio.h>
#include <string.h>

#include "cli/common/cli.h"
#include "support/array.h"
#include "support/path.h"
#include "support/spelling.h"
#include "support/text.h"

// In the form that getopt_long takes.
struct known_options {
    ARRAY(struct option) long_ones;
    struct text letters;
};

static void list_options(struct known_options *known, const struct command_syntax *syntax)
{
    text_format(&known->letters, "%s:h", syntax->ends_at_argument ? "+" : "");
    for (const struct option *option = syntax->options; option && option->name; option++) {
        array_push(&known->long_ones, *option);
        if (option->val < FIRST_LONG_OPTION)
            text_format(&known->letters, "%c%s", option->val,
                        option->has_arg == required_argument ? ":" : "");
    }
    array_push(&known->long_ones, ((struct option){"help", no_argument, NULL, 'h'}));
    array_push(&known->long_ones, (struct option){0});
}

static void complain_about_long_option(const struct known_options *known, const char *command,
                                       const char *written)
{
    struct arena arena = {0};
    struct spelling spelling = {arena_format(&arena, "%.*s", (int)strcspn(written + 2, "="), written + 2)};
    for (const struct option *option = known->long_ones.items; option->name; option++)
        spelling_offer(&spelling, option->name);
    if (spelling.closest && spelling.distance == 0)
        complain("--%s takes no value: see `cuadvise %s --help`", spelling.typed, command);
    else if (spelling.closest)
        complain("unknown option %s: did you mean --%s?", written, spelling.closest);
    else
        complain("unknown option %s: see `cuadvise %s --help`", written, command);
    arena_free(&arena);
}

// `problem` is what getopt_long has just returned.
static void complain_about_option(const struct known_options *known, int problem, char **arguments)
{
    const char *written = arguments[optind - 1];
    bool is_long = starts_with(written, "--") && (optopt == 0 || problem == ':' || strchr(written, '='));
    char letter[] = {'-', (char)optopt, '\0'};
    if (problem == ':')
        complain("%s needs a value: see `cuadvise %s --help`", is_long ? written : letter, arguments[0]);
    else if (is_long)
        complain_about_long_option(known, arguments[0], written);
    else
        complain("unknown option %s: see `cuadvise %s --help`", letter, arguments[0]);
}

static int take_all(const struct command_syntax *syntax, const struct known_options *known, void *job,
                    int count, char **arguments)
{
    for (;;) {
        int option = getopt_long(count, arguments, known->letters.items, known->long_ones.items, NULL);
        if (option == -1)
            return GO_ON;
        if (option == 'h') {
            fputs(syntax->help, stdout);
            return EXIT_DONE;
        }
        if (option == ':' || option == '?') {
            complain_about_option(known, option, arguments);
            return EXIT_BAD_INPUT;
        }
        if (!syntax->take(job, option))
            return EXIT_BAD_INPUT;
        if (option == syntax->last_option)
            return GO_ON;
    }
}

int options_read(const struct command_syntax *syntax, void *job, int count, char **arguments)
{
    struct known_options known = {0};
    list_options(&known, syntax);
    int status = take_all(syntax, &known, job, count, arguments);
    array_free(&known.long_ones);
    text_free(&known.letters);
    return status;
}
