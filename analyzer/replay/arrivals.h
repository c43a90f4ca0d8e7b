// Who has come to each meeting of a job in one replay, and when.
#pragma once

#include "analyzer/replay/job_order.h"

// The last at a meeting so far.
struct arrival {
    int64_t time_ns;
    uint32_t event; // counted from 1
};

// A zeroed one has no ties.
struct arrivals {
    const struct recording *recording;
    const struct job_order *job;
    struct arrival *last; // for each meeting
    uint32_t next_tie;    // of the event that is being replayed, or of a later one
};

void arrivals_init(struct arrivals *arrivals, const struct recording *recording, const struct job_order *job);
void arrivals_free(struct arrivals *arrivals);

static inline bool arrivals_expect(const struct arrivals *arrivals, uint32_t event)
{
    return arrivals->last && arrivals->next_tie < arrivals->recording->ties.count &&
           arrivals->recording->ties.items[arrivals->next_tie].event == event;
}

// These are about the event that is expected.
void arrivals_add(struct arrivals *arrivals, int64_t time_ns);
struct arrival arrivals_awaited(const struct arrivals *arrivals);
int64_t arrivals_recorded_wait_ns(const struct arrivals *arrivals);
void arrivals_pass(struct arrivals *arrivals);
