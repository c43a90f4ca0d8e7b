// How the processes of one recording follow each other. Nothing records who starts whom or waits for whom, so
// this goes by what each process does and when, and never by its name.
//
// An onlooker, such as a launcher that asks which GPUs there are, is no part of the run. A process that makes
// no call during the whole life of others is taken to wait for them. They are placed after its end, and their
// time is taken out of its own, so that a saving in either shortens the run. A rank of an MPI job is no
// onlooker, and waits for no other rank in this way: job_order.h says where it does.
#pragma once

#include "analyzer/replay/meetings.h"

struct period {
    int64_t start_ns;
    int64_t end_ns;
};

struct placed_process {
    uint32_t first_event;
    uint32_t end_event;
    struct period life; // as recorded, from its first event to its last
    bool is_onlooker;
    size_t gpu_calls;                 // that allocate, free or put something into a stream
    ARRAY(struct period) waiting_for; // other processes; in order, and apart
    uint32_t after;                   // the last event of the process that it follows, or NO_EVENT
    int64_t gap_ns;                   // from then until its first event
};

// One for each of the recording's processes.
struct placed_process *process_order_find(const struct recording *recording, const struct meetings *meetings);
void process_order_free(struct placed_process *processes, size_t count);

// How much of this period the process spent waiting for others.
int64_t process_waiting_ns(const struct placed_process *process, struct period period);
