// The kinds of finding: each one's detector, and its manual.
#pragma once

#include "analyzer/findings/analysis.h"

// In the order in which they look at a call path.
extern const struct detector *const detectors[];
extern const size_t detector_count;

// `pattern` is a kind, a family such as "sync", or a shell pattern.
bool kind_matches(const char *kind, const char *pattern);
bool kind_is_among(const char *kind, const string_array *patterns);

kind_set kind_of(const struct detector *detector);
kind_set kinds_among(const string_array *patterns);

// Takes shell patterns, with spaces between them.
kind_set kinds_matching(const char *patterns);

// Those that call something needless, which takes memory evidence.
#define KINDS_THAT_NEED_EVIDENCE \
    "sync.* copy.duplicate copy.round_trip copy.reupload copy.refetch copy.partial *.unread *.unused"
bool kind_rests_on_evidence(const char *kind);

// What it means, how to fix it, and code before and after, as lines. NULL if there is no such kind.
const char *kind_manual(struct arena *arena, const char *kind);
