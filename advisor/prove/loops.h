// What moving a statement out of a loop has to respect.
#pragma once

#include "advisor/tree/syntax.h"

// The nearest loop whose body holds the node, or NULL.
struct node *enclosing_loop(const struct node *node);

bool follows_pragma(struct arena *arena, const struct node *node);

// These return NULL, or why not.

// Whether statements, and declarations if `declares`, can be put before and after the loop.
const char *check_room_around(struct arena *arena, const struct node *loop, const struct node *inner,
                              bool declares);

// Whether the statement means the same outside the loop: none of its names but `moved` is declared inside,
// and it has no break or continue.
const char *check_names(struct arena *arena, const struct node *statement, const struct node *loop,
                        const struct symbol *moved);

// Whether the statement's names mean the same everywhere in a node: it declares none of them.
const char *check_not_hidden(struct arena *arena, const struct node *statement, const struct node *scope);

// The `#if` line that a statement of the loop's own block stands under, if that is the only one and has no
// `#else` above the statement. Otherwise NULL.
const char *directive_above(struct arena *arena, const struct node *statement);

// Whether the loop is left only through its end or a break, as far as is_jump_out_of sees.
const char *check_single_exit(struct arena *arena, const struct node *loop);

// Whether the statement is reached in every round of the loop: there are only blocks and loops that always
// run between the two, and no jump comes before it.
bool runs_in_every_round(const struct node *statement, const struct node *loop);

// Whether working it out could fault, where a condition kept the program from doing so.
bool expression_may_fault(const struct node *expression);

// Whether the statement's call can be made even if the loop does not run: no condition guards it, and its
// arguments cannot fault where the original never worked them out.
bool can_run_outside(const struct node *statement, const struct node *call, const struct node *loop);

// Whether a part of a statement is certain to run each time that the statement does.
bool runs_whenever(const struct node *part, const struct node *statement);

// A `return`, `throw` or `goto` after a failed call does not count, since nearly every checking macro has
// one. Neither does a callee's exception. Whoever asks this must therefore also follow the paths that leave.
bool is_jump_out_of(const struct node *node, const struct node *root);

// The first such jump, or NULL.
const struct node *find_jump_out(const struct node *node);
