// Adds to a function's tree what only its text shows: macros, directives, error paths and loop bounds.
#pragma once

#include "advisor/tree/syntax.h"

// A macro's invocation or a declaration, as bytes of a source.
struct expansion {
    const struct source *source;
    uint32_t start;
    uint32_t end;
};

typedef ARRAY(struct expansion) expansion_array;

void annotate_function(struct program *program, struct function *function, const expansion_array *expansions);

// Sets `room_above`, given the declarations that lie in no other.
void annotate_room_above(struct function *function, const expansion_array *outer_declarations);
