// Where a guard could harm the program, evidence is given up, and the user is told once why.
#pragma once

#include <stdbool.h>

void guard_policy_init(void);

// Whether any memory may be guarded now. It notices libraries that were loaded since the last time.
bool guard_policy_allows_guards(void);

// The same for memory that CUDA did not allocate.
bool guard_policy_allows_pageable(void);

// Lifts all guards, and allows no more. `cause` completes "host memory was not watched, since".
void guard_policy_give_up(const char *cause);

// A kernel was given a pointer to ordinary host memory.
void guard_policy_note_direct_access(void);

// Guards may stand from before such a library was loaded. Its start opens files, and that is when this is
// called.
void guard_policy_look_for_hazards(void);
