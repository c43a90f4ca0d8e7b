// Prints what changed from one recording to another.
#pragma once

#include <stdio.h>

#include "analyzer/ci/run_difference.h"

void report_difference_text(FILE *out, const struct run_difference *difference);
void report_difference_json(FILE *out, const struct run_difference *difference);
