// Tries a patch in a scratch copy of the user's tree, and drops the edits that change what the program does.
#pragma once

#include "verifier/trial.h"

struct rejection {
    const struct finding *finding; // NULL for a diff of the user's own
    const char *action;            // likewise
    const char *reason;            // may have several lines
};

struct verification {
    struct arena arena;
    bool has_passed;      // whether some patch did; the next three describe it
    struct plan *plan;    // NULL for a diff of the user's own; without edits, if there was none to try
    struct text own_diff; // as it was given
    struct trial trial;   // with no caveats of its own
    ARRAY(struct rejection) rejections;
    string_array caveats; // what the verdict does not cover
};

// False if there is no verdict. It must be freed either way. A signal that ends us does so in here, after the
// scratch folder is gone.
bool verification_run(struct verification *verification, const struct verify_request *request,
                      struct error *error);
void verification_free(struct verification *verification);

// Whether the plan has an edit of its own for the finding with this index.
bool plan_has_edit_for(const struct plan *plan, size_t finding);
size_t plan_count_edits(const struct plan *plan);
