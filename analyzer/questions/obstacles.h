// What kept one piece of GPU work from starting while an earlier one still ran.
#pragma once

#include "analyzer/findings/analysis.h"
#include "analyzer/questions/readiness.h"

enum obstacle_kind {
    OBSTACLE_NONE, // the program's own order of things, or nothing that is known
    OBSTACLE_SAME_STREAM,
    OBSTACLE_LEGACY_STREAM,
    OBSTACLE_PAGEABLE,
    OBSTACLE_BUSY_ENGINE,
    OBSTACLE_HOST_WAITS,
    OBSTACLE_HOST_LATE,
};

struct obstacle {
    enum obstacle_kind kind;
    uint32_t event;  // the call to change
    int64_t most_ns; // that its removal could let overlap
};

struct obstacle_course {
    const struct analysis *analysis;
    const struct readiness *readiness;
    work_list works; // of one device
};

// The works are given by their positions. Of several obstacles, it gives the first on the later one's way.
struct obstacle obstacle_between(const struct obstacle_course *course, size_t earlier, size_t later);

const char *obstacle_name(enum obstacle_kind kind);
const char *obstacle_cause(enum obstacle_kind kind);
const char *obstacle_advice(enum obstacle_kind kind);
