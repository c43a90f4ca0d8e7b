// What a piece of the program may do, in any of its instances, the functions that it calls included. Of an
// error path, only what it reads counts: the rest ends with the process.
#pragma once

#include "advisor/flow/flow.h"

// Fills in each instance's summary.
void effects_summarize(struct flow *flow);

// Adds the effects of a tree, but for the subtrees in `skipped`, which ends with NULL and may be NULL.
void effects_add(const struct flow *flow, const struct node *root, const struct node *const *skipped,
                 struct effects *effects);

// The same for an expression, as if its value were taken. One that is passed by reference is not read there.
void effects_add_value(const struct flow *flow, const struct node *expression, struct effects *effects);

// Adds what one node does apart from its children. For a block, that is destroying its variables.
void effects_add_own(const struct flow *flow, const struct node *node, struct effects *effects);

// With all that it calls or launches.
void effects_add_step(const struct flow *flow, struct step step, struct effects *effects);

// Also on a path to a failing exit, of which the others take only what can change its message.
void effects_add_all_of_step(const struct flow *flow, struct step step, struct effects *effects);

// Just the flags of a tree.
unsigned effect_flags(const struct flow *flow, const struct node *root);

void effects_merge(struct effects *effects, const struct effects *more);
void effects_free(struct effects *effects);

// Whether anything that they write or free, or read, is among these cells. If so, `name` is set to a variable
// that leads there, or to NULL.
bool effects_change(const struct flow *flow, const struct effects *effects, const id_set *cells,
                    const char **name);
bool effects_read(const struct flow *flow, const struct effects *effects, const id_set *cells,
                  const char **name);

// Whether code out of sight may use any of the cells: directly, or through a function that it can call.
bool cells_are_exposed(const struct flow *flow, const id_set *cells, bool counts_reads);

// Whether these effects may let such code use the cells: by calling it, or by a signal to another thread or
// process.
bool effects_expose(const struct flow *flow, const struct effects *effects, const id_set *cells,
                    bool counts_reads);

// Whether a step may change the cells, itself or by way of such code.
bool step_may_change(const struct flow *flow, struct step step, const id_set *cells);

// Why another thread may use the cells while this node runs, or NULL.
const char *find_concurrent_use(struct arena *arena, const struct flow *flow, const struct node *node,
                                const id_set *cells, bool counts_reads);

// "the call of `solve` at main.cu:12 cannot be followed"
const char *explain_unknown(struct arena *arena, struct step unknown);
