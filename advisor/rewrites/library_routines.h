// What the edits for loops know of the routines of cuBLAS and cuSPARSE.
#pragma once

#include "advisor/tree/syntax.h"

// Whether it gives the host no result, takes no array of pointers, and has a handle of cuBLAS.
bool routine_can_be_captured(const struct node *call);

// The positions of the scalars that it reads through a pointer, counted from 0 and ended by 0. NULL unless it
// gives the host no result, and its name has no overloads.
const int *routine_scalars(const struct node *call);

// Whether it is cuBLAS's dot, nrm2, asum, amax or amin; and one of the first three.
bool routine_gives_number(const struct node *call);
bool routine_gives_sum(const struct node *call);

// Whether a template can take its arguments by their own types: none is an object, or a 0 for a pointer.
bool routine_has_plain_arguments(const struct node *call);

// With or without "_v2".
const char *routine_as_written(struct arena *arena, const struct node *call);

// An argument before the conversions that the call adds.
const struct node *argument_as_written(const struct node *argument);
