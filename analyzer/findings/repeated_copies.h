// Copies that move the same bytes from the same source as an earlier one, to a destination that lacks them.
// Unlike a duplicate, such a copy is needed as the program stands: it can go only if the earlier one's
// destination is kept, and used in its place.
#pragma once

#include "analyzer/model/lifetimes.h"
#include "support/map.h"

// Maps each such upload or download to the first copy of its bytes, counted from 1. An upload counts if the
// collector found its bytes the same, and their last destination was freed. A download counts if nothing that
// can write its source has run since.
void repeated_copies_find(struct map *firsts, const struct recording *recording,
                          const struct lifetime *lifetimes);
