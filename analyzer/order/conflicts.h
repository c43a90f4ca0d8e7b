// Finds the earlier GPU work that an access to memory relies on, and tells the ledger.
//
// A kernel reads and writes all of each allocation that it can reach: those that its arguments point into,
// and those that were published.
#pragma once

#include "analyzer/model/lifetimes.h"
#include "analyzer/order/wait_ledger.h"

struct conflicts;

struct conflicts *conflicts_create(const struct recording *recording, const struct lifetime *lifetimes,
                                   struct wait_ledger *ledger, const uint32_t *heirs, struct effort *effort);
void conflicts_free(struct conflicts *conflicts);
void conflicts_start_process(struct conflicts *conflicts);

// Call when streams were merged.
void conflicts_follow_heirs(struct conflicts *conflicts);

// Call for every event, before the functions below: allocations begin, end and are published.
void conflicts_follow_lifetimes(struct conflicts *conflicts, uint32_t index);

// An operation in a stream. `ordered` is what that stream guarantees to be done before it.
void conflicts_stream_operation(struct conflicts *conflicts, uint32_t index, const frontier *ordered);

void conflicts_host_access(struct conflicts *conflicts, uint32_t index);

// A free that is not ordered in a stream.
void conflicts_free_call(struct conflicts *conflicts, uint32_t index);

// Whether two operations so far may have used an allocation at the same time, one of them to write.
bool conflicts_found_race(const struct conflicts *conflicts, uint32_t allocation);
