// Changes to the text of a single call, wherever in a statement it stands.
#pragma once

#include "advisor/edit/text_edits.h"

// The bytes of an expression. Of one that is a macro's whole expansion, without the macro.
uint32_t expression_start(const struct node *node);
uint32_t expression_end(const struct node *node);

// Returns NULL if the call is written out as `name(…)` in a function that can be edited, or in a macro that
// no other program uses; or else why not. A call in a macro can get a new name and first argument only.
const char *check_call_text(struct arena *arena, const struct node *call);

// An argument as it is written, counted from 0. NULL if the text does not show which it is.
const char *argument_text(struct arena *arena, const struct node *call, int position);

// The text of an expression that reads variables and does nothing else. NULL for any other, or if a macro
// hides a part of it.
const char *simple_text(struct arena *arena, const struct node *expression);

// The expression's text, in parentheses unless it is a single name or number. A macro's name may hide an
// operator.
const char *as_operand(struct arena *arena, const struct node *expression, const char *text);

// These make no edit that is in the list already, as all instances of a template have one text.
void edit_bytes(text_edit_list *edits, const struct node *node, uint32_t start, uint32_t end,
                const char *replacement);
void edit_rename_call(text_edit_list *edits, const struct node *call, const char *name);
void edit_add_first_argument(struct arena *arena, text_edit_list *edits, const struct node *call,
                             const char *argument);
void edit_add_last_argument(struct arena *arena, text_edit_list *edits, const struct node *call,
                            const char *argument);

// Where a call's first argument starts.
uint32_t first_argument_start(const struct node *call);
