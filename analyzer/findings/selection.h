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

void filter_apply(const struct filter *filter, struct analysis *analysis);
void filter_free(struct filter *filter);

// Whether any of the user's files in the recording matches.
bool recording_has_file(const struct recording *recording, const char *pattern);

// Takes a flag for each finding. Returns how many were set.
size_t leave_findings_out(struct analysis *analysis, const bool *is_left_out);

// Of all the findings on the list, fixed together.
int64_t total_saving_ns(const struct analysis *analysis);
