// Ties a frame of a finding to a statement in the source, and to all the recorded calls that the statement
// made.
#pragma once

#include "advisor/flow/effects.h"
#include "analyzer/findings/analysis.h"

struct site {
    struct node *statement;
    struct node *call;      // in the statement: of CUDA, or of a helper that does nothing else
    struct node *cuda_call; // NULL if it lies in a helper
    id_array events;        // in order
    bool is_conditional;    // its macro or helper may leave the call out
};

typedef ARRAY(struct site) site_array;

// Finds the statement at one depth of a path's stack: one site for each instance of a template. Returns NULL,
// or why there is no statement that makes just this call and checks its result.
const char *sites_find(struct arena *arena, const struct flow *flow, const struct analysis *analysis,
                       const struct call_path *path, size_t depth, site_array *sites);
void sites_free(site_array *sites);

bool call_is_at_frame(const struct node *call, const struct frame *frame);

// The calls on a frame's line, whatever else their statement does. The caller frees the array.
node_array calls_at_frame(const struct program *program, const struct frame *frame);

// Why a frame's line lacks the call that was looked for.
const char *explain_missing_call(struct arena *arena, const struct program *program,
                                 const struct recording *recording, const struct frame *frame);

// Whether a path's calls may be this call's.
bool call_made_path(const struct analysis *analysis, const struct node *call, const struct call_path *path);

// The events of all such paths, in order. The caller frees them.
id_array events_of_call(const struct analysis *analysis, const struct node *call, enum operation operation);

// The first call of this class in a statement, failures of CUDA aside, or NULL.
struct node *statement_call(const struct node *statement, enum call_class class);

// Whether an event happened within a node's lines, or may have.
bool event_may_be_within(const struct analysis *analysis, uint32_t event, const struct node *node);

// The last event between these two that the thread of `later` made within the node, or NO_EVENT.
uint32_t last_event_within(const struct analysis *analysis, const struct node *node, uint32_t earlier,
                           uint32_t later);

// Whether the thread of `later` was seen outside the node between the two events.
bool left_between(const struct analysis *analysis, const struct node *node, uint32_t earlier, uint32_t later);
