// Finds the stretches of a run in which the host was slower than it can be, as when a core's other hardware
// thread is busy. Calls then take half as long again or more, for a tenth of a second or for most of a run,
// and the next run has other such stretches.
//
// The witness is the collector's own time, which is the same work in each round of a loop. Where it rose, the
// calls and the host's work are sped up by as much as they rose with it. Nothing is slowed down.
#pragma once

#include "store/recording.h"

enum {
    PACE_BITS = 10,
    UNCHANGED_PACE = 1 << PACE_BITS,
};

// How much of a stretch's times stays, out of UNCHANGED_PACE.
struct stretch_pace {
    uint16_t calls;
    uint16_t host_work;
};

// A zeroed one changes nothing.
struct pace {
    struct stretch_pace *stretches;
    struct stretch_pace *at_quickest; // to be as quick as the run ever was, with or without a witness
    unsigned stretch_bits;            // a stretch has 2 to this power of events
};

// One event's times as they were recorded.
struct pace_sample {
    uint64_t place; // equal for the events of one process that do the same
    int64_t collector_ns;
    int64_t own_ns;
    int64_t gap_ns;
};

typedef struct pace_sample pace_reader(const void *source, uint32_t index);

// It reads a bounded number of events, however long the run is.
struct pace pace_measure(const struct recording *recording, pace_reader *read, const void *source);
void pace_free(struct pace *pace);

static inline struct stretch_pace pace_at(const struct pace *pace, uint32_t index)
{
    return pace->stretches ? pace->stretches[index >> pace->stretch_bits]
                           : (struct stretch_pace){UNCHANGED_PACE, UNCHANGED_PACE};
}

// The pace of a stretch says nothing about a long pause in it.
static inline int64_t paced_ns(int64_t time_ns, uint16_t pace)
{
    const int64_t longest_paced_ns = 10000000;
    return time_ns < longest_paced_ns ? time_ns * pace >> PACE_BITS : time_ns;
}
