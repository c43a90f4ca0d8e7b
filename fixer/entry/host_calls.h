// The functions of the C library's through which a program could notice a fix, or undo what one counts on.
#pragma once

#include "fixer/entry/stubs.h"

// Before the call is passed on. It may change the arguments.
void host_call_prepare(struct entry *entry);
