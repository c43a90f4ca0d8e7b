// What a piece of the program may do, the functions that it calls included.
#pragma once

#include "advisor/flow/points_to.h"

enum effect_flag {
    EFFECT_UNKNOWN = 1 << 0, // anything
    EFFECT_HIDDEN = 1 << 1,  // there is code that the parse did not show
    EFFECT_CLOCK = 1 << 2,
    EFFECT_OUTPUT = 1 << 3,
    EFFECT_EXIT = 1 << 4,
    EFFECT_ERROR_QUERY = 1 << 5,
    EFFECT_WAIT = 1 << 6,
    EFFECT_COPY = 1 << 7,
    EFFECT_GPU_WORK = 1 << 8, // other than a copy
    EFFECT_ALLOCATE = 1 << 9,
    EFFECT_FREE = 1 << 10,
    EFFECT_DEVICE_OUTPUT = 1 << 11,
    EFFECT_LIBRARY_STATE = 1 << 12, // changes what the next such call gives: random numbers, input
    EFFECT_DEVICE_CHANGE = 1 << 13,
    EFFECT_DESTROY = 1 << 14, // of a stream or an event
};

enum access_set {
    HOST_READS,
    HOST_WRITES,
    DEVICE_READS, // by kernels and copies
    DEVICE_WRITES,
    FREED,
    ACCESS_SET_COUNT
};

struct effects {
    unsigned flags;
    unsigned cuda_calls; // waits, copies, allocations and frees, counted up to 2
    id_set sets[ACCESS_SET_COUNT];
    const struct node *unknown; // the first that has EFFECT_UNKNOWN or EFFECT_HIDDEN
};

struct effect_analysis {
    const struct program *program;
    struct points_to *points_to;
    struct effects *summaries; // by function
};

void effect_analysis_init(struct effect_analysis *analysis, const struct program *program);
void effect_analysis_free(struct effect_analysis *analysis);

// Adds the effects of a tree, but for the subtrees in `skipped`, which ends with NULL and may be NULL.
// What handles a failed CUDA call is left out: the promise of an edit is for runs without one.
void effects_add(struct effect_analysis *analysis, const struct node *root, const struct node *const *skipped,
                 struct effects *effects);

// Adds what one node does after its children were evaluated.
void effects_add_own(struct effect_analysis *analysis, const struct node *node, struct effects *effects);

// Just the flags of a tree.
unsigned effect_flags(struct effect_analysis *analysis, const struct node *root);

void effects_free(struct effects *effects);

// Whether anything that `writer` writes or frees is among these objects.
bool effects_change(struct effect_analysis *analysis, const struct effects *writer, const id_set *objects,
                    const char **name);

// "the call of `solve` at main.cu:12 cannot be followed"
const char *effects_explain_unknown(struct arena *arena, const struct node *unknown);
