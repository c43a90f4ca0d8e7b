// Parses the user's translation units with libclang, into one program.
#pragma once

#include "advisor/parse/parser_flags.h"
#include "advisor/tree/syntax.h"

typedef ARRAY(struct source *) source_array;

// Fails only without libclang. A function in which something did not parse has a `parse_error`, since clang
// silently drops the statements around an error. Functions with a line in the recording count as live.
bool parse_program(struct program *program, struct sources *sources, const source_array *units,
                   const struct recording *recording, const struct parse_settings *settings,
                   struct error *error);
