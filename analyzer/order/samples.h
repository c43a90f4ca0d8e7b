// Carries the verdict of a path's checked calls over to those that the collector skipped. Only "needed" is
// carried, and with a reason of its own: nothing is called needless, or patched, on a sample.
#pragma once

#include "analyzer/model/paths.h"
#include "analyzer/model/verdict_table.h"

void samples_judge_skipped(const struct recording *recording, const struct call_paths *paths,
                           struct verdicts *verdicts);
