// A library that loads and starts CUPTI with the same code as the collector, so that `doctor` tries the one
// that `record` would use. It is apart from the command because it needs the toolkit to build.
#pragma once

#define CUPTI_TRIAL_LIBRARY "libcuadvise-cupti-trial.so"

struct cupti_trial {
    char path[4096];   // empty if none was loaded
    char problem[512]; // with the way to mend it; empty if CUPTI works
};

// Starts the driver and CUPTI for good, so call it in a process of its own.
__attribute__((visibility("default"))) void cupti_trial_run(struct cupti_trial *trial);
