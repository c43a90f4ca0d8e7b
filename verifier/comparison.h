// Compares one output of a run with the same output of several runs of the original program. What those runs
// agree on has to be the same. What they do not agree on is compared as far as it can be, and counted.
#pragma once

#include <regex.h>

#include "support/arena.h"
#include "support/array.h"
#include "support/text.h"

struct comparison_rules {
    double tolerance;       // relative, for every number
    ARRAY(regex_t) ignored; // lines that match one of these are left out
};

// The first `deciding_count` outputs decide what is constant. The rest, from runs that were slowed down, only
// widen the range of a number that varies anyway, which gives away a time without a label.
struct references {
    const struct text *const *outputs;
    size_t count;
    size_t deciding_count;
};

enum leniency {
    LENIENCY_TIME,        // a printed time differs, and was not compared
    LENIENCY_NEAR,        // a number varies a little, and had to stay near its range
    LENIENCY_VARIES,      // something varies freely, and was not compared
    LENIENCY_ORDER,       // lines come in any order, and were sorted
    LENIENCY_BINARY_DATA, // binary data varies, and only its size was compared
    LENIENCY_COUNT
};

struct comparison {
    const char *mismatch; // the first, or NULL
    struct lenient_lines {
        size_t count;
        const char *example;
    } lenient[LENIENCY_COUNT];
};

struct comparison compare_output(struct arena *arena, const struct comparison_rules *rules,
                                 const struct references *references, const struct text *output);
