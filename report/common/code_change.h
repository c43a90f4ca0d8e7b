// The code that goes with a finding's advice.
#pragma once

#include <stdio.h>

#include "analyzer/findings/analysis.h"
#include "analyzer/findings/frameworks/advice_table.h"
#include "report/common/json_values.h"

// A line of C, or NULL if there is none or Python made the calls.
const char *native_example(struct arena *arena, const struct analysis *analysis,
                           const struct finding *finding);

// A framework's code before and after. It prints nothing without a row.
void print_code_change(FILE *out, const struct advice_row *row);

// JSON's null without a row.
json_t *json_code_change(const struct advice_row *row);
