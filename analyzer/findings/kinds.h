// The kinds of finding: each one's detector, and its manual.
#pragma once

#include "analyzer/findings/analysis.h"

// In the order in which they look at a call path.
extern const struct detector *const detectors[];
extern const size_t detector_count;

// `pattern` is a kind, a family such as "sync", or a shell pattern.
bool kind_matches(const char *kind, const char *pattern);
bool kind_is_among(const char *kind, const string_array *patterns);

// Whether it calls something needless, which takes memory evidence.
bool kind_rests_on_evidence(const char *kind);

// What it means, how to fix it, and code before and after, as lines. NULL if there is no such kind.
const char *kind_manual(struct arena *arena, const char *kind);
