// Puts the events of all processes into stretches, so that each need comes after its arrivals.
#pragma once

#include "analyzer/replay/job_order.h"

// Ties can form a circle, as when a thread receives the answer to what another thread sends later. Then the
// call that ended first loses its needs, and is loose. `offsets_ns` is of rank_clocks.h.
void job_schedule(struct job_order *order, const struct recording *recording, const struct meetings *meetings,
                  const struct placed_process *processes, const int64_t *offsets_ns);
