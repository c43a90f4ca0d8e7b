#include "cli/common/command_line.h"

#include <stdio.h>
#include <string.h>

#include "cli/common/cli.h"
#include "cli/common/help.h"
#include "support/spelling.h"
#include "support/text.h"

enum {
    FIRST_ROW = 256 // getopt_long returns a letter, or this plus the index of a row
};

// In the form that getopt_long takes.
struct known_options {
    ARRAY(struct option) long_ones;
    struct text letters;
};

// What follows a program's name is the program's, so the arguments must keep their order.
static bool takes_invocation(const struct command *command)
{
    for (const struct option_row *row = command->options; row->name; row++) {
        if (row->kind == VALUE_INVOCATION)
            return true;
    }
    return command->operands == VALUE_INVOCATION;
}

static void list_options(struct known_options *known, const struct command *command)
{
    text_format(&known->letters, "%s:h", takes_invocation(command) ? "+" : "");
    for (const struct option_row *row = command->options; row->name; row++) {
        bool has_value = row->argument && row->kind != VALUE_INVOCATION;
        array_push(&known->long_ones, ((struct option){row->name, has_value ? required_argument : no_argument,
                                                       NULL, FIRST_ROW + (int)(row - command->options)}));
        if (row->letter)
            text_format(&known->letters, "%c%s", row->letter, has_value ? ":" : "");
    }
    array_push(&known->long_ones, ((struct option){help_option.name, no_argument, NULL, 'h'}));
    array_push(&known->long_ones, (struct option){0});
}

static const struct option_row *find_row(const struct command *command, int option)
{
    if (option >= FIRST_ROW)
        return &command->options[option - FIRST_ROW];
    const struct option_row *row = command->options;
    while (row->letter != option)
        row++;
    return row;
}

static void complain_about_long_option(const struct known_options *known, const char *command,
                                       const char *written)
{
    struct arena arena = {0};
    struct spelling spelling = {arena_substring(&arena, written + 2, strcspn(written + 2, "="))};
    string_array meant = {0};
    for (const struct option *option = known->long_ones.items; option->name; option++) {
        spelling_offer(&spelling, option->name);
        if (starts_with(option->name, spelling.typed))
            array_push(&meant, arena_format(&arena, "--%s", option->name));
    }
    if (optopt != 0)
        complain("--%s takes no value: see `cuadvise %s --help`",
                 optopt >= FIRST_ROW ? known->long_ones.items[optopt - FIRST_ROW].name : help_option.name,
                 command);
    else if (meant.count > 1)
        complain("--%s is short for several options: write %s", spelling.typed,
                 help_alternatives(&arena, &meant));
    else if (spelling.closest)
        complain("unknown option %s: did you mean --%s?", written, spelling.closest);
    else
        complain("unknown option %s: see `cuadvise %s --help`", written, command);
    array_free(&meant);
    arena_free(&arena);
}

// `problem` is what getopt_long has just returned.
static void complain_about_option(const struct known_options *known, int problem, char **arguments)
{
    const char *written = arguments[optind - 1];
    bool is_long = optopt == 0 || optopt == 'h' || optopt >= FIRST_ROW;
    char letter[] = {'-', (char)optopt, '\0'};
    if (problem == ':')
        complain("%s needs a value: see `cuadvise %s --help`", is_long ? written : letter, arguments[0]);
    else if (is_long)
        complain_about_long_option(known, arguments[0], written);
    else
        complain("unknown option %s: see `cuadvise %s --help`", letter, arguments[0]);
}

static bool find_choice(const struct option_row *row, struct given_option *given)
{
    for (given->choice = 0; row->choice(given->choice); given->choice++) {
        if (same_string(row->choice(given->choice), given->value))
            return true;
    }
    struct arena arena = {0};
    complain("unknown %s '%s': use %s", row->name, given->value, help_choices(&arena, row));
    arena_free(&arena);
    return false;
}

// An empty value comes from a variable that is not set. As a command it would pass for one that works, and as
// a pattern it would match everything.
static bool check_value(const struct option_row *row, struct given_option *given)
{
    if (given->value[0] == '\0') {
        complain("--%s needs a value, and was given an empty one", row->name);
        return false;
    }
    if (row->why_only_a_file && same_string(given->value, "-")) {
        complain("--%s cannot take - for standard output: %s", row->name, row->why_only_a_file);
        return false;
    }
    return row->kind != VALUE_CHOICE || find_choice(row, given);
}

static bool take(const struct option_row *row, void *job)
{
    struct given_option given = {row->name, optarg};
    if (given.value && !check_value(row, &given))
        return false;
    return row->take((char *)job + row->field_offset, &given);
}

static int take_all(const struct command *command, const struct known_options *known, void *job, int count,
                    char **arguments)
{
    for (;;) {
        optarg = NULL;
        int option = getopt_long(count, arguments, known->letters.items, known->long_ones.items, NULL);
        if (option == -1)
            return GO_ON;
        if (option == 'h') {
            help_print(stdout, command);
            return EXIT_DONE;
        }
        if (option == ':' || option == '?') {
            complain_about_option(known, option, arguments);
            return EXIT_BAD_INPUT;
        }
        const struct option_row *row = find_row(command, option);
        if (!take(row, job))
            return EXIT_BAD_INPUT;
        if (row->kind == VALUE_INVOCATION)
            return GO_ON;
    }
}

int command_line_read(const struct command *command, void *job, int count, char **arguments)
{
    struct known_options known = {0};
    list_options(&known, command);
    int status = take_all(command, &known, job, count, arguments);
    array_free(&known.long_ones);
    text_free(&known.letters);
    return status;
}
