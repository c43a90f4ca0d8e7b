// Marks where the build may have had code that the parse does not show, and what that code could reach.
#pragma once

#include "advisor/parse/annotate.h"
#include "advisor/parse/conditionals.h"

// The words in all definitions of the user's macros, types and templates. A zeroed one is empty.
struct macro_texts {
    struct map numbers;
    ARRAY(struct text) texts;
};

void macro_texts_add(struct macro_texts *macros, const directive_array *directives);
void macro_texts_add_definition(struct macro_texts *macros, const struct expansion *definition);
void macro_texts_free(struct macro_texts *macros);

// Adds a node for each directive in the function, and marks OpenMP's statements, and what is in doubt.
void hidden_code_mark(struct program *program, struct function *function,
                      const struct conditionals *conditionals, const expansion_array *expansions,
                      const struct recording *recording);

// Once all units are parsed: hides the functions that cannot be read, and looks up the names in hidden text.
void hidden_code_resolve(struct program *program, const struct macro_texts *macros);
