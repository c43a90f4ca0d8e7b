// What --help prints, and the parts of it that the manual pages share. Strings live in the arena.
#pragma once

#include <stdio.h>

#include "cli/common/command.h"
#include "support/arena.h"

// Every command has it, without a row in its table.
extern const struct option_row help_option;

void help_print(FILE *out, const struct command *command);

// Running text, in lines that fit a terminal.
void help_print_paragraph(FILE *out, const char *text);

// A term, and its text from `column` on.
void help_print_entry(FILE *out, const char *term, size_t column, const char *text);

// "-i, --input FILE"
const char *help_option_syntax(struct arena *arena, const struct option_row *row);

// The row's phrase, with its choices, its default and its details.
const char *help_option_text(struct arena *arena, const struct option_row *row);

// "text, json or csv"
const char *help_choices(struct arena *arena, const struct option_row *row);
const char *help_alternatives(struct arena *arena, const string_array *words);
