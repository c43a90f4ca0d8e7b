// Decides which waits are needed.
//
// Every wait starts out as needless. When an event turns out to rely on GPU work being done, the ledger keeps
// the one wait that it takes: a wait that is kept anyway if there is one, or else the thread's latest that
// covers the work. What is left over can all be removed together.
#pragma once

#include "analyzer/model/verdict_table.h"
#include "analyzer/order/stream_order.h"

enum wait_strength {
    WAIT_INCIDENTAL, // CUDA does not promise it. It justifies nothing, but the program may rely on it.
    WAIT_DOCUMENTED,
    WAIT_PERMANENT, // documented, and no edit removes it: a needed blocking copy, a successful query
};

// Why an event relies on earlier work.
struct need {
    uint32_t witness;
    uint32_t allocation;
    enum reason reason;
    bool is_met_whole; // set by the ledger: the wait covers the last of that work too
};

// Operations in one stream, by their indexes. Some of those between the two may be meant too.
struct work_span {
    uint32_t stream;
    uint32_t first;
    uint32_t last;
    uint32_t issuer; // the thread that gave all of them, counted from 1, or 0
};

struct wait_ledger;

// It writes the verdicts on waits. Once the effort is spent, it may leave needs unmet.
struct wait_ledger *wait_ledger_create(const struct recording *recording, const uint32_t *heirs,
                                       struct verdicts *verdicts, struct effort *effort);
void wait_ledger_free(struct wait_ledger *ledger);

void wait_ledger_add(struct wait_ledger *ledger, uint32_t wait, const frontier *covered,
                     enum wait_strength strength);
void wait_ledger_keep(struct wait_ledger *ledger, uint32_t wait, struct need need);

// The witness relies on as much of this work as waits have covered so far. `ordered` is what its own stream
// guarantees, or NULL. Returns whether all of the work was covered or ordered.
bool wait_ledger_require(struct wait_ledger *ledger, struct work_span work, const frontier *ordered,
                         struct need need);

// The witness relies on all the work that waits have covered so far.
void wait_ledger_require_all(struct wait_ledger *ledger, const frontier *ordered, struct need need);

// Something out of sight may rely on this work at any time, so every wait stays that takes its thread further
// into it.
void wait_ledger_require_blindly(struct wait_ledger *ledger, struct work_span work, struct need need);

// The rest of these serve retirement.h. An owner is a thread, counted from 1, or one of these.
#define NOT_SETTLED 0
#define SEVERAL_THREADS UINT32_MAX

// For a thread that ended long ago.
void wait_ledger_retire_thread(struct wait_ledger *ledger, uint32_t thread);

// The owner into whose heir a stream with this end can go. With `is_pressed`, a wait that nothing has needed
// so far may become unknown for that, with the event as its witness.
uint32_t wait_ledger_settle(struct wait_ledger *ledger, struct stream_point end, uint32_t index,
                            bool is_pressed);

// The heir may be the stream itself.
void wait_ledger_merge(struct wait_ledger *ledger, struct stream_point end, uint32_t heir, uint32_t owner);

// After merges and retirements.
void wait_ledger_tidy(struct wait_ledger *ledger);

// Nothing in one process relies on a wait in another in a way that the ledger could follow.
void wait_ledger_start_process(struct wait_ledger *ledger);
