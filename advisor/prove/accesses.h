// Which statements use a buffer, so that a check can be put in front of each.
#pragma once

#include "advisor/flow/effects.h"

enum access_kind {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE, // or a free
};

struct access_question {
    const struct flow *flow;
    const id_set *read_or_written; // may be NULL
    const id_set *written;         // of these, only writes count; may be NULL
    bool counts_unknown;           // code out of sight is taken to write what it can reach
};

struct access {
    struct node *statement;
    enum access_kind kind;
    bool is_conditional;
};

typedef ARRAY(struct access) access_list;

// By the host or the GPU, in a whole tree, or in what one node itself does.
enum access_kind access_in(const struct access_question *question, const struct node *node);
enum access_kind access_by(const struct access_question *question, const struct node *node);

// Goes through the statements from `first` up to `end`, and into the branches of an `if`. Leaves out all that
// follows a write, in its block and in those inside.
void accesses_find(const struct access_question *question, struct node *first, const struct node *end,
                   access_list *accesses);

// In the header of a loop or an `if`.
enum access_kind access_in_header(const struct access_question *question, const struct node *loop);
