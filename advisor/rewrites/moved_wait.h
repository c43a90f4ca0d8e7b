// The text of a wait at its new place. A program may learn of a fault from an error query right after the
// wait. That query stays, for it also reports refused launches, and its check is made of the moved wait too.
#pragma once

#include "advisor/rewrites/rewrites.h"

// The statement after this one, if it does nothing but query the last error and check that. Or NULL.
struct node *error_query_after(const struct rewrite_context *context, const struct node *statement);

// Whether the wait can follow the loop even if that never reaches `statement`, which leads to the wait. A
// program that keeps away from CUDA may have no GPU, or a broken one, and a check of the wait would then end
// it.
bool can_wait_in_any_case(const struct rewrite_context *context, const struct site *site,
                          const struct node *statement, const struct node *loop);

struct moved_wait {
    const struct site *site;
    const struct node *query; // may be NULL
    const char *call;         // in the place of the wait's own, or NULL
    bool takes_comments;
};

// NULL if it cannot be written.
const char *moved_wait_lines(const struct rewrite_context *context, const struct moved_wait *wait);
