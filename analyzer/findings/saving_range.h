// How far a saving may be from its prediction, by what is uncertain in the recording. The fix is replayed
// twice more: as slow as the host was, with only the time taken out that the collector measured itself; and
// at its quickest, with twice the estimated cost of tracing taken out, and half of what is a guess. Each end
// then moves out by a tenth, for the difference between one run and the next.
#pragma once

#include "analyzer/findings/analysis.h"

// The prediction lies within it. A zeroed one is unknown: a long run has replays only for its first groups
// and findings.
struct saving_range {
    bool is_known;
    bool is_wide; // so that it is worth telling
    int64_t low_ns;
    int64_t high_ns;
};

// Once, before any of the others.
void saving_ranges_prepare(struct analysis *analysis);

struct saving_range range_of_changes(const struct analysis *analysis, change_selection *changes,
                                     int64_t saving_ns);

// Of one finding, or of all those of its group if it is the first.
struct saving_range range_of_findings(const struct analysis *analysis, const struct finding *first,
                                      size_t count, int64_t saving_ns);
