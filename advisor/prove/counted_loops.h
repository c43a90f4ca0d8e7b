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
bool counted_loop_read(struct arena *arena, const struct flow *flow, const struct node *loop,
                       struct counted_loop *counted);
