// A vector with pinned memory has iterators of another type, which the user's overloads and templates could
// tell.
#pragma once

#include "advisor/tree/syntax.h"

// What takes an expression's value, beyond its conversions.
struct node *user_of(const struct node *expression);

// Whether a range-for goes through it.
bool is_range_of_loop(const struct node *expression);

// Whether the iterator that an expression gives, and each that is made from it, goes only to the library.
bool iterator_stays_in_library(const struct program *program, const struct node *expression);
