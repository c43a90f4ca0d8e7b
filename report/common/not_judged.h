// What an analysis could not judge, as every report shows it.
#pragma once

#include "analyzer/findings/omissions.h"
#include "report/common/json_values.h"

// The heading and a line for each omission that hides something, or nothing. Returns whether there was one.
bool print_not_judged(FILE *out, const struct analysis *analysis, const char *heading);

// The same as a list of objects.
json_t *json_not_judged(const struct analysis *analysis);

// The texts of the omissions about the whole recording, whether they hide something or not.
json_t *json_warnings(const struct analysis *analysis);

// For an analysis without findings: "Nothing worth fixing", as far as that is known.
const char *describe_no_findings(struct arena *arena, const struct analysis *analysis);
