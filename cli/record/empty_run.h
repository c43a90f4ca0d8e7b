// Says why a run left nothing to record, and what to do about it.
#pragma once

#include "cli/record/record_options.h"
#include "store/recording.h"

// `signal_number` is the one that ended the program, or 0.
void explain_empty_run(const struct record_options *options, const struct recording *recording,
                       const char *spool, int signal_number);
