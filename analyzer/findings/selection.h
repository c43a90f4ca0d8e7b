// Takes findings off an analysis's list. The groups' savings are predicted again for what is left.
#pragma once

#include "analyzer/findings/analysis.h"
#include "support/units.h"

// A zeroed one lets all through. A finding has to match one item of each list that has any.
struct filter {
    string_array kinds;         // for kind_matches
    string_array files;         // shell patterns for a file on the stack, or for a folder around one
    struct amount least_saving; // of the finding's group
};

// It also narrows the omissions down to what could hide a finding that passes, and leaves doubts out:
// doubts_restate has to follow.
void filter_apply(const struct filter *filter, struct analysis *analysis);
bool filter_is_set(const struct filter *filter);
void filter_free(struct filter *filter);

// Whether any of the user's files in the recording matches.
bool recording_has_file(const struct recording *recording, const char *pattern);

// Takes a flag for each finding. Returns how many were set.
size_t leave_findings_out(struct analysis *analysis, const bool *is_left_out);

// Of all the findings on the list, fixed together.
struct saving total_saving(const struct analysis *analysis);
