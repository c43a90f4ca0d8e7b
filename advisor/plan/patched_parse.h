// Parses the patched text again, and compares that with the parse of the original.
#pragma once

#include "advisor/parse/units.h"
#include "advisor/rewrites/rewrites.h"

// Returns NULL if each unit with an edited file has no new error, and every name in it stands for what it
// did. A name in new text is compared with those in the text that the same proposal replaces or quotes.
// `edits` are those of `accepted`, with the header's text.
const char *check_patched_parse(struct arena *arena, struct sources *sources, const unit_array *units,
                                const text_edit_list *edits, const struct accepted_edits *accepted);
