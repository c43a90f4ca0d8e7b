// The run as it would have gone without the collector. Guarding memory can hold up the host for so long that
// the GPU runs dry, and an answer about what ran beside what must not blame the program for that.
#pragma once

#include "analyzer/findings/analysis.h"

// The analysis that it was made from, but for the times of events and works. Their numbers are the same.
struct undisturbed {
    struct analysis analysis;
    struct recording recording;
};

// Returns the view's analysis, whose times are a replay's. Where the collector took too little time to
// matter, or the run is too long for a copy, it returns `recorded` itself.
const struct analysis *undisturbed_make(struct undisturbed *view, const struct analysis *recorded);
void undisturbed_free(struct undisturbed *view);
