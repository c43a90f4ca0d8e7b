// Which MPI calls and NCCL kernels wait for which, how long each did, and an order of the events in which
// every call comes after the arrivals that it needs. No change to the run alters that order.
#pragma once

#include "analyzer/replay/meetings.h"
#include "analyzer/replay/process_order.h"

// What a tie means for the replay.
struct link {
    int64_t waited_ns; // as recorded
    uint32_t meeting;
    bool arrives;
    bool needs;
    bool is_loose; // its call may have waited for something that is not known
};

// Events of one process in a row. If the process goes on, its next event has begun, and may be waiting.
struct job_stretch {
    uint32_t first;
    uint32_t end;
    uint32_t first_tie;
};

// It has no stretches unless MPI ties processes of the recording together.
struct job_order {
    struct link *links; // for each tie
    size_t meeting_count;
    ARRAY(struct job_stretch) stretches;
    // Calls that may have waited for something unknown, in a job of which all ranks are there.
    size_t loose_count;
    int64_t most_loose_ns; // in one rank
    uint32_t longest_loose_tie;
};

void job_order_find(struct job_order *order, const struct recording *recording,
                    const struct meetings *meetings, const struct placed_process *processes);
void job_order_free(struct job_order *order);

// How long this event waited for other ranks. `tie` starts at 0, and is for events in rising order.
int64_t job_order_waited_ns(const struct job_order *order, const struct recording *recording, uint32_t *tie,
                            uint32_t event);
