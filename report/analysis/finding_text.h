// A finding as a compiler's diagnostic.
#pragma once

#include <stdio.h>

#include "analyzer/findings/analysis.h"

// Its findings, the command to run next, and an empty line. `recording_option` is " -i FILE", or "".
void print_finding_group(FILE *out, struct analysis *analysis, const struct finding_group *group,
                         const char *recording_option);

// How many findings the groups from this one on show, where those that read alike are shown as one.
size_t count_headlines(const struct analysis *analysis, size_t first_group);

// One line: its first finding, with the whole group's saving.
void print_group_headline(FILE *out, struct analysis *analysis, const struct finding_group *group);

// The path's source line, and a line on its calls.
void print_call_path(FILE *out, struct analysis *analysis, const struct call_path *path);

// "saves about 5 ms (3% of the run)"
const char *describe_saving(struct analysis *analysis, struct saving saving, bool is_rough);
