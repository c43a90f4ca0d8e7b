#include "analyzer/questions/independence.h"

#include <string.h>

#include "analyzer/model/calls.h"

enum {
    MOST_EVENTS_BETWEEN = 256,
    MOST_FOLLOWED_TOUCHES = 64,
    REMEMBERED_CALLS = 256,
};

// The memory that the earlier call, and whatever depends on it, has used. One call is asked about with many
// later ones, so the search goes on from where it stopped.
struct dependents {
    const struct event *first;
    const struct event *next; // to follow
    bool includes_host;
    bool are_too_many;
    uint64_t allocation_bits; // rules out most touches without a search
    size_t count;
    const struct touch *touches[MOST_FOLLOWED_TOUCHES];
};

void independence_init(struct independence *independence, const struct recording *recording)
{
    *independence = (struct independence){recording, allocate(recording->allocations.count, sizeof(bool)),
                                          allocate(REMEMBERED_CALLS, sizeof(struct dependents))};
    array_each (touch, &recording->touches)
        independence->is_sliced[touch->allocation] |= touch->flags & TOUCH_WHOLE && touch->offset > 0;
}

void independence_free(struct independence *independence)
{
    free(independence->is_sliced);
    free(independence->recent);
}

// A kernel may use all of a buffer. Where the program cuts one into chunks, it is taken to keep to the chunk
// that it points to.
static bool conflict(const struct independence *independence, const struct touch *one,
                     const struct touch *other)
{
    unsigned flags = one->flags | other->flags;
    if (one->allocation != other->allocation || !(flags & TOUCH_WRITE))
        return false;
    if (flags & TOUCH_WHOLE && !independence->is_sliced[one->allocation])
        return true;
    return one->offset < other->offset + GREATER(other->bytes, 1) &&
           other->offset < one->offset + GREATER(one->bytes, 1);
}

// A pointer to the start of one buffer is also the end of its neighbour, which is listed next to be safe.
// Format 1 does not mark that as a guess.
static bool is_only_a_neighbour(const struct recording *recording, const struct event *event, size_t index)
{
    const struct touch *touch = event_touch(recording, event, index);
    if (touch->flags & TOUCH_GUESSED)
        return true;
    return index > 0 && touch->flags & TOUCH_WHOLE &&
           touch_end(recording, touch) == touch_address(recording, touch - 1);
}

static uint64_t allocation_bit(const struct touch *touch)
{
    return 1ULL << touch->allocation % 64;
}

static bool conflicts_with_any(const struct independence *independence, const struct dependents *dependents,
                               const struct touch *touch)
{
    if (!(dependents->allocation_bits & allocation_bit(touch)))
        return false;
    for (size_t known = dependents->count; known-- > 0;) {
        if (conflict(independence, dependents->touches[known], touch))
            return true;
    }
    return false;
}

static bool depends(const struct independence *independence, const struct dependents *dependents,
                    const struct event *event)
{
    for (size_t i = 0; i < event->touch_count; i++) {
        if (conflicts_with_any(independence, dependents, event_touch(independence->recording, event, i)) &&
            !is_only_a_neighbour(independence->recording, event, i))
            return true;
    }
    return false;
}

static void follow(const struct recording *recording, struct dependents *dependents,
                   const struct event *event)
{
    dependents->are_too_many = dependents->count + event->touch_count > MOST_FOLLOWED_TOUCHES;
    for (size_t i = 0; i < event->touch_count && !dependents->are_too_many; i++) {
        if (is_only_a_neighbour(recording, event, i))
            continue;
        dependents->touches[dependents->count++] = event_touch(recording, event, i);
        dependents->allocation_bits |= allocation_bit(event_touch(recording, event, i));
    }
}

// What the host writes after it has read a result may have been made from that.
static void follow_between(const struct independence *independence, struct dependents *dependents,
                           const struct event *event)
{
    const struct recording *recording = independence->recording;
    bool is_dependent = depends(independence, dependents, event);
    if (event->operation == OP_HOST_ACCESS && event->touch_count > 0) {
        bool writes = event_touch(recording, event, 0)->flags & TOUCH_WRITE;
        dependents->includes_host |= is_dependent && !writes;
        is_dependent = dependents->includes_host && writes;
    }
    if (is_dependent)
        follow(recording, dependents, event);
}

// What is known of the dependents of `first`, from calls before `last`.
static struct dependents *dependents_so_far(struct independence *independence, const struct event *first,
                                            const struct event *last)
{
    const struct recording *recording = independence->recording;
    struct dependents *dependents =
        &independence->recent[(size_t)(first - recording->events.items) % REMEMBERED_CALLS];
    if (dependents->first == first && dependents->next <= last)
        return dependents;
    memset(dependents, 0,
           offsetof(struct dependents, touches)); // clearing those would take longer than the rest
    dependents->first = first;
    dependents->next = first + 1;
    follow(recording, dependents, first);
    return dependents;
}

static bool has_known_reach(const struct recording *recording, const struct event *event)
{
    return !(event->flags & EVENT_REACHES_ALL) && event_has_evidence(recording, event);
}

// Without evidence, only the program's use of two streams says so.
bool are_independent(struct independence *independence, uint32_t one, uint32_t other)
{
    const struct recording *recording = independence->recording;
    const struct event *first = &recording->events.items[LESSER(one, other)];
    const struct event *last = &recording->events.items[GREATER(one, other)];
    if (first->context != last->context || last - first > MOST_EVENTS_BETWEEN)
        return false;
    if (!has_known_reach(recording, first) || !has_known_reach(recording, last))
        return first->stream != last->stream;
    struct dependents *dependents = dependents_so_far(independence, first, last);
    if (dependents->are_too_many || depends(independence, dependents, last))
        return false;
    while (dependents->next < last && !dependents->are_too_many)
        follow_between(independence, dependents, dependents->next++);
    return !dependents->are_too_many && !depends(independence, dependents, last);
}
