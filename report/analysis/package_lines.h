// The lines inside Python packages that made the calls of findings.
#pragma once

#include <stdio.h>

#include "analyzer/findings/analysis.h"

typedef ARRAY(const struct finding *) finding_list;

// "transformers/generation/utils.py:383 in __call__"
const char *describe_package_line(struct arena *arena, const struct recording *recording,
                                  const struct frame *frame);

// Those with the most calls. It prints nothing if no package made any.
void print_package_lines(FILE *out, struct analysis *analysis, const finding_list *findings);
