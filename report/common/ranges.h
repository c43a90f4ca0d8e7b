// How uncertain a saving is, in each format.
#pragma once

#include "analyzer/findings/saving_range.h"
#include "report/common/json_values.h"

// Its two ends, or null if it is unknown.
json_t *json_range(struct saving_range range);

// "120 ms to 170 ms, as ...", or NULL unless it is wide.
const char *describe_range(struct arena *arena, struct saving_range range);

// Prints a line with the label and that, if there is anything to tell.
void print_range(FILE *out, const char *label, struct saving_range range);
