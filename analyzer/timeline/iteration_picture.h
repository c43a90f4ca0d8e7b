// One typical iteration of a loop, as the replay has it with or without changes.
#pragma once

#include "analyzer/findings/loop_plans.h"

struct iteration_slice {
    uint32_t event;
    int64_t start_ns; // since the iteration began
    int64_t duration_ns;
};

typedef ARRAY(struct iteration_slice) iteration_slices;

struct iteration_picture {
    iteration_slices calls;
    iteration_slices work; // where a queue holds it up, moved back to its first call
    int64_t length_ns;
};

// The changes may be NULL.
struct iteration_picture iteration_picture_make(const struct analysis *analysis, const struct loop_plan *plan,
                                                const change_list *changes);
void iteration_picture_free(struct iteration_picture *picture);
