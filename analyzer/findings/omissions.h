// The one account of what an analysis could not judge, and why. No report may call a run clean, no gate pass,
// and no finding count as fixed, without asking here.
//
// Most omissions are about the whole recording. Those about single call paths come from doubts.h.
#pragma once

#include "analyzer/findings/analysis.h"

// Most long runs have this one, so not every command warns of it.
#define ESTIMATED_WORK_CAUSE "estimated_work"

// Adds those that the recording shows by itself.
void omissions_add_of_recording(struct analysis *analysis);

// The kinds of finding that may be missing anywhere in the run. With `counts_window`, also for the reason
// that the user had only a part recorded.
kind_set omissions_hidden_kinds(const struct analysis *analysis, bool counts_window);

// Whether a report has to list it as not judged. Otherwise it is a mere warning.
static inline bool omission_hides_something(const struct omission *omission)
{
    return omission->kinds != 0 || omission->distorts_savings;
}

// Whether the lack of a finding shows that there is nothing to find, in what the user had recorded.
bool analysis_judged_all(const struct analysis *analysis);
