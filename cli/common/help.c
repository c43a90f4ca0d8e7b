#include "cli/common/help.h"

#include <string.h>

#include "support/text.h"

enum {
    LINE_COLUMNS = 80,
    OPTION_TEXT_COLUMN = 26,
    FORM_TEXT_COLUMN = 30,
    LEAST_GAP = 2,
};

const struct option_row help_option = {"help", .help = "print the help", .letter = 'h'};

const char *help_alternatives(struct arena *arena, const string_array *words)
{
    const char *list = "";
    for (size_t i = 0; i < words->count; i++) {
        const char *separator = i + 1 < words->count ? ", " : " or ";
        list = arena_format(arena, "%s%s%s", list, i == 0 ? "" : separator, words->items[i]);
    }
    return list;
}

const char *help_choices(struct arena *arena, const struct option_row *row)
{
    string_array names = {0};
    while (row->choice(names.count)) {
        const char *name = row->choice(names.count);
        array_push(&names, name);
    }
    const char *list = help_alternatives(arena, &names);
    array_free(&names);
    return list;
}

const char *help_option_syntax(struct arena *arena, const struct option_row *row)
{
    const char *short_form = row->letter ? arena_format(arena, "-%c, ", row->letter) : "";
    return arena_format(arena, "%s--%s%s%s", short_form, row->name, row->argument ? " " : "",
                        row->argument ? row->argument : "");
}

const char *help_option_text(struct arena *arena, const struct option_row *row)
{
    const char *text = row->help;
    if (row->choice)
        text = arena_format(arena, "%s: %s", text, help_choices(arena, row));
    if (row->by_default)
        text = arena_format(arena, "%s (default: %s)", text, row->by_default);
    return row->details ? arena_format(arena, "%s; %s", text, row->details) : text;
}

// Code in backquotes counts as one word, so that it can be copied from one line.
static size_t word_length(const char *text)
{
    bool is_code = false;
    size_t length = 0;
    for (; text[length] != '\0' && (is_code || text[length] != ' '); length++)
        is_code ^= text[length] == '`';
    return length;
}

// The output stands at `margin`.
static void print_wrapped(FILE *out, const char *text, size_t margin)
{
    size_t column = margin;
    while (*text) {
        size_t length = word_length(text);
        if (column > margin && column + 1 + length >= LINE_COLUMNS) {
            fprintf(out, "\n%*s", (int)margin, "");
            column = margin;
        }
        column += (size_t)fprintf(out, "%s%.*s", column > margin ? " " : "", (int)length, text);
        text += length + strspn(text + length, " ");
    }
    fputc('\n', out);
}

void help_print_paragraph(FILE *out, const char *text)
{
    print_wrapped(out, text, 0);
}

void help_print_entry(FILE *out, const char *term, size_t column, const char *text)
{
    if (strlen(term) + LEAST_GAP <= column)
        fprintf(out, "%-*s", (int)column, term);
    else
        fprintf(out, "%s\n%*s", term, (int)column, "");
    print_wrapped(out, text, column);
}

static void print_option(FILE *out, const struct option_row *row)
{
    struct arena arena = {0};
    const char *term =
        arena_format(&arena, "%s%s", row->letter ? "  " : "      ", help_option_syntax(&arena, row));
    help_print_entry(out, term, OPTION_TEXT_COLUMN, help_option_text(&arena, row));
    for (const struct value_form *form = row->forms; form && form->syntax; form++)
        help_print_entry(out, arena_format(&arena, "          %s", form->syntax), FORM_TEXT_COLUMN,
                         form->help);
    arena_free(&arena);
}

void help_print(FILE *out, const struct command *command)
{
    for (const char *const *usage = command->usages; *usage; usage++)
        fprintf(out, "%-6s cuadvise %s %s\n", usage == command->usages ? "Usage:" : "", command->name,
                *usage);
    fputc('\n', out);
    help_print_paragraph(out, command->description);
    fputc('\n', out);
    for (const struct option_row *row = command->options; row->name; row++)
        print_option(out, row);
    if (command->notes) {
        fputc('\n', out);
        help_print_paragraph(out, command->notes);
    }
    fputs("\nExamples:\n", out);
    for (const char *const *example = command->examples; *example; example++)
        fprintf(out, "  %s\n", *example);
}
