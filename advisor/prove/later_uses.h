// What comes later: which bytes are read, and which code can be reached.
#pragma once

#include "advisor/prove/gpu_usage.h"

// Each returns why it may, or NULL.

// Whether anything may read these cells after the statement.
const char *find_later_read(struct arena *arena, const struct flow *flow, const struct gpu_usage *usage,
                            const struct node *statement, const id_set *cells);

// Whether the loop may be left other than by its end, as by an exception or a failed call, with the program
// then going on to use these cells. Without cells, to allocate.
const char *find_use_after_leaving(struct arena *arena, const struct flow *flow, const struct node *loop,
                                   const id_set *cells);

// Whether the code after `from` may reach one of these nodes. Only the second follows paths that end in a
// failing exit.
const char *find_way_to(struct arena *arena, const struct flow *flow, const struct node *from,
                        const node_array *nodes);
const char *find_any_way_to(struct arena *arena, const struct flow *flow, const struct node *from,
                            const node_array *nodes);

// Whether the loop's first round comes to the statement, unless a failed call ends the program.
bool first_round_reaches(const struct flow *flow, const struct node *loop, const struct node *statement);

// Whether the loop may go on, or come to its end, on a path from one statement that misses a later one.
bool round_may_skip(const struct flow *flow, const struct node *loop, const struct node *first,
                    const struct node *later);
