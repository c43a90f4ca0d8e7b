// Makes the instances of a flow and solves its pointers. The two go together, since a call through a pointer
// finds its targets that way.
#pragma once

#include "advisor/flow/flow.h"

void instances_make(struct flow *flow, const struct recording *recording);
