// Which of the host's statements and variables are there only to make a launch's arguments.
#pragma once

#include "advisor/rewrites/late_work.h"

// Drops the statements that the kernels take over. Returns NULL, or why a kernel cannot work out its
// arguments.
const char *hand_over_to_kernels(struct late_work *work);

// After that: whether the host has no use for the downloads at all.
bool only_kernels_need_values(const struct late_work *work);

// Takes the variables that nothing uses any more out of a declaration. Returns whether it had any.
bool edit_remove_unused(const struct late_work *work, const struct node *statement, bool downloads_stay,
                        text_edit_list *edits);
