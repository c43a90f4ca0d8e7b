// Why copies between host and device did not run beside kernels.
#pragma once

#include "analyzer/findings/narrow_rows.h"
#include "analyzer/questions/obstacles.h"

struct missed_overlap {
    enum obstacle_kind kind;
    uint32_t event;
    int64_t time_ns; // in which a copy and an independent kernel each ran alone
};

// Times are those in which at least one piece of such work ran, summed over the devices.
struct overlap {
    int64_t copies_ns;
    int64_t kernels_ns;
    int64_t together_ns;
    int64_t missed_ns;
    bool lacks_evidence; // of the memory that kernels use, so work in one stream is taken to be dependent
    ARRAY(struct missed_overlap) causes; // one for each kind and line that matters, the costliest first
    ARRAY(struct narrow_rows) narrow_rows;
};

void overlap_find(struct overlap *overlap, const struct analysis *analysis);
void overlap_free(struct overlap *overlap);
