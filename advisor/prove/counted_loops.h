// Loops of the form `for (i = first; i < bound; i++)`, whose body changes neither the counter nor the bound.
#pragma once

#include "advisor/flow/effects.h"

struct counted_loop {
    const struct symbol *counter;
    const struct node *first;
    const struct node *bound;
    bool includes_bound;
    bool declares_counter;
};

// False if the loop has another form.
bool counted_loop_read(struct arena *arena, struct effect_analysis *effects, const struct node *loop,
                       struct counted_loop *counted);

// Whether an expression has one value throughout a node, and before it.
bool is_constant_within(struct effect_analysis *effects, const struct node *expression,
                        const struct node *scope);
