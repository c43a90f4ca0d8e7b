// Parses the user's translation units with libclang, into one program.
#pragma once

#include "advisor/parse/parser_flags.h"
#include "advisor/parse/units.h"
#include "advisor/tree/syntax.h"

// Takes every unit of the recording. Fails only without libclang. A function in which something did not parse
// has a `parse_error`, since clang silently drops the statements around an error. The units' strings live in
// the program's arena, and the caller frees each with unit_free.
bool parse_program(struct program *program, unit_array *units, struct sources *sources,
                   const struct recording *recording, const struct parse_settings *settings,
                   struct error *error);
