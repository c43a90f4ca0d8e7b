// The one solver. It follows every path from some steps: through branches, loops, exceptions and calls, and
// back out to each caller. A problem has a small state of its own, its mode, and is told of each step once
// for each mode that reaches it.
//
// Beside the mode, a path knows the value of one status or result, so that a failure takes only the branches
// that handle it, however they are written.
#pragma once

#include "advisor/flow/flow.h"

enum search_move {
    SEARCH_ON,
    SEARCH_STOP,       // this path ends here
    SEARCH_SKIP,       // at DO_ENTER: it goes on after the statement
    SEARCH_SKIP_OR_ON, // both
};

struct search_point {
    struct step step;
    uint32_t mode;
    bool keeps_old_mode; // set it to go on in the mode that the path came in as well
    bool is_doomed;      // the path can only end in a failing exit
    bool is_decided;     // the known value decides this branch, or is this exit's status
    bool is_failure;     // this exit is a failing one
};

enum status_assumption {
    ANY_MAY_FAIL,
    WAITS_SUCCEED,  // and any other call may fail
    ALL_SUCCEED,    // but for queries and settings, whose failure is followed unless it ends the program
    FAILURES_GO_ON, // as WAITS_SUCCEED, but a failure is followed only until it is certain to end the program
    FIRST_FAILS,    // the path starts at a DO_STATUS that fails; later calls may
};

// A problem embeds this as the first member of its own struct.
struct search {
    const struct flow *flow;
    // May change the mode, which holds for what follows the step.
    enum search_move (*visit)(struct search *search, struct search_point *point);
    // A path returns to code out of sight. May be NULL.
    void (*leave)(struct search *search, const struct search_point *point);
    enum status_assumption assumption;
    bool is_done; // set it to end all paths
};

struct search_start {
    struct step step; // the first that is visited
    uint32_t mode;
};

typedef ARRAY(struct search_start) search_start_array;

void search_run(struct search *search, const search_start_array *starts);

// From all of a node's steps of one kind.
void search_run_from(struct search *search, const struct node *node, enum instruction_kind kind,
                     uint32_t mode);

// What an accepted edit took away may still run, but no path is certain to pass it.
enum search_move move_past_edits(const struct search_point *point);
