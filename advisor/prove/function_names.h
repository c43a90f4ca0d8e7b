// Whether code depends on the name or the signature of the function that it stands in.
#pragma once

#include "advisor/tree/syntax.h"

// By __func__ or its like, also through macros, or in the message of an assertion.
bool may_name_function(struct arena *arena, const struct node *code);
