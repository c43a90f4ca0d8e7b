// Whether a statement may end other than at its end. Output streams, growing containers, min and max are
// taken not to throw.
#pragma once

#include "advisor/flow/flow.h"

// By a jump, an exception or an exit, though no call of CUDA fails but a query or a setting.
bool may_leave_early(const struct flow *flow, const struct node *statement);

// Also after a failed call, if the program may then go on.
bool may_leave_and_go_on(const struct flow *flow, const struct node *statement);

// Whether code with these effects may be left by a long jump, which runs no destructor or cleanup function.
// A signal's handler may make one at any time.
bool may_leave_by_long_jump(const struct flow *flow, const struct effects *effects);

// Whether a path from inside it to a failing exit may read the cells, in a handler or a destructor too.
bool failing_exit_may_read(const struct flow *flow, const struct node *statement, const id_set *cells);
