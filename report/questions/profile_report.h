// The output of `cuadvise profile`. docs/profile.md describes each format.
#pragma once

#include <stdio.h>

#include "analyzer/questions/profile.h"

void report_profile_text(FILE *out, const struct profile *profile);
void report_profile_json(FILE *out, const struct profile *profile);
void report_profile_csv(FILE *out, const struct profile *profile);
