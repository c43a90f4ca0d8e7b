// What a path knows of one variable, of one call's result, or of the result of the function that it is in.
#pragma once

#include "advisor/tree/syntax.h"

struct known_value {
    const void *subject;             // a symbol, a node or a function; NULL if nothing is known
    const struct function *function; // that the subject belongs to
    int64_t value;
    bool is_exact; // or else it is just not 0
};

// The expression's value, if that follows from what is known. Otherwise, and for a constant, it has no
// subject.
struct known_value known_value_of(const struct node *expression, struct known_value known);

static inline bool known_value_is_true(struct known_value known)
{
    return !known.is_exact || known.value != 0;
}
