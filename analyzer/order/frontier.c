#include "analyzer/order/frontier.h"

#include <string.h>

#include "analyzer/order/heirs.h"

static size_t position_of(const frontier *known, uint32_t stream)
{
    size_t low = 0;
    size_t high = known->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (known->items[middle].stream < stream)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t frontier_point(const frontier *known, uint32_t stream)
{
    size_t position = position_of(known, stream);
    return position < known->count && known->items[position].stream == stream ? known->items[position].point
                                                                              : 0;
}

bool frontier_includes(const frontier *known, const frontier *other)
{
    size_t position = 0;
    array_each (entry, other) {
        while (position < known->count && known->items[position].stream < entry->stream)
            position++;
        if (position == known->count || known->items[position].stream != entry->stream ||
            known->items[position].point < entry->point)
            return false;
    }
    return true;
}

static void resize(frontier *known, size_t count, struct effort *effort)
{
    effort_release(effort, known->capacity * sizeof *known->items);
    array_reserve(known, count);
    known->count = count;
    effort_hold(effort, known->capacity * sizeof *known->items);
}

void frontier_advance(frontier *known, struct stream_point reached, struct effort *effort)
{
    size_t position = position_of(known, reached.stream);
    if (position < known->count && known->items[position].stream == reached.stream)
        known->items[position].point = GREATER(known->items[position].point, reached.point);
    else
        frontier_join(known, &(frontier){&reached, 1, 1}, effort);
}

// Returns how many of the streams in `from` are missing in `into`.
static size_t raise_shared_streams(frontier *into, const frontier *from)
{
    struct stream_point *own = into->items;
    size_t own_count = into->count;
    size_t position = 0;
    size_t missing = 0;
    for (size_t i = 0, count = from->count; i < count; i++) {
        struct stream_point other = from->items[i];
        while (position < own_count && own[position].stream < other.stream)
            position++;
        if (position < own_count && own[position].stream == other.stream) {
            own[position].point = GREATER(own[position].point, other.point);
            position++;
        } else {
            missing++;
        }
    }
    return missing;
}

// From the back, so that no entry is overwritten before it has moved.
static void insert_missing_streams(frontier *into, const frontier *from, size_t missing)
{
    size_t own_left = into->count - missing;
    size_t other_left = from->count;
    while (missing > 0) {
        struct stream_point other = from->items[other_left - 1];
        if (own_left > 0 && into->items[own_left - 1].stream >= other.stream) {
            own_left--;
            other_left -= into->items[own_left].stream == other.stream;
            into->items[own_left + missing] = into->items[own_left];
        } else {
            other_left--;
            missing--;
            into->items[own_left + missing] = other;
        }
    }
}

void frontier_join(frontier *into, const frontier *from, struct effort *effort)
{
    effort_spend(effort, GREATER(into->count, from->count), STEPS_TO_MERGE_A_POINT);
    size_t missing = raise_shared_streams(into, from);
    if (missing == 0)
        return;
    resize(into, into->count + missing, effort);
    insert_missing_streams(into, from, missing);
}

void frontier_copy(frontier *into, const frontier *from, struct effort *effort)
{
    effort_spend(effort, from->count / 4, STEPS_TO_MERGE_A_POINT);
    resize(into, from->count, effort);
    if (from->count > 0)
        memcpy(into->items, from->items, from->count * sizeof *from->items);
}

void frontier_follow_heirs(frontier *known, const uint32_t *heirs, struct effort *effort)
{
    frontier inherited = {0};
    size_t kept = 0;
    effort_spend(effort, known->count, STEPS_TO_MERGE_A_POINT);
    array_each (entry, known) {
        if (heirs[entry->stream] == 0)
            known->items[kept++] = *entry;
        else
            frontier_advance(&inherited, (struct stream_point){heir_of(heirs, entry->stream), entry->point},
                             effort);
    }
    known->count = kept;
    frontier_join(known, &inherited, effort);
    frontier_free(&inherited, effort);
}

void frontier_free(frontier *known, struct effort *effort)
{
    effort_release(effort, known->capacity * sizeof *known->items);
    array_free(known);
}
