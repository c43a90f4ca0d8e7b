// Prints the answers about first calls, overlap and occupancy. docs/schema has the JSON fields.
#pragma once

#include <stdio.h>

#include "analyzer/questions/concurrency.h"
#include "analyzer/questions/first_call.h"
#include "analyzer/questions/overlap.h"

void report_first_call_text(FILE *out, struct analysis *analysis, const struct first_call *answer);
void report_first_call_json(FILE *out, struct analysis *analysis, const struct first_call *answer);

void report_overlap_text(FILE *out, struct analysis *analysis, const struct overlap *overlap);
void report_overlap_json(FILE *out, struct analysis *analysis, const struct overlap *overlap);

void report_occupancy_text(FILE *out, struct analysis *analysis, const struct concurrency *concurrency);
void report_occupancy_json(FILE *out, struct analysis *analysis, const struct concurrency *concurrency);
