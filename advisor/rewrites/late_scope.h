// Whether the host's part of each round can wait until later rounds of a loop have run, and what that takes.
#pragma once

#include "advisor/rewrites/late_work.h"

struct late_scope {
    const struct late_work *work;
    struct node *loop;
    symbol_array captured;   // the loop changes them, so each round keeps their values
    node_array declarations; // statements that have to move above the loop
};

// Returns NULL, or why it cannot.
const char *late_scope_find(struct late_scope *scope, const struct late_work *work, struct node *loop);

// What a failed call could show of the delay, or NULL.
const char *late_scope_doubt(const struct late_scope *scope);

void late_scope_free(struct late_scope *scope);
