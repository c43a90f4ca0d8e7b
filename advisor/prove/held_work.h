// Work that a loop holds back for a graph reaches the GPU later than it did. This finds all that could tell.
#pragma once

#include "advisor/flow/effects.h"

enum held_mark {
    MARK_IS_HELD = 1 << 0,    // a call that may go into the graph
    MARK_IS_GONE = 1 << 1,    // by another edit
    MARK_NOTICES = 1 << 2,    // code in which another edit has put a call, or changed one
    MARK_SUBMITS = 1 << 3,    // a statement before which the graph is launched
    MARK_READS_BACK = 1 << 4, // a call that launches the graph itself, and waits for it
    MARK_IS_KEPT = 1 << 5,    // a fill, a copy or a routine that is made again only with new arguments
    MARK_IS_TRUSTED = 1 << 6, // what an #if may add to this statement is taken not to tell
};

struct held_question {
    const struct flow *flow;
    const struct node *loop;
    const uint8_t *marks;   // by node
    bool has_recorded_free; // in the loop, by any code
};

struct held_answer {
    const char *obstacle; // that rules the edit out, or NULL
    const char *doubt;
    step_array noticing; // the first steps that could tell. What follows them is taken to have no held work
    id_set unheld_calls; // the numbers of the nodes that give the GPU other work in the loop
    id_set functions;    // the numbers of those that run in the loop
};

// Whether work can be held at this call: a launch must be a statement of its own, whose kernel does not
// print.
bool call_can_be_held(const struct flow *flow, const struct node *call);

// Whether the step stands for what an #if that is not settled may add to a statement.
bool step_is_hidden_statement(struct step step);

struct held_answer held_work_check(struct arena *arena, const struct held_question *question);
void held_answer_free(struct held_answer *answer);
