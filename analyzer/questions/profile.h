// Where the time of the calls went, and what the GPU ran, as it was recorded.
#pragma once

#include "analyzer/findings/analysis.h"

struct profile_options {
    bool by_line;
    bool uses_driver_names; // cuMemFree for cudaFree
};

struct call_total {
    const char *name;
    const struct frame *site; // with `by_line`; otherwise NULL
    uint64_t calls;
    int64_t total_ns;
    int64_t waiting_ns; // for earlier GPU work, also where the call is no wait by name
};

struct work_total {
    const char *name; // of the kernel; or "upload", "download", "device copy" or "memset"
    const struct frame *site;
    bool is_kernel;
    uint64_t count;
    uint64_t bytes;
    int64_t total_ns;
    uint64_t estimated_count; // of `count`, those that were not timed
};

typedef ARRAY(struct call_total) call_totals;

// Each list has the longest first.
struct profile {
    const struct recording *recording;
    call_totals overall;
    call_totals *of_thread;
    ARRAY(struct work_total) works;
};

void profile_make(struct profile *profile, const struct analysis *analysis,
                  const struct profile_options *options);
void profile_free(struct profile *profile);

// "cudaFree at solver.cu:88", or the name alone without a site.
const char *name_at_site(struct arena *arena, const struct recording *recording, const char *name,
                         const struct frame *site);
