// What a script's line was doing when it made a finding's calls, and which rows of advice suit that.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/findings/frameworks/advice_table.h"

struct situation {
    const struct analysis *analysis;
    const struct finding *finding;
    const char *copy;   // one of the words that advice.txt lists
    const char *kernel; // the last that the line launched before the call, or ""
};

struct situation situation_of(const struct analysis *analysis, const struct finding *finding);

// It leaves the row's framework to the caller.
bool situation_fits(const struct situation *situation, const struct advice_row *row);
