// What to verify, and how.
#pragma once

#include "advisor/plan/plan.h"
#include "verifier/comparison.h"

// What `record` ran. It never comes from a recording, which may be anyone's.
struct noted_command {
    const char *folder;
    string_array words;
    int exit_status;
};

// The environment of `cuadvise run`. The "patched" program is then the original with these settings.
struct run_time_fixes {
    string_array settings; // none if there is nothing to fix
    int64_t saving_ns;     // predicted
};

struct verify_request {
    // The fixes at run time, or a diff of somebody's own, or else the edits of a plan.
    const struct run_time_fixes *unedited;
    const char *diff_path;
    const struct analysis *analysis;
    struct plan_request plan;

    const char *root;          // or NULL for that of the diff
    const char *build_command; // NULL for the fixes at run time
    string_array run_commands; // if there are none, the noted one is run
    struct noted_command noted;
    const char *input_path; // or NULL
    string_array output_paths;
    struct comparison_rules rules;
    const char *check_command; // or NULL
    unsigned timed_runs;
    int64_t timeout_ns; // or 0, for one that follows from the original's time
    bool keeps_scratch;

    const char *delay_library;
    void (*tell)(const char *progress);
};
