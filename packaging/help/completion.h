// Fills in a shell's completion script. Each reads the same rows, as COMMAND|WORD|VALUE|DESCRIPTION:
//
//   COMMAND   empty for what may follow `cuadvise` itself
//   WORD      a command, an option, or "operand"
//   VALUE     empty for a flag, "=WORD WORD..." for choices, or what completion.c calls the kind of value
#pragma once

#include "support/error.h"
#include "support/text.h"

// Puts the rows in the place of @TABLE@, which stands in single quotes.
bool completion_fill_in(struct text *script, const char *template, struct error *error);
