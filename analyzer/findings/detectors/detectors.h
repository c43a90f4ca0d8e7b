// The detectors, one in each file of this folder, and what they share. docs/findings.md describes the kinds.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/findings/copy_costs.h"
#include "analyzer/findings/explanation.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "analyzer/replay/pinning.h"
#include "costs.h"
#include "support/units.h"

extern const struct detector sync_unnecessary;
extern const struct detector sync_early;
extern const struct detector sync_wide;
extern const struct detector sync_hidden;
extern const struct detector sync_readback;
extern const struct detector sync_shared_stream;
extern const struct detector copy_duplicate;
extern const struct detector copy_round_trip;
extern const struct detector copy_reupload;
extern const struct detector copy_refetch;
extern const struct detector copy_unread;
extern const struct detector copy_partial;
extern const struct detector copy_pageable;
extern const struct detector copy_small;
extern const struct detector copy_strided;
extern const struct detector memset_unread;
extern const struct detector alloc_repeated;
extern const struct detector alloc_unused;
extern const struct detector alloc_leaked;
extern const struct detector managed_migrating;
extern const struct detector setup_repeated;
extern const struct detector launch_bound;

// In events. Each of many findings may look ahead, so none goes to the end of a long run.
enum {
    FURTHEST_LOOK_AHEAD = 1 << 16
};

// Counts a call as one that the finding is about, and notes what the fix would do to it.
void finding_add(struct finding *finding, struct change change);

// Whether the finding is about enough of its path's calls to be the path's own trait: a third of them.
bool finding_is_typical(const struct finding *finding);

// Sets the evidence to "in 3 of 4 calls " and this text.
void finding_set_evidence(struct analysis *analysis, struct finding *finding, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Removes a call, but for its waiting if anything relied on that.
struct change drop_call(const struct analysis *analysis, uint32_t event);

// Adds to the advice that a wait has to stay, if anything relied on the waiting of a call that it drops.
void advise_on_dropped_waits(struct analysis *analysis, struct finding *finding);

// Adds the copies or memsets that are needless for a reason in [first, last], and explains one of them.
bool find_needless_copies(struct analysis *analysis, struct finding *finding, enum reason first,
                          enum reason last);

// Adds the copies in this direction that are needed only since the first copy of their bytes is not kept.
bool find_repeated_copies(struct analysis *analysis, struct finding *finding, enum direction direction);

// Whether this is a download of which the host read a third at most, and not with a stride.
bool is_partly_read(const struct analysis *analysis, uint32_t index);

// Whether a third or more of a path's copies are needless or partly read: then how the others are made
// matters little.
bool has_needless_copies(const struct analysis *analysis, const struct call_path *path);

// The neighbouring event on the same thread, or NO_EVENT if none is near.
uint32_t next_on_thread(const struct analysis *analysis, uint32_t event);
uint32_t previous_on_thread(const struct analysis *analysis, uint32_t event);

// The next call on the same thread that can block, or NO_EVENT if none comes within FURTHEST_LOOK_AHEAD.
uint32_t next_waiting_call(const struct analysis *analysis, uint32_t event);

// Whether the user's own code made the call, and not a compiled library on its behalf.
bool is_called_from_users_module(const struct recording *recording, const struct call_path *path);

// The library function in which the call was made, or NULL.
static inline const char *library_call_of(struct analysis *analysis, uint32_t event)
{
    return stack_library_call(&analysis->arena, analysis->recording, analysis_event(analysis, event)->stack);
}

// Whether the call was made while a library made or destroyed a handle or a plan.
static inline struct library_path library_role_of(const struct analysis *analysis, uint32_t event)
{
    return analysis->library_objects.paths[analysis_path_number(analysis, event)];
}

// The advice for `what`, such as "an event", which a library makes and then destroys, each in one of these
// events.
const char *advise_on_librarys_object(struct analysis *analysis, uint32_t making, uint32_t destroying,
                                      const char *what);

static inline const char *place_of(struct analysis *analysis, uint32_t event)
{
    return event_place(&analysis->arena, analysis->recording, event);
}

// Whether this call allocated device memory that nothing can have used.
bool allocation_is_unused(const struct analysis *analysis, uint32_t event);

// Whether the path's call at this position is its first in a process, which can reuse nothing from before.
bool is_first_in_process(const struct analysis *analysis, const struct call_path *path, size_t position);
