// Finds the functions that a program other than the recorded one may call: a source that several programs
// link has to keep what it promises them.
#pragma once

#include "advisor/tree/syntax.h"

// Sets `outside_caller` for the external functions of a shared library, and for those that a source in or
// beneath the program's folders names, though it is no part of the program.
void find_outside_callers(struct program *program, const struct recording *recording);
