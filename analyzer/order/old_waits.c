#include "analyzer/order/old_waits.h"

#include "analyzer/model/verdict.h"

// Of the waits beneath a node. Waits come in about the order of their points, so the bounds are tight. Zeroed
// ones hold nothing, which is why the lowest `from` is kept as its complement.
struct old_wait_bounds {
    uint32_t inverted_from;
    uint32_t to;
    uint32_t last_to; // among those with `is_last`
};

static void update(struct old_waits *set, size_t position)
{
    const struct old_wait *wait = &set->waits[position];
    size_t node = set->capacity + position;
    set->bounds[node] = wait->to == 0
                            ? (struct old_wait_bounds){0}
                            : (struct old_wait_bounds){~wait->from, wait->to, wait->is_last ? wait->to : 0};
    for (node /= 2; node > 0; node /= 2) {
        const struct old_wait_bounds *left = &set->bounds[2 * node];
        const struct old_wait_bounds *right = left + 1;
        set->bounds[node] =
            (struct old_wait_bounds){GREATER(left->inverted_from, right->inverted_from),
                                     GREATER(left->to, right->to), GREATER(left->last_to, right->last_to)};
    }
}

static void widen(struct old_wait *known, struct old_wait other)
{
    known->stream = known->stream == other.stream ? other.stream : SEVERAL_STREAMS;
    known->from = LESSER(known->from, other.from);
    known->to = GREATER(known->to, other.to);
    known->is_last |= other.is_last;
}

void old_waits_add(struct old_waits *set, struct old_wait wait)
{
    uint32_t position = map_get(&set->positions, wait.wait);
    if (position != 0 && set->waits[position - 1].to != 0) {
        widen(&set->waits[position - 1], wait);
        update(set, position - 1);
        return;
    }
    if (set->count == set->capacity) {
        struct old_waits larger = {.capacity = GREATER(2 * set->capacity, 4)};
        larger.waits = allocate(larger.capacity, sizeof *larger.waits);
        larger.bounds = allocate(2 * larger.capacity, sizeof *larger.bounds);
        old_waits_move(&larger, set);
        *set = larger;
    }
    set->waits[set->count] = wait;
    update(set, set->count++);
    map_put(&set->positions, wait.wait, (uint32_t)set->count);
}

// Returns the node of one that matches, or 0.
static size_t find(const struct old_waits *set, size_t node, struct point_range range)
{
    const struct old_wait_bounds *bounds = &set->bounds[node];
    if (~bounds->inverted_from >= range.last || (bounds->to < range.last && bounds->last_to < range.first))
        return 0;
    if (node >= set->capacity)
        return node;
    size_t found = find(set, 2 * node, range);
    return found != 0 ? found : find(set, 2 * node + 1, range);
}

bool old_waits_take(struct old_waits *set, struct point_range range, struct old_wait *taken)
{
    size_t node = set->count > 0 ? find(set, 1, range) : 0;
    if (node == 0)
        return false;
    *taken = set->waits[node - set->capacity];
    set->waits[node - set->capacity].to = 0;
    update(set, node - set->capacity);
    return true;
}

void old_waits_move(struct old_waits *into, struct old_waits *from)
{
    for (size_t i = 0; i < from->count; i++) {
        if (from->waits[i].to != 0)
            old_waits_add(into, from->waits[i]);
    }
    old_waits_free(from);
}

void old_waits_free(struct old_waits *set)
{
    free(set->waits);
    free(set->bounds);
    map_free(&set->positions);
    *set = (struct old_waits){0};
}
