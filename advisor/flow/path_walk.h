// Follows every path that the program can take from one place on: through branches, loops, jumps and calls,
// and back out to each caller. The handling of failed CUDA calls is left out. A statement that an accepted
// edit removed or moved may still run, but no path ends at it.
#pragma once

#include "advisor/tree/syntax.h"

enum walk_step {
    WALK_INTO,
    WALK_PAST, // without looking at what the node does
    WALK_STOP, // this path ends here, if the node is certain to run on it
};

// Any callback but `visit` may be NULL. A user embeds this struct as the first member of its own.
struct path_walk {
    struct arena *arena;
    const struct program *program;
    // Is asked before a node's children. A stop holds for paths that enter the node at its start.
    enum walk_step (*enter)(struct path_walk *walk, const struct node *node);
    // Is told of what a node itself does, after its children. Calls of the user's functions are followed
    // instead, where that is possible. Returns whether the path ends here.
    bool (*visit)(struct path_walk *walk, const struct node *node);
    bool (*ends_after_loop)(struct path_walk *walk, const struct node *loop);
    // What to object to a path that reaches a successful end of the program, or NULL.
    const char *objection_to_end;
    const struct node
        *last_statement; // if not NULL: a later one in the first's block, after which all paths end
    bool includes_exit_handlers;
    bool is_in_first_call; // the function in which the walk began has neither returned nor called another
    const char *objection;
};

// Starts just after the node. Returns the first objection, or NULL.
const char *path_walk_from(struct path_walk *walk, const struct node *node);

// These end the walk, and return true.
bool path_walk_object(struct path_walk *walk, const char *objection);
bool path_walk_object_at(struct path_walk *walk, const char *what, const struct node *node);

// Why the code after `from` may reach one of these nodes, or NULL if it cannot.
const char *path_walk_reaches(struct arena *arena, const struct program *program, const struct node *from,
                              const node_array *nodes);

// Walks do not follow what a library throws. Why that may matter, or NULL if the program catches nothing.
const char *find_exception_handler(struct arena *arena, const struct program *program);
