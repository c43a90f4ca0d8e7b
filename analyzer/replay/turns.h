// Ranks that share a GPU take turns on it, and each change of turn takes a tenth of a millisecond or more.
// A recording shows that as work that starts late, though nothing of its own process is in the way. A rank
// keeps the GPU for as long as it has work queued, so a fix that joins two bursts of work saves a turn.
#pragma once

#include "store/recording.h"

// For one event's work.
struct turn_wait {
    int64_t if_idle_ns; // if it finds its context idle: what the first work of its recorded burst waited
    int64_t pause_ns;   // behind earlier work, where the rank lost the GPU inside the burst
};

// It follows the recorded times, in the order of each process's events.
struct turns {
    const struct recording *recording;
    struct context_turns *contexts; // NULL unless the recording has a rank of a job
};

void turns_init(struct turns *turns, const struct recording *recording);
void turns_free(struct turns *turns);

// Both are for stream operations. Ask for an event's wait before passing it.
struct turn_wait turns_wait(const struct turns *turns, const struct event *event);
void turns_pass(struct turns *turns, const struct event *event);
