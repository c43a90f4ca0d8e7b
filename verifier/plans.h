// Makes the plans that a verification tries, and tells which edits they have.
#pragma once

#include "verifier/request.h"

// `is_wanted` takes the place of the request's own choice of findings.
struct plan *plan_new(const struct verify_request *request, const bool *is_wanted);

// The plan may be NULL.
void plan_delete(struct plan *plan);

// Whether the plan has an edit of its own for the finding with this index.
bool plan_has_edit_for(const struct plan *plan, size_t finding);
size_t plan_count_edits(const struct plan *plan);
