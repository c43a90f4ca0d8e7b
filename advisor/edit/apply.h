// What the sources become when a list of edits is made. It writes no file.
#pragma once

#include "advisor/edit/text_edits.h"

typedef ARRAY(const struct text_edit *) edit_order;
typedef ARRAY(const struct source *) edited_source_list;

// By path and then by place. Insertions at one place keep the order of their list. The caller frees the
// array.
edit_order edits_in_order(const text_edit_list *edits);

// Each source once, by path. The caller frees the array.
edited_source_list edited_sources(const text_edit_list *edits);

// Appends the source's contents, with those of the edits made that belong to it. They must not overlap.
void apply_edits(struct text *edited, const struct source *source, const text_edit_list *edits);
