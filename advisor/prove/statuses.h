// What the program does with the status of a CUDA call, however its checks are written.
#pragma once

#include "advisor/flow/flow.h"

enum failure_handling {
    FAILURE_IS_IGNORED = 1,
    FAILURE_IS_TESTED,
    FAILURE_ENDS_PROGRAM, // on every path, with a failing status and before any more work for the GPU
};

// For a DO_STATUS.
enum failure_handling handling_of_failure(const struct flow *flow, struct step status);

// For a DO_STATUS: whether a failure ends the program or prints a message, on every path.
bool failure_is_shown(const struct flow *flow, struct step status);

// For a call of CUDA: the weakest of all its instances. It is ignored only if nothing takes its status.
enum failure_handling handling_of_call(const struct flow *flow, const struct node *call);

// For a statement that makes one call, itself or in a helper: the weakest of all its instances.
enum failure_handling handling_in_statement(const struct flow *flow, const struct node *statement);

// Whether the program comes to the statement only after a CUDA call whose failure would have ended it.
bool follows_vital_call(const struct flow *flow, const struct node *statement);

// What one instance of a statement does if all its CUDA calls succeed.
struct successful_run {
    step_array steps;   // with those of the functions that it calls
    bool may_leave;     // by a jump, an exception or an exit
    bool may_skip_call; // some path makes no wait, copy, allocation, free or error query
};

// `start` is the statement's DO_ENTER. The caller frees the steps.
struct successful_run run_successfully(const struct flow *flow, struct step start);

enum statement_role {
    DOES_MORE,
    MAY_MAKE_CALL, // under a condition in its macro or helper
    MAKES_CALL,
};

// Whether a statement does nothing but one CUDA call of these effects, and handles its failure.
enum statement_role role_of_statement(const struct flow *flow, const struct node *statement,
                                      unsigned effect_flag);

static inline bool statement_only_makes_call(const struct flow *flow, const struct node *statement,
                                             unsigned effect_flag)
{
    return role_of_statement(flow, statement, effect_flag) == MAKES_CALL;
}
