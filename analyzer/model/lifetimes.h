// The life of each allocation: when it was made, used and freed, and whether kernels can reach it unnamed.
#pragma once

#include "store/recording.h"

// Events are NO_EVENT where there is none.
struct lifetime {
    uint32_t allocated;
    uint32_t freed;
    uint32_t published; // from this event on, any kernel may reach it
    uint32_t last_use;  // by the GPU, through an argument or a copy
    uint32_t stream;    // of all those uses, or SEVERAL_STREAMS, or 0
    bool may_be_used_unseen;
    bool
        is_suspect; // published only since no kernel names it, and some pointer may have been moved out of it
};

// One for each allocation. The caller frees them.
struct lifetime *lifetimes_find(const struct recording *recording);
