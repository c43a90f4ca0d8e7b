// The environment under which a program is fixed as it runs. `run` and `verify` share it.
#pragma once

#include "analyzer/findings/analysis.h"
#include "run_protocol.h"

#define DEFAULT_KEPT_BYTES ((uint64_t)1 << 30)

struct run_choices {
    unsigned fixes;
    bool tries_everywhere;
    uint64_t kept_bytes;
    bool is_quiet;
};

// NULL, with a message, if this build lacks the library.
const char *run_library(struct arena *arena);

// The places at which these fixes pay, or "". `saving_ns` gets the predicted saving, unless it is NULL.
const char *run_sites_text(struct arena *arena, const struct analysis *analysis, unsigned fixes,
                           int64_t *saving_ns);

// The setting that holds the plan, or NULL if there is nothing to fix.
const char *run_plan_setting(struct arena *arena, const struct run_choices *choices, const char *sites);
