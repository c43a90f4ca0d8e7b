// Which of the host's calls a kernel can make instead, for the same number.
#pragma once

#include "advisor/tree/syntax.h"

// Sets `may_round` if the callee works with fractions, and otherwise leaves it.
bool device_can_make_call(struct arena *arena, const struct node *call, bool *may_round);
