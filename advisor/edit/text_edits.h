// Changes to the text of statements, in the file's own indentation and line ends.
#pragma once

#include "advisor/tree/syntax.h"

// Replaces bytes [start, end). Of insertions at one place, those that belong above come first, and
// otherwise they are made in the order of their list.
struct text_edit {
    struct source *source;
    uint32_t start;
    uint32_t end;
    const char *replacement;
    bool belongs_above;       // it ends what the code above it does
    bool includes_header;     // the one that the patch creates
    bool is_from_other_scope; // there, a name of the user's may have hidden a library's
    uint32_t proposal;        // in a patch: the number of the one that made it, from 1
};

typedef ARRAY(struct text_edit) text_edit_list;

// A statement's text with the comments that belong to it, as lines without indentation that end in '\n'.
const char *statement_lines(struct arena *arena, const struct node *statement);

const char *statement_lines_without_comments(struct arena *arena, const struct node *statement);

// Other lines, with the comments that belong to the statement.
const char *lines_with_comments_of(struct arena *arena, const struct node *statement, const char *lines);

// A statement without its comments, and with the text of `call` replaced. NULL if a macro's body makes the
// call.
const char *statement_lines_with(struct arena *arena, const struct node *statement, const struct node *call,
                                 const char *replacement);

// One level of indentation, as the code around the statement has it.
const char *indentation_step(struct arena *arena, const struct node *statement);

// An `if` around the lines. `otherwise` may be NULL.
const char *lines_under(struct arena *arena, const struct node *statement, const char *condition,
                        const char *lines, const char *otherwise);

// Each of these takes such lines. A statement that is removed takes its comments along.
void edit_remove(struct arena *arena, text_edit_list *edits, const struct node *statement);
void edit_replace(struct arena *arena, text_edit_list *edits, const struct node *statement,
                  const char *lines);
void edit_insert_before(struct arena *arena, text_edit_list *edits, const struct node *statement,
                        const char *lines);
void edit_insert_after(struct arena *arena, text_edit_list *edits, const struct node *statement,
                       const char *lines);

// Removes the statement if `lines` is NULL.
void edit_remove_or_replace(struct arena *arena, text_edit_list *edits, const struct node *statement,
                            const char *lines);

// Adds braces if the statement is in no block. Either text may be empty.
void edit_surround(struct arena *arena, text_edit_list *edits, const struct node *statement,
                   const char *before, const char *after);

// At the start of a line, outside any function.
void edit_insert_lines(struct arena *arena, text_edit_list *edits, struct source *source, uint32_t offset,
                       const char *lines);

bool text_edits_overlap(const text_edit_list *first, const text_edit_list *second);
bool text_edits_equal(const text_edit_list *first, const text_edit_list *second);

// A name like `wanted` that no source uses yet, nor any of the edits.
const char *unused_name(struct arena *arena, const struct source *source, const text_edit_list *edits,
                        const char *wanted);
