// Changes beyond the findings, as a user asks for them. docs/replay.md has their syntax and their models.
#pragma once

#include "analyzer/findings/analysis.h"

// In the order in which they apply: a copy that was pinned gains from a faster link.
enum what_if_kind {
    WHAT_IF_PINNED,
    WHAT_IF_LINK,
    WHAT_IF_KERNEL,
    WHAT_IF_FREE_LAUNCHES,
    WHAT_IF_KIND_COUNT
};

struct what_if {
    const char *text;
    enum what_if_kind kind;
    const char *subject; // a pattern for kernels' names, or a place; NULL for all
    double speed;        // as a multiple of the recorded one
};

bool what_if_parse(struct what_if *what_if, struct arena *arena, const char *text, struct error *error);

// Adds to the changes, on top of what they already do. Returns how many calls that was about.
size_t what_if_apply(const struct what_if *what_if, struct analysis *analysis, change_list *changes);
