// The one header that a patch creates for the functions that it adds.
#pragma once

#include "advisor/edit/helpers.h"

// Adds the header, in the folder that holds all the helpers' users, and an #include to each of their files.
void helper_header_write(struct arena *arena, const helper_list *helpers, text_edit_list *edits);

// The same edits, with the header's text in the place of each #include, for where no file can be created. The
// caller frees the array.
text_edit_list edits_without_header(const text_edit_list *edits);
