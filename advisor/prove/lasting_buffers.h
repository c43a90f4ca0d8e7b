// Host buffers that stay where they are while a loop runs, and all the copies in it that may use them.
#pragma once

#include "advisor/flow/effects.h"

// All that the host may do in a loop, in the functions that it calls too.
struct loop_steps {
    const struct flow *flow;
    const struct node *loop;
    step_array steps;
    id_set instances;
};

void loop_steps_find(struct loop_steps *inside, const struct flow *flow, const struct node *loop);
void loop_steps_free(struct loop_steps *inside);

struct lasting_buffers {
    node_array copies;
    id_set objects;
    id_set recorded;        // those of them that the recorded run may have copied
    bool is_one_a_librarys; // the source shows no origin for one of those
    const char *doubt;      // why one may not last, or NULL
};

void lasting_buffers_free(struct lasting_buffers *buffers);

// Starts from the first copy. Adds its buffers, the other copies that may use them, and so on.
void lasting_buffers_gather(struct arena *arena, const struct loop_steps *inside,
                            bool (*can_change)(const struct node *copy), struct lasting_buffers *buffers);
// Returns NULL, or why no tier can pin them.
const char *lasting_buffers_check(struct arena *arena, const struct loop_steps *inside,
                                  struct lasting_buffers *buffers);
