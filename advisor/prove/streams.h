// Which stream or event a call is given, as far as the source shows that.
#pragma once

#include "advisor/flow/flow.h"

enum stream_kind_flag {
    MAY_BE_LEGACY = 1 << 0,
    MAY_BE_BLOCKING = 1 << 1, // it waits for the legacy stream, and that for it
    MAY_BE_NON_BLOCKING = 1 << 2,
    MAY_BE_ANY_STREAM = MAY_BE_LEGACY | MAY_BE_BLOCKING | MAY_BE_NON_BLOCKING,
};

struct handle {
    // Two with the same identity are the same handle, if `holder` was not written in between. 0 is unknown.
    uint32_t identity;
    uint32_t holder; // the cell that it was read from, if the identity rests on that; or 0
    unsigned kinds;  // of a stream
};

// 0 is the default stream.
struct handle handle_of(const struct flow *flow, struct step step, value_id value);

static inline bool handles_are_same(struct handle first, struct handle second)
{
    return first.identity != 0 && first.identity == second.identity;
}

// Whether what is put into one stream starts only after what is already in the other.
bool stream_follows(struct handle later, struct handle earlier);
