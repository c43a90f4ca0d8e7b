// A frontier says how far each stream is certain to have got when some operation is done. A point in a stream
// is an event's index plus one, so 0 is "nothing". A zeroed frontier is empty.
#pragma once

#include "analyzer/order/effort.h"
#include "support/array.h"

struct stream_point {
    uint32_t stream;
    uint32_t point;
};

// Sorted by stream.
typedef ARRAY(struct stream_point) frontier;

uint32_t frontier_point(const frontier *known, uint32_t stream);

// Whether `known` reaches at least as far in every stream.
bool frontier_includes(const frontier *known, const frontier *other);

// These charge their time and the frontier's memory to the effort.
void frontier_advance(frontier *known, struct stream_point reached, struct effort *effort);
void frontier_join(frontier *into, const frontier *from, struct effort *effort);
void frontier_copy(frontier *into, const frontier *from, struct effort *effort);
void frontier_follow_heirs(frontier *known, const uint32_t *heirs, struct effort *effort);
void frontier_free(frontier *known, struct effort *effort);
