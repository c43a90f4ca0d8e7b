// Puts the verdicts on a call path into words.
#pragma once

#include "analyzer/findings/analysis.h"

// The calls of one path that share a reason.
struct tally {
    enum reason reason;
    size_t count;
    uint32_t example;
};

struct path_verdicts {
    size_t counts[VERDICT_STATE_COUNT];
    struct tally by_reason[REASON_COUNT];
};

// Of its calls as copies if they are copies or memsets, or else as waits.
struct path_verdicts count_verdicts(const struct analysis *analysis, const struct call_path *path);

// The commonest reason among those of one state. Its count is 0 if there is none.
struct tally commonest_reason(const struct path_verdicts *verdicts, enum verdict_state state);

// "the host reads `result` at main.cu:52"
const char *explain_verdict(struct analysis *analysis, uint32_t event);
const char *explain_wait(struct analysis *analysis, uint32_t event);

// The event's place. If the other event has the same one, as in a wrapper, it adds the caller that differs.
const char *place_apart_from(struct analysis *analysis, uint32_t event, uint32_t other);

// The event that the verdict on this one points to, or NO_EVENT.
uint32_t verdict_witness(const struct analysis *analysis, uint32_t event);

// "`result`", from the line that allocated it, or else a plain word.
const char *name_allocation(struct analysis *analysis, uint32_t allocation);

// Whether a path is one of waits, copies or memsets that took effect.
bool path_has_verdicts(const struct analysis *analysis, const struct call_path *path);
