// Recognizes the findings of one run in another, whose sources may have been edited in between.
#pragma once

#include "analyzer/findings/analysis.h"

// All that it takes. A text that is not known is empty.
struct known_finding {
    const char *id;
    const char *kind;
    const char *api;
    const char *file;
    const char *function;
    const char *source; // the line's text
};

typedef ARRAY(struct known_finding) known_finding_list;

#define NO_MATCH SIZE_MAX

// The texts live in the analysis or its recording.
struct known_finding known_path(struct analysis *analysis, const struct call_path *path, const char *id,
                                const char *kind);
struct known_finding known_finding_of(struct analysis *analysis, const struct finding *finding);
known_finding_list known_findings_of(struct analysis *analysis);

// A doubt is known like a finding, with a kind that tells only what was doubted.
const char *known_doubt_kind(enum doubted doubted);
struct known_finding known_doubt_of(struct analysis *analysis, const struct doubt *doubt);

// The same for all findings at one line's calls of one function.
uint64_t known_line_key(const struct known_finding *finding);

// For each later finding, the position of the earlier one that it is, or NO_MATCH; to be freed. They go by
// their IDs. One whose callers were edited has a new ID, so those that are left go by their own line. No
// earlier finding stands for two: a new caller of a wasteful helper is new.
size_t *known_findings_match(const known_finding_list *earlier, const known_finding_list *later);
