// What a loop's calls would cost with its fetched values kept on the device.
#pragma once

#include "advisor/rewrites/scalar_edit.h"

// Adds the changes to the edit's proposal.
void scalar_edit_predict(struct scalar_edit *edit);
