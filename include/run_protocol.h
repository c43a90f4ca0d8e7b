// What `cuadvise run` tells the library that it preloads. It is all in one variable, so that a launcher can
// pass it to another host:
//
//     VERSION,ENABLED,EVERYWHERE,KEPT_BYTES,QUIET;FIXES,OFFSET,MODULE,LABEL;FIXES,…
//
// Numbers are hexadecimal. ENABLED, EVERYWHERE and FIXES are sets of fixes. After the settings come the
// sites: a driver call belongs to one if it is made under the call at that offset of the module with that
// file name.
#pragma once

#define RUN_PLAN_VARIABLE "CUADVISE_RUN_PLAN"

// A file to which the library appends its lines, in the place of standard error.
#define RUN_LOG_VARIABLE "CUADVISE_RUN_LOG"
#define RUN_LINE_PREFIX "cuadvise: "

// A process's summary has one of these.
#define RUN_LINE_NOTHING "no call was changed"
#define RUN_LINE_TOTAL "in all, changed "

enum {
    RUN_PLAN_VERSION = 1,
    MOST_RUN_SITES = 256,
};

enum run_fix {
    FIX_ALLOCATIONS = 1 << 0,
    FIX_WAITS = 1 << 1,
    FIX_COPIES = 1 << 2,
    FIX_GRAPHS = 1 << 3,
    EVERY_FIX = (1 << 4) - 1,
};

// The limits of the fixes, which the plan has to know to predict them.
enum {
    LEAST_STAGED_BYTES = 256 << 10,
    MIRRORED_NEIGHBOURS_BYTES = 2 << 10, // on each side of a small download
    LARGEST_KEPT_MANAGED_BYTES = 256 << 10,
    LAUNCHES_BEFORE_GRAPHS = 256, // in the returns of one run
    LONGEST_PAUSE_IN_A_RUN_NS = 15000,
    LEAST_LAUNCHES_IN_A_GRAPH = 4,
    LAUNCHES_IN_A_GRAPH = 32,
};
