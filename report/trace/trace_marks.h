// Which findings are about a call. A finding is about those calls of its path that its fix would change, so
// the one needed wait of a wasteful loop has no mark. If its fix changes none of them, it is about all.
#pragma once

#include "analyzer/findings/analysis.h"
#include "support/text.h"

struct trace_marks {
    const struct analysis *analysis;
    struct arena arena;
    struct marked_calls **of_path; // a list for each call path
};

void trace_marks_init(struct trace_marks *marks, const struct analysis *analysis);
void trace_marks_free(struct trace_marks *marks);

// Appends " [sync.unnecessary 3f9a1c]" for each finding that is about the event.
void trace_marks_append(const struct trace_marks *marks, uint32_t event, struct text *name);

// The first call that the finding is about.
uint32_t trace_marks_first_call(const struct trace_marks *marks, const struct finding *finding);
