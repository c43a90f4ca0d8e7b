// The instances of a template have one text, so an edit of it has to be proven for each.
#pragma once

#include "advisor/rewrites/rewrites.h"

// Returns NULL if these proposals, which make the same edit, cover every instance of the code that they
// remove or replace. Otherwise, why not.
const char *check_covers_twins(const struct rewrite_context *context, const proposal_list *proposals);
