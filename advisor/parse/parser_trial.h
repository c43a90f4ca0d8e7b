// Tries the parser on a small CUDA source, to learn whether this machine has the library and the headers that
// edits need.
#pragma once

#include "advisor/parse/parser_flags.h"

struct parser_facts {
    int version; // libclang's major one
    const char *library;
    const char *resource_folder;
};

// False, with the package to install, if there is no libclang with its own headers.
bool parser_trial_load(struct parser_facts *facts, struct error *error);

// After a load. Returns the first error that would keep any function from being edited, or NULL.
const char *parser_trial_parse(struct arena *arena, const struct parse_settings *settings);
