// Ties a frame of a finding to a statement in the source, and to all the recorded calls that the statement
// made.
#pragma once

#include "advisor/effects.h"
#include "analyzer/analysis.h"

struct site {
    struct node *statement;
    struct node *call;      // in the statement: of CUDA, or of a helper that does nothing else
    struct node *cuda_call; // NULL if it lies in a helper
    id_array events;        // in order
};

typedef ARRAY(struct site) site_array;

// Finds the statement at one depth of a path's stack: one site for each instance of a template. Returns NULL,
// or why there is no statement that makes just this call and checks its result.
const char *sites_find(struct arena *arena, struct effect_analysis *effects, const struct analysis *analysis,
                       const struct call_path *path, size_t depth, site_array *sites);
void sites_free(site_array *sites);

// The statement that a node is part of, as it is written: a macro's invocation is one. NULL if there is none.
struct node *statement_of(const struct node *node);

// The first call of this class in a statement, failures of CUDA aside, or NULL.
struct node *statement_call(const struct node *statement, enum call_class class);

// Whether a statement does nothing but one CUDA call of these effects, and handles its failure.
bool statement_only_makes_call(struct effect_analysis *effects, const struct node *statement,
                               unsigned effect_flag);

// Whether an event happened within a node's lines, or may have.
bool event_may_be_within(const struct analysis *analysis, uint32_t event, const struct node *node);

// Whether the thread of `later` was seen outside the node between the two events.
bool left_between(const struct analysis *analysis, const struct node *node, uint32_t earlier, uint32_t later);
