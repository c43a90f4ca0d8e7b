#include "packaging/help/completion.h"

#include <string.h>

#include "cli/catalog/catalog.h"
#include "cli/common/help.h"

#define PLACE_OF_TABLE "@TABLE@"

static const char *name_of(enum value_kind kind)
{
    switch (kind) {
    case VALUE_FILE:
    case VALUE_OUTPUT_FILE:
        return "files";
    case VALUE_FOLDER:
        return "folders";
    case VALUE_PROGRAM:
        return "programs";
    case VALUE_INVOCATION:
        return "invocation";
    case VALUE_FINDING_KIND:
        return "kinds";
    case VALUE_CHOICE:
    case VALUE_CHOICES:
    case VALUE_OTHER:
        break;
    }
    return "other";
}

static const char *value_of(struct arena *arena, const struct option_row *row)
{
    if (!row->choice)
        return row->argument ? name_of(row->kind) : "";
    const char *words = "=";
    for (size_t i = 0; row->choice(i); i++)
        words = arena_format(arena, "%s%s%s", words, i > 0 ? " " : "", row->choice(i));
    return words;
}

// A backslash within single quotes means something else in fish than in the others.
static void add_row(struct text *script, const char *command, const char *word, const char *value,
                    const char *description)
{
    text_format(script, "%s|%s|%s|", command, word, value);
    for (const char *next = description; *next; next++) {
        if (*next == '\'')
            text_append(script, "'\"'\"'");
        else if (!strchr("`\\|", *next))
            text_append_bytes(script, next, 1);
    }
    text_append(script, "\n");
}

static void add_option(struct text *script, const char *command, const struct option_row *row)
{
    struct arena arena = {0};
    const char *value = value_of(&arena, row);
    if (row->letter)
        add_row(script, command, arena_format(&arena, "-%c", row->letter), value, row->help);
    add_row(script, command, arena_format(&arena, "--%s", row->name), value, row->help);
    arena_free(&arena);
}

static void add_options(struct text *script, const char *command, const struct option_row *rows)
{
    for (const struct option_row *row = rows; row->name; row++)
        add_option(script, command, row);
    add_option(script, command, &help_option);
}

static void add_table(struct text *script)
{
    add_options(script, "", catalog_front.options);
    for (const struct command *const *command = catalog_commands; *command; command++) {
        add_row(script, "", (*command)->name, "", (*command)->summary);
        add_row(script, (*command)->name, "operand", name_of((*command)->operands), "");
        add_options(script, (*command)->name, (*command)->options);
    }
    script->count--; // a last line feed would start an empty row
}

bool completion_fill_in(struct text *script, const char *template, struct error *error)
{
    const char *place = strstr(template, PLACE_OF_TABLE);
    if (!place)
        return fail(error, "a completion script lacks " PLACE_OF_TABLE);
    text_append_bytes(script, template, (size_t)(place - template));
    add_table(script);
    text_append(script, place + strlen(PLACE_OF_TABLE));
    return true;
}
