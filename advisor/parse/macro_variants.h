// Compares the definitions that a macro has on the sides of an `#if`, when it is not known which was built.
#pragma once

#include "advisor/parse/conditionals.h"

// For the directives from an `#if` to its `#endif`. `doubts` holds an enum macro_doubt for each name's hash.
void macro_variants_judge(const directive_array *all, const struct directive *first,
                          const struct directive *last, struct map *doubts);

// Passes each doubt on to the macros that use the name.
void macro_variants_spread(const directive_array *directives, struct map *doubts);
