// The verdicts on all of a recording's events. Only calls that can wait, or that write, have room for one.
// All others share a blank, which must not be written to.
#pragma once

#include "analyzer/model/event_subset.h"
#include "analyzer/model/verdict.h"
#include "store/recording.h"

struct verdicts {
    struct event_subset may_wait;
    struct event_subset may_write;
    struct wait_verdict *waits;
    struct copy_verdict *copies;
    size_t wait_count; // with the blank
    size_t copy_count;
};

// All start as VERDICT_NONE.
void verdicts_init(struct verdicts *verdicts, const struct recording *recording);
void verdicts_free(struct verdicts *verdicts);

void verdicts_clear_waits(struct verdicts *verdicts);
void verdicts_clear_copies(struct verdicts *verdicts);

static inline struct wait_verdict *wait_verdict_of(const struct verdicts *verdicts, uint32_t event)
{
    return &verdicts->waits[event_subset_slot(&verdicts->may_wait, event)];
}

static inline struct copy_verdict *copy_verdict_of(const struct verdicts *verdicts, uint32_t event)
{
    return &verdicts->copies[event_subset_slot(&verdicts->may_write, event)];
}
