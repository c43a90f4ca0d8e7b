// Predicts how long the run would take with some calls changed, by simulating its threads and streams.
#pragma once

#include "analyzer/replay/timing.h"

enum change_flag {
    CHANGE_DROP = 1 << 0,      // the call is gone
    CHANGE_KEEP_WAIT = 1 << 1, // with CHANGE_DROP: a plain wait takes its place
    CHANGE_NO_WAIT = 1 << 2,   // it no longer blocks
    CHANGE_DEFER = 1 << 3,     // its wait comes just before the event `target`
    CHANGE_NARROW = 1 << 4,    // it waits only for the stream `stream`
    CHANGE_OWN = 1 << 5,       // its own cost is `own_ns`
    CHANGE_WORK = 1 << 6,      // its GPU work takes `work_ns`
    CHANGE_AWAIT = 1 << 7,     // it waits only for the GPU work of the event `target`
    CHANGE_BLOCK = 1 << 8,     // it now blocks
    CHANGE_IN_GRAPH = 1 << 9,  // its work follows the earlier work in its stream without a pause
    CHANGE_OWN_STREAM =
        1 << 10,               // it leaves the legacy stream for one of its thread's, and waits only for that
    CHANGE_BORROWED = 1 << 11, // it repeats another finding's, and beside that one adds no host work
};

struct change {
    uint32_t event;
    uint32_t flags;
    uint32_t target;
    uint32_t stream;
    int64_t own_ns;
    int64_t work_ns;
    int64_t extra_ns; // host work that the fix adds in front of the call; if negative, the most that it takes
                      // away
};

typedef ARRAY(struct change) change_list;

// Returns when the run ends. The changes may be NULL, and in any order; those to one event are combined.
int64_t replay(const struct recording *recording, const struct timing *timing, const change_list *changes);

// Changes that stay in their lists, as a copy of many would be large.
typedef ARRAY(const struct change *) change_selection;

// The list may be NULL.
void change_selection_add(change_selection *selection, const change_list *list);

// Sorts the selection.
int64_t replay_selection(const struct recording *recording, const struct timing *timing,
                         change_selection *changes);

// When one event happened in a replay, and what held it up.
struct replay_step {
    int64_t free_ns;             // when its thread could begin the host work before it
    int64_t deferred_awaited_ns; // the end of the GPU work that held up a wait moved here, or 0
    int64_t start_ns;
    int64_t awaited_ns; // the end of the GPU work that the call waits for, another rank's arrival, or 0
    int64_t end_ns;
    int64_t work_cause_ns; // the end of the GPU work that its own followed, or else a moment in the call
    int64_t work_end_ns;
    int64_t turn_ns; // between those two, the most that it waited while other ranks had the GPU
    bool work_followed_gpu;
    // Where the call, or its kernel, waited for another rank.
    uint32_t awaited_rank; // the event of that rank's, counted from 1
    int64_t rank_wait_ns;
};

struct process_times {
    int64_t started_ns;       // when its first context stood
    int64_t communicating_ns; // after that: its leading thread's in MPI, and waiting for others in NCCL
    int64_t end_ns;           // of its work too
};

// Some events in a row, and room for their steps.
struct replay_window {
    uint32_t first;
    uint32_t end;
    struct replay_step *steps;
    struct process_times *processes; // NULL, or zeroed room for each
    // Results, for the part of the run that was replayed.
    int64_t end_ns;
    bool ends_on_gpu;
};

// Replays from the start of the run to the window's end, or all of it where ranks wait for each other.
void replay_into_window(const struct recording *recording, const struct timing *timing,
                        change_selection *changes, struct replay_window *window);

// Of two changes to one event. Where both set a time, the shorter stands.
void change_combine(struct change *into, const struct change *other);

// How long the event's GPU work takes with this change.
static inline int64_t change_work_ns(const struct recording *recording, const struct change *change)
{
    return change->flags & CHANGE_WORK ? change->work_ns
                                       : work_span_ns(recording, &recording->events.items[change->event]);
}

// Whether it only takes host work away, and leaves the call as it was. A recording does not show what the
// host did between two calls, so the amount is a guess.
static inline bool change_is_a_guess(const struct change *change)
{
    return (change->flags & ~(uint32_t)CHANGE_BORROWED) == 0 && change->extra_ns < 0;
}

// The host's work in front of the call with this change.
static inline int64_t change_gap_ns(const struct call_timing *call, const struct change *change)
{
    return GREATER(call->gap_ns + change->extra_ns, 0);
}

void change_list_append(change_list *list, const change_list *more);
