#include "analyzer/questions/independence.h"

#include "analyzer/model/calls.h"

enum {
    MOST_EVENTS_BETWEEN = 256,
    MOST_FOLLOWED_TOUCHES = 64,
};

// The memory that the earlier call, and whatever depends on it, has used.
struct dependents {
    const struct touch *touches[MOST_FOLLOWED_TOUCHES];
    size_t count;
    bool includes_host;
};

void independence_init(struct independence *independence, const struct recording *recording)
{
    *independence = (struct independence){recording, allocate(recording->allocations.count, sizeof(bool))};
    array_each (touch, &recording->touches)
        independence->is_sliced[touch->allocation] |= touch->flags & TOUCH_WHOLE && touch->offset > 0;
}

void independence_free(struct independence *independence)
{
    free(independence->is_sliced);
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

static bool depends(const struct independence *independence, const struct dependents *dependents,
                    const struct event *event)
{
    for (size_t i = 0; i < event->touch_count; i++) {
        for (size_t known = 0; known < dependents->count; known++) {
            if (conflict(independence, dependents->touches[known],
                         event_touch(independence->recording, event, i)) &&
                !is_only_a_neighbour(independence->recording, event, i))
                return true;
        }
    }
    return false;
}

// False if there is no room.
static bool follow(const struct recording *recording, struct dependents *dependents,
                   const struct event *event)
{
    if (dependents->count + event->touch_count > MOST_FOLLOWED_TOUCHES)
        return false;
    for (size_t i = 0; i < event->touch_count; i++) {
        if (!is_only_a_neighbour(recording, event, i))
            dependents->touches[dependents->count++] = event_touch(recording, event, i);
    }
    return true;
}

// What the host writes after it has read a result may have been made from that.
static bool follow_between(const struct independence *independence, struct dependents *dependents,
                           const struct event *event)
{
    const struct recording *recording = independence->recording;
    bool is_dependent = depends(independence, dependents, event);
    if (event->operation == OP_HOST_ACCESS && event->touch_count > 0) {
        bool writes = event_touch(recording, event, 0)->flags & TOUCH_WRITE;
        dependents->includes_host |= is_dependent && !writes;
        is_dependent = dependents->includes_host && writes;
    }
    return !is_dependent || follow(recording, dependents, event);
}

static bool has_known_reach(const struct recording *recording, const struct event *event)
{
    return !(event->flags & EVENT_REACHES_ALL) && event_has_evidence(recording, event);
}

// Without evidence, only the program's use of two streams says so.
bool are_independent(const struct independence *independence, uint32_t one, uint32_t other)
{
    const struct recording *recording = independence->recording;
    const struct event *first = &recording->events.items[LESSER(one, other)];
    const struct event *last = &recording->events.items[GREATER(one, other)];
    if (first->context != last->context || last - first > MOST_EVENTS_BETWEEN)
        return false;
    if (!has_known_reach(recording, first) || !has_known_reach(recording, last))
        return first->stream != last->stream;
    struct dependents dependents; // clearing its touches would take longer than the rest
    dependents.count = 0;
    dependents.includes_host = false;
    if (!follow(recording, &dependents, first) || depends(independence, &dependents, last))
        return false;
    for (const struct event *event = first + 1; event < last; event++) {
        if (!follow_between(independence, &dependents, event))
            return false;
    }
    return !depends(independence, &dependents, last);
}
