// Asks the rewrites what they can do about one finding, and keeps the best of each tier.
#pragma once

#include "advisor/plan/checker.h"

// A proposal that holds for every instance of its statement.
struct choice {
    proposal_list instances; // empty if there is none
    int64_t saving_ns;       // beside the accepted edits
};

struct choices {
    struct choice safe;
    struct choice likely;
    const char *reason; // if there is neither
};

struct choices choices_for_statement(const struct checker *checker, const struct finding *finding);
void choices_add_for_calls(const struct checker *checker, const struct finding *finding,
                           enum rewrite_turn turn, struct choices *choices);
void choices_free(struct choices *choices);

bool finding_has_rewrite(const struct finding *finding);

// What these changes save beside the accepted ones.
int64_t added_saving_ns(const struct rewrite_context *context, const change_list *more);
