#include "analyzer/findings/repeated_copies.h"

#include "analyzer/model/calls.h"
#include "analyzer/replay/timing.h"

// The GPU work so far that may write some memory.
struct writers {
    uint32_t last_event;
    int64_t end_ns;
};

struct search {
    const struct recording *recording;
    const struct lifetime *lifetimes;
    struct map *firsts;
    struct map last_copies; // by source, counted from 1
    struct writers *of_allocations;
    struct writers of_published;
    struct writers of_all;
};

static void add_writer(struct writers *writers, const struct recording *recording, uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    writers->last_event = index;
    writers->end_ns =
        event->flags & EVENT_UNTIMED ? INT64_MAX : GREATER(writers->end_ns, work_end_ns(recording, event));
}

static void note_writes(struct search *search, uint32_t index)
{
    const struct recording *recording = search->recording;
    const struct event *event = &recording->events.items[index];
    if (event->flags & (EVENT_REACHES_ALL | EVENT_STRAY_POINTER))
        add_writer(&search->of_all, recording, index);
    if (event->operation == OP_LAUNCH)
        add_writer(&search->of_published, recording, index);
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(recording, event, i);
        if (touch->flags & TOUCH_WRITE)
            add_writer(&search->of_allocations[touch->allocation], recording, index);
    }
}

// Work that was given to another stream before the download may still have run after it.
static bool all_precede(const struct writers *writers, const struct recording *recording, uint32_t download)
{
    return writers->last_event < download &&
           writers->end_ns <= work_start_ns(recording, &recording->events.items[download]);
}

static bool download_repeats(const struct search *search, const struct touch *source, uint32_t last)
{
    const struct recording *recording = search->recording;
    const struct allocation *allocation = &recording->allocations.items[source->allocation];
    bool is_symbol = allocation->kind == MEMORY_SYMBOL;
    bool is_published = is_symbol || search->lifetimes[source->allocation].published != NO_EVENT;
    return source->allocation != 0 && (allocation->kind == MEMORY_DEVICE || is_symbol) &&
           !(allocation->flags & ALLOCATION_SHARED) && all_precede(&search->of_all, recording, last) &&
           all_precede(&search->of_allocations[source->allocation], recording, last) &&
           (!is_published || all_precede(&search->of_published, recording, last));
}

static bool upload_repeats(const struct search *search, uint32_t index, uint32_t last)
{
    const struct event *events = search->recording->events.items;
    return events[index].flags & EVENT_SOURCE_SAME &&
           search->lifetimes[event_touch(search->recording, &events[last], 0)->allocation].freed < index;
}

static void add_copy(struct search *search, uint32_t index)
{
    const struct recording *recording = search->recording;
    const struct event *event = &recording->events.items[index];
    enum direction direction = copy_direction(recording, event);
    if (event->touch_count != 2 || (direction != DIRECTION_UPLOAD && direction != DIRECTION_DOWNLOAD))
        return;
    const struct touch *source = event_touch(recording, event, 1);
    uint64_t key =
        hash_pair(hash_pair(source->allocation, source->offset), hash_pair(source->bytes, source->row_bytes));
    uint32_t last = map_get(&search->last_copies, key) - 1;
    map_put(&search->last_copies, key, index + 1);
    if (last == NO_EVENT || event_process(recording, last) != event_process(recording, index))
        return;
    if (direction == DIRECTION_UPLOAD ? upload_repeats(search, index, last)
                                      : download_repeats(search, source, last)) {
        uint32_t first = map_get(search->firsts, last);
        map_put(search->firsts, index, first != 0 ? first : last + 1);
    }
}

void repeated_copies_find(struct map *firsts, const struct recording *recording,
                          const struct lifetime *lifetimes)
{
    struct search search = {recording, lifetimes, firsts};
    search.of_allocations = allocate(recording->allocations.count, sizeof *search.of_allocations);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if (!event_took_effect(event) || !event_has_evidence(recording, event))
            continue;
        if (event->operation == OP_COPY)
            add_copy(&search, i);
        note_writes(&search, i);
    }
    free(search.of_allocations);
    map_free(&search.last_copies);
}
