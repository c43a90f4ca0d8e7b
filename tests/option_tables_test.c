// What every row of every command's table must have.
#include <string.h>

#include "cli/catalog/catalog.h"
#include "cli/common/help.h"
#include "support/text.h"
#include "testing.h"

static void check_each_row(bool (*is_good)(const struct command *command, const struct option_row *row))
{
    for (const struct command *const *command = catalog_commands; *command; command++) {
        for (const struct option_row *row = (*command)->options; row->name; row++) {
            if (!is_good(*command, row))
                fail_msg("see the row of `%s --%s`", (*command)->name, row->name);
        }
    }
}

static bool is_complete(const struct command *command, const struct option_row *row)
{
    (void)command;
    bool has_choices = row->kind == VALUE_CHOICE || row->kind == VALUE_CHOICES;
    bool stores_string = row->take == option_set_string || row->take == option_add_string;
    bool has_value = row->argument && row->kind != VALUE_INVOCATION;
    return row->help && row->take && has_choices == (row->choice != NULL) &&
           (has_value ? row->take != option_set_flag : !stores_string);
}

TEST(a_row_has_help_and_takes_what_it_is_given)
{
    check_each_row(is_complete);
}

static bool is_unique(const struct command *command, const struct option_row *row)
{
    for (const struct option_row *other = command->options; other < row; other++) {
        if (same_string(other->name, row->name) || (row->letter && other->letter == row->letter))
            return false;
    }
    return row->letter != help_option.letter;
}

TEST(names_and_letters_are_used_once)
{
    check_each_row(is_unique);
}

static bool settles_dash(const struct command *command, const struct option_row *row)
{
    (void)command;
    struct arena arena = {0};
    bool explains_dash = strstr(help_option_text(&arena, row), "`-`");
    arena_free(&arena);
    return row->kind != VALUE_OUTPUT_FILE || explains_dash || row->why_only_a_file;
}

TEST(an_output_file_refuses_a_dash_or_says_what_it_means)
{
    check_each_row(settles_dash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_has_help_and_takes_what_it_is_given),
        cmocka_unit_test(names_and_letters_are_used_once),
        cmocka_unit_test(an_output_file_refuses_a_dash_or_says_what_it_means),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
