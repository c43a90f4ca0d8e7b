// Where the comments and literals of a text are, also in code that no parse shows.
#pragma once

#include "advisor/edit/text_edits.h"

// After the comment, literal, number, word, line splice or other character that the text starts with.
const char *after_token(const char *text);

// The first edit that starts or ends inside a comment or a literal, or on a line that continues the one
// above. NULL if there is none.
const struct text_edit *find_edit_outside_code(const text_edit_list *edits);

// Whether a literal goes on in another line, so that new indentation would change it.
bool has_literal_over_lines(const char *text);
