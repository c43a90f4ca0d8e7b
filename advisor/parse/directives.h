// The preprocessor's lines in the user's files of one unit, on both sides of every `#if`.
#pragma once

#include "advisor/parse/units.h"

struct directive {
    struct source *source;
    uint32_t start; // of the `#`
    uint32_t end;
    const char *name;   // "ifdef"
    string_array words; // the tokens after that
    bool is_skipped;    // the parse left out the text that follows it
};

typedef ARRAY(struct directive) directive_array;

// File by file, in order. Also fills the unit's `included`.
directive_array directives_read(struct parse *parse);
void directives_free(directive_array *directives);
