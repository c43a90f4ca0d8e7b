// A patch for each group of findings that is right by itself, for the reports that show one beside each
// finding. A part of the whole plan would not do, as its proofs may count on the other parts.
#pragma once

#include "advisor/plan/plan.h"

enum {
    MOST_GROUP_PATCHES = 40 // each takes a plan of its own
};

struct group_patch {
    text_edit_list edits; // what `suggest --patch` prints for the group's IDs; may be empty
    bool is_likely;       // that needs --likely, and is taken only if there is no safe edit
    int64_t saving_ns;
};

struct group_patches {
    struct group_patch *of_group; // for each of the analysis's groups
    struct fix *fixes;            // for each finding, as part of its group's patch
    struct plan plan;             // owns the sources and all texts
};

// The request's `is_wanted` and `allows_likely` are not looked at.
void group_patches_make(struct group_patches *patches, const struct analysis *analysis,
                        const struct plan_request *request);
void group_patches_free(struct group_patches *patches);
