// Gives the GPU work that was not timed, in the pauses of a steady loop, rows with estimated times.
//
// Such a row repeats the latest timed calls of its shape: their median duration, as long after the call or
// after the stream's earlier work as theirs. Then the estimates are fitted to what was measured: they end
// before the wait for them does, and before the stream's next timed work starts. If that came much later,
// they grow.
#pragma once

#include "store/recording.h"

// What the spool says of an event: see struct spool_event.
struct event_shape {
    uint16_t shape;
    bool met_pause;
};

// For the last process, whose events and works begin at these, the works sorted by event. `shapes` has an
// item for each of its events. An event whose work is estimated gets EVENT_UNTIMED.
void estimates_add(struct recording *recording, size_t first_event, size_t first_work,
                   const struct event_shape *shapes);
