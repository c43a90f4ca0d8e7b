// A call's place and its stack, as SARIF's objects.
#pragma once

#include "report/sarif/sarif_files.h"

// The user's line that made the call. Code scanning refuses a location without a file and a line, so a call
// without them is put at line 1 of its executable or library, with its function and address.
json_t *sarif_call_location(struct sarif_files *files, uint32_t event);

// An array with the one stack, or NULL if it has no frames.
json_t *sarif_stacks(struct sarif_files *files, uint32_t stack);

// Of a frame that has a file and a line.
json_t *sarif_line_location(struct sarif_files *files, const struct frame *frame);
