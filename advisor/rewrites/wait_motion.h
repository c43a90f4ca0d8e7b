// How far a wait can move down a block, past host work that the recording shows not to need it.
#pragma once

#include "advisor/rewrites/rewrites.h"

struct wait_motion {
    const struct node *start; // the statement after which the wait happens now
    const struct node *names; // the code whose variables the wait uses, or NULL
    const id_array *events;
};

// The last statement that it can pass, or NULL if there is none.
const struct node *wait_motion_end(const struct rewrite_context *context, const struct wait_motion *motion);

void wait_motion_predict(const struct analysis *analysis, const struct wait_motion *motion,
                         const struct node *last_passed, change_list *changes);
