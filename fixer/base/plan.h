// Which fixes are on, the sites at which they pay, and what has been done at each.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "run_protocol.h"

enum deed {
    DEED_REUSED,
    DEED_SKIPPED_WAIT,
    DEED_NARROWED_WAIT,
    DEED_STAGED,
    DEED_AVOIDED_COPY,
    DEED_IN_GRAPH,
    DEED_KEPT_WAIT,
    DEED_COUNT
};

struct site {
    unsigned fixes;
    uintptr_t offset;
    const char *module;
    const char *label;
    _Atomic uint64_t counts[DEED_COUNT];
    _Atomic(const char *) why_wait_was_kept; // the last time
};

extern struct plan {
    char *text; // the sites point into it, and a program's leak checker must find it
    unsigned enabled;
    size_t most_kept_bytes;
    bool is_quiet;
    struct site elsewhere; // its fixes are tried at all calls
    unsigned fixes_at_sites;
    size_t site_count;
    struct site sites[MOST_RUN_SITES];
} plan;

// False if the environment has no plan that this library understands.
bool plan_read(void);

bool fix_is_on(enum run_fix fix);

// For good. The reason is a clause for the user, and has to last.
void fixes_turn_off(unsigned fixes, const char *reason);

// NULL if it is on, or was never planned.
const char *fix_why_off(enum run_fix fix);

// While a stream is captured into a graph, most calls that a fix makes are illegal, so all fixes rest.
void fixes_pause(void);
void fixes_resume(void);
void fixes_resume_all(void);
bool fixes_are_paused(void);

static inline void site_count_deed(struct site *site, enum deed deed)
{
    atomic_fetch_add_explicit(&site->counts[deed], 1, memory_order_relaxed);
}
