// What a report says of an MPI job as a whole, and of a finding's spread over its ranks.
#pragma once

#include "analyzer/questions/overview.h"
#include "report/common/json_values.h"

// These are NULL for a run that is no job.
const char *describe_balance(struct analysis *analysis);
const char *describe_critical_rank(struct analysis *analysis, const struct overview *overview);
const char *describe_sharing(struct analysis *analysis, const struct overview *overview);
const char *describe_spread(struct analysis *analysis, const struct call_path *path);

json_t *json_job(const struct analysis *analysis, const struct overview *overview);
json_t *json_spread(const struct analysis *analysis, const struct call_path *path);
