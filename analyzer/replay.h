// Predicts how long the run would take with some calls changed, by simulating its threads and streams.
#pragma once

#include "analyzer/timing.h"

enum change_flag {
    CHANGE_DROP = 1 << 0,      // the call is gone
    CHANGE_KEEP_WAIT = 1 << 1, // with CHANGE_DROP: a plain wait takes its place
    CHANGE_NO_WAIT = 1 << 2,   // it no longer blocks
    CHANGE_DEFER = 1 << 3,     // its wait comes just before the event `target`
    CHANGE_NARROW = 1 << 4,    // it waits only for the stream `stream`
    CHANGE_OWN = 1 << 5,       // its own cost is `own_ns`
    CHANGE_WORK = 1 << 6,      // its GPU work takes `work_ns`
    CHANGE_AWAIT = 1 << 7,     // it waits only for the GPU work of the event `target`
    CHANGE_BLOCK = 1 << 8,     // it is a copy that now blocks
};

struct change {
    uint32_t event;
    uint32_t flags;
    uint32_t target;
    uint32_t stream;
    int64_t own_ns;
    int64_t work_ns;
};

typedef ARRAY(struct change) change_list;

// Returns when the run ends. Sorts the changes, which may be NULL; those to one event are combined.
int64_t replay(const struct recording *recording, const struct timing *timing, change_list *changes);

// When one event happened in a replay, and what held it up.
struct replay_step {
    int64_t free_ns;             // when its thread could begin the host work before it
    int64_t deferred_awaited_ns; // the end of the GPU work that held up a wait moved here, or 0
    int64_t start_ns;
    int64_t awaited_ns; // the end of the GPU work that the call waits for, or 0
    int64_t end_ns;
    int64_t work_cause_ns; // the end of the GPU work that its own followed, or else a moment in the call
    int64_t work_end_ns;
    bool work_followed_gpu;
};

// Also fills in a step for each event.
int64_t replay_with_steps(const struct recording *recording, const struct timing *timing,
                          change_list *changes, struct replay_step *steps);

// Of two changes to one event. Where both set a time, the shorter stands.
void change_combine(struct change *into, const struct change *other);

// How long the event's GPU work takes with this change.
int64_t change_work_ns(const struct recording *recording, const struct change *change);

void change_list_append(change_list *list, const change_list *more);
