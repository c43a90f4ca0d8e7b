// Adds to a function's tree what only its text shows: macros, and where a new function can go. Also
// reads the conditions of its branches and loops.
#pragma once

#include "advisor/tree/syntax.h"

// A macro's invocation or a declaration, as bytes of a source.
struct expansion {
    const struct source *source;
    uint32_t start;
    uint32_t end;
    const char *name;
};

typedef ARRAY(struct expansion) expansion_array;

void annotate_macros(struct function *function, const expansion_array *expansions);
void annotate_branches(struct function *function);

// Sets `room_above`, given the declarations that lie in no other.
void annotate_room_above(struct function *function, const expansion_array *outer_declarations);
