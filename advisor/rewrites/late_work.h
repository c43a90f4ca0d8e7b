// What the rest of a block does with the bytes of a row of downloads.
#pragma once

#include "advisor/rewrites/fetch_row.h"

struct late_work {
    const struct fetch_row *row;
    node_array statements;  // of the row's block, which depend on the bytes and involve only the host
    node_array launches;    // of that block, with arguments that depend on them
    node_array dropped;     // those of the statements that only the kernels have a use for
    id_set cells;           // that the downloads and the statements write
    struct effects effects; // of the statements that are not dropped
};

// Returns NULL, or why the host needs the bytes at once.
const char *late_work_find(struct late_work *work, const struct fetch_row *row);
// Takes over the array.
void late_work_drop(struct late_work *work, node_array dropped);

void late_work_free(struct late_work *work);

bool late_work_is_read_by(const struct late_work *work, const struct node *expression);

// Whether a declaration has a plain type, and no initializer or one of literals.
bool declaration_is_idle(const struct node *declaration);
