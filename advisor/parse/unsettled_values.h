// Constants whose value the build may have had otherwise, because it comes from an open `#if`.
#pragma once

#include "advisor/parse/annotate.h"
#include "advisor/parse/conditionals.h"

// Of one parse. A zeroed one is empty.
struct unsettled_values {
    expansion_array places; // the open groups, and the uses of macros that depend on them
    struct map verdicts;    // by declaration
};

void unsettled_values_find(struct unsettled_values *values, const struct conditionals *conditionals,
                           const expansion_array *expansions);
void unsettled_values_free(struct unsettled_values *values);

// Whether an expression names such a variable or enumerator, or one that is worked out from those.
bool names_unsettled_value(struct unsettled_values *values, struct parse *parse, CXCursor name);
