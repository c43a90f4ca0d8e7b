// Giving a kernel other parameters, and statements at its start that make the old ones from them.
#pragma once

#include "advisor/rewrites/rewrites.h"

// The parameter becomes a variable. `parameters` and `arguments` take its place, and may be empty.
struct parameter_change {
    int position;
    const char *parameters;
    const char *arguments;
};

typedef ARRAY(struct parameter_change) parameter_change_list;

// Returns NULL, or why it cannot. A kernel that is also declared or launched elsewhere is copied, if it is
// short.
const char *check_kernel_can_change(const struct rewrite_context *context, const struct node *launch);

// As it is written, or NULL unless that is a simple name of a type.
const char *parameter_type_text(struct arena *arena, const struct function *kernel, int position);

// Whether the kernel's parameters or body have this word.
bool kernel_has_word(struct arena *arena, const struct function *kernel, const char *word);

// The changes are in the order of the parameters, and the first is not empty.
void edit_kernel_and_launch(const struct rewrite_context *context, text_edit_list *edits,
                            const struct node *launch, const parameter_change_list *changes,
                            const char *lines);
