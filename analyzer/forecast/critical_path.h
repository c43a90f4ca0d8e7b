// The chain of host work, calls and GPU work that decides when a run ends, summed by source line.
#pragma once

#include "analyzer/findings/analysis.h"

enum activity {
    ACTIVITY_HOST, // the program's own work before the call
    ACTIVITY_CALL,
    ACTIVITY_GPU, // the work that the call issued, and the delay before it starts
};

struct critical_part {
    uint32_t event; // one of its calls
    enum activity activity;
    size_t count;
    int64_t time_ns;
    int64_t work_ns; // of that, with ACTIVITY_GPU, the time in which the work really ran
    int64_t turn_ns; // and that in which other ranks had the GPU
};

typedef ARRAY(struct critical_part) critical_path;

// Of the run with these changes, after start-up. The longest part comes first, and together they make the
// run.
critical_path critical_path_find(const struct analysis *analysis, const change_list *changes);

// The same of the unchanged run, with the parts of each process apart.
critical_path critical_path_find_by_process(const struct analysis *analysis);

const char *activity_name(enum activity activity);
