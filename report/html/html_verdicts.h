// Why each call on the timeline is needed, needless or unknown. Calls that read alike share one entry.
#pragma once

#include <jansson.h>

#include "analyzer/findings/analysis.h"

struct html_verdicts {
    struct analysis *analysis;
    json_t *entries; // each a list of verdicts, on the call's bytes and on its waiting. The first is empty
    struct map numbers;
};

struct html_verdicts html_verdicts_begin(struct analysis *analysis);

// The number of this call's entry, which is added if it is new.
uint32_t html_verdicts_find(struct html_verdicts *verdicts, uint32_t event);

// Returns the entries. The caller releases them.
json_t *html_verdicts_end(struct html_verdicts *verdicts);
