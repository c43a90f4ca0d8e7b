// Tries a patch in a scratch copy of the user's tree, and drops the edits that change what the program does.
#pragma once

#include "verifier/outcome.h"

// False if there is no verdict. The outcome must be freed either way. A signal that ends us does so in here,
// after the scratch folder is gone.
bool verification_run(struct outcome *outcome, const struct verify_request *request, struct error *error);
