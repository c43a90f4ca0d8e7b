// Whether two calls' GPU work could have run side by side, going by the memory that they and the calls
// between them use. It is an estimate for advice: no edit rests on it.
#pragma once

#include "store/recording.h"

struct independence {
    const struct recording *recording;
    bool *is_sliced; // for each allocation: kernels were given pointers into its middle
    struct dependents *recent;
};

void independence_init(struct independence *independence, const struct recording *recording);
void independence_free(struct independence *independence);

bool are_independent(struct independence *independence, uint32_t one, uint32_t other);
