// Where a run could have missed a finding that another run has, so that its absence shows nothing.
#pragma once

#include "analyzer/ci/known_findings.h"

struct blind_places {
    kind_set everywhere;
    bool is_partial;    // only a part of the run was recorded
    struct map doubted; // lines, or whole CUDA functions, each with a kind
    struct map reached; // lines, if it is partial
};

// `other` may be NULL. Unknown calls on a line that it lacks may be those of any of its findings, after an
// edit.
void blind_places_find(struct blind_places *places, struct analysis *analysis, struct analysis *other);
void blind_places_free(struct blind_places *places);

bool blind_places_hide(const struct blind_places *places, const struct known_finding *finding);
