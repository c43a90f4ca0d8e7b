#include "packaging/help/manual_page.h"

#include <ctype.h>

#include "cli/catalog/catalog.h"
#include "cli/common/help.h"
#include "packaging/help/markdown_table.h"
#include "packaging/help/roff.h"

// A hyphen at a line's end would look like part of a name. The macros turn .nh off again unless HY is 0.
#define WITHOUT_HYPHENATION ".nr HY 0\n.nh\n"
#define RAGGED_RIGHT ".ds AD l\n.ad l\n"

static void add_line(struct text *page, const char *before, void (*set)(struct text *, const char *),
                     const char *text)
{
    text_append(page, before);
    set(page, text);
    text_append(page, "\n");
}

static void add_entry(struct text *page, const char *syntax, const char *text)
{
    add_line(page, ".TP\n", roff_syntax, syntax);
    add_line(page, "", roff_prose, text);
}

static void add_title(struct text *page, struct arena *arena, const char *name)
{
    char *title = arena_string(arena, name);
    for (char *letter = title; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    text_append(page, ".\\\" Made from the tables of options, and so not to be edited.\n.TH ");
    roff_plain(page, title);
    text_append(page, " 1 \"\" \"cuadvise " CUADVISE_VERSION
                      "\" \"User Commands\"\n" WITHOUT_HYPHENATION RAGGED_RIGHT);
}

static void add_head(struct text *page, struct arena *arena, const struct command *command)
{
    const char *name = command->name ? arena_format(arena, "cuadvise-%s", command->name) : "cuadvise";
    const char *typed = command->name ? arena_format(arena, "cuadvise %s", command->name) : "cuadvise";
    add_title(page, arena, name);
    add_line(page, ".SH NAME\n", roff_prose, arena_format(arena, "%s - %s", name, command->summary));
    for (const char *const *usage = command->usages; *usage; usage++)
        add_line(page, usage == command->usages ? ".SH SYNOPSIS\n" : ".br\n", roff_syntax,
                 arena_format(arena, "%s %s", typed, *usage));
    add_line(page, ".SH DESCRIPTION\n", roff_prose, command->description);
    if (command->notes)
        add_line(page, ".PP\n", roff_prose, command->notes);
}

static void add_options(struct text *page, struct arena *arena, const struct command *command)
{
    text_append(page, ".SH OPTIONS\n");
    for (const struct option_row *row = command->options; row->name; row++) {
        add_entry(page, help_option_syntax(arena, row), help_option_text(arena, row));
        for (const struct value_form *form = row->forms; form && form->syntax; form++) {
            text_append(page, ".RS\n");
            add_entry(page, form->syntax, form->help);
            text_append(page, ".RE\n");
        }
    }
    add_entry(page, help_option_syntax(arena, &help_option), help_option.help);
}

static void add_examples(struct text *page, const struct command *command)
{
    text_append(page, ".SH EXAMPLES\n.EX\n");
    for (const char *const *example = command->examples; *example; example++)
        add_line(page, "", roff_plain, *example);
    text_append(page, ".EE\n");
}

void manual_page_of_command(struct text *page, const struct command *command)
{
    struct arena arena = {0};
    add_head(page, &arena, command);
    add_options(page, &arena, command);
    add_examples(page, command);
    text_append(page, ".SH SEE ALSO\n.BR cuadvise (1),\nfor exit statuses and the environment.\n");
    arena_free(&arena);
}

static void add_commands(struct text *page)
{
    text_append(page, ".SH COMMANDS\n");
    for (const struct command *const *command = catalog_commands; *command; command++) {
        text_append(page, ".TP\n.BR cuadvise\\-");
        roff_plain(page, (*command)->name);
        add_line(page, " (1)\n", roff_prose, (*command)->summary);
    }
}

static bool add_table(struct text *page, const char *title, const char *reference, const char *heading,
                      struct error *error)
{
    struct arena arena = {0};
    table_row_list rows = markdown_table_read(&arena, reference, heading);
    bool is_found = rows.count > 0;
    text_format(page, ".SH %s\n", title);
    array_each (row, &rows) {
        add_line(page, ".TP\n", roff_prose, row->term);
        add_line(page, "", roff_prose, row->text);
    }
    array_free(&rows);
    arena_free(&arena);
    return is_found ||
           fail(error, "the reference needs a table whose first column is headed '%s', for the section %s",
                heading, title);
}

bool manual_page_of_front(struct text *page, const char *reference, struct error *error)
{
    struct arena arena = {0};
    add_head(page, &arena, &catalog_front);
    add_commands(page);
    add_options(page, &arena, &catalog_front);
    arena_free(&arena);
    if (!add_table(page, "EXIT STATUS", reference, "Exit status", error) ||
        !add_table(page, "ENVIRONMENT", reference, "Variable", error))
        return false;
    add_examples(page, &catalog_front);
    text_append(page, ".SH SEE ALSO\nThe full manual is in\n.IR share/doc/cuadvise ,\n"
                      "under the prefix that holds the command.\n");
    return true;
}
