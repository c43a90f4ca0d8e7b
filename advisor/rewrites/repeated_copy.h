// What the rewrites share that leave out a repeated copy.
#pragma once

#include "advisor/rewrites/rewrites.h"

// Both its ends, and what its arguments are made from. The caller frees them.
id_set objects_of_copy(const struct rewrite_context *context, const struct node *statement);

// Declares a flag before the loop, and copies only while it is clear. `wait` is what is done otherwise, or
// NULL. Returns the flag's name.
const char *edit_copy_behind_flag(const struct rewrite_context *context, const struct site *site,
                                  const struct node *loop, const char *wait, text_edit_list *edits);

// Whether a kernel in `scope`, or anywhere if that is NULL, may write the copy's source. Equal bytes
// are then a matter of the input, or what the program checks for, so no tier leaves out a copy from the
// device.
bool gpu_may_write_source(const struct rewrite_context *context, const struct node *copy,
                          const struct node *scope);

// Whether anything but the copy itself is seen to write there.
bool copy_has_other_writer(const struct rewrite_context *context, const struct node *copy,
                           const id_set *destination);

// A lambda's own copy is taken for the variable, though another closure may come to lie at its address.
// Returns that doubt, or NULL.
const char *find_captured_copy(const struct rewrite_context *context, const id_set *cells);

// Makes the copy through a helper that is given `memory` as well. `wait` is what a skipped one does, or NULL.
void edit_remembered_copy(const struct rewrite_context *context, struct node *copy, const char *helper,
                          const char *wait, const char *memory, struct proposal *proposal);
