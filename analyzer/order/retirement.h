// Keeps the cost of a call from growing with the streams and threads that have come and gone, as they do in a
// program that makes one for each iteration.
//
// Once a stream has been over for a while and its work has been waited for, it is merged into an heir. A
// thread that is still there has an heir for those of its own streams that it covered with a wait that stays:
// it can need nothing more of them, so its verdicts are the same as without this. All other streams of a
// context share one heir. Their waits, and those of threads that are over, become old waits (old_waits.h),
// which a need keeps at least as it would have before.
#pragma once

#include "analyzer/order/conflicts.h"

struct retirement;

// It fills in `heirs`, which the other three must have been made with.
struct retirement *retirement_create(const struct recording *recording, struct stream_order *order,
                                     struct wait_ledger *ledger, struct conflicts *conflicts, uint32_t *heirs,
                                     struct effort *effort);
void retirement_free(struct retirement *retirement);

// Call after every event.
void retirement_follow(struct retirement *retirement, uint32_t index);

// The streams to which this call could give work. Valid until the next call.
const id_array *retirement_live_streams(struct retirement *retirement, uint32_t index);

// Whether a stream has to stay in use, even if the program destroys it: see lifespans.h.
bool retirement_spares(const struct retirement *retirement, uint32_t stream);
