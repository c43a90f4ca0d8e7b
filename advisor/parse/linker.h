// Finishes a parsed program: which functions can run, who calls them, and whether any is missing.
#pragma once

#include "advisor/tree/syntax.h"

// `lambdas_escape` says that a library was given a lambda, and may call it.
void link_program(struct program *program, const struct recording *recording, bool lambdas_escape);
