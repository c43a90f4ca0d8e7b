#include "analyzer/model/lifetimes.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/verdict.h"

// The launches that had an allocation as an argument.
struct naming {
    uint32_t count;
    uint32_t last;
};

struct sightings {
    struct naming certain;
    struct naming possible; // with the guesses
    bool lived_with_moved_pointer;
};

struct survey {
    const struct recording *recording;
    struct lifetime *lifetimes;
    struct sightings *sightings; // of each allocation
    uint32_t last_launch;
    bool has_unscanned_memory;
    uint32_t last_wildcard;      // the last call that may reach anything, counted from 1
    uint32_t last_moved_pointer; // likewise, the last with a pointer that may have left its allocation
};

static void publish(struct lifetime *lifetime, uint32_t index)
{
    lifetime->published = LESSER(lifetime->published, index);
    lifetime->may_be_used_unseen = true;
}

static void note_touch(struct survey *survey, uint32_t index, const struct touch *touch)
{
    const struct event *event = &survey->recording->events.items[index];
    struct lifetime *lifetime = &survey->lifetimes[touch->allocation];
    if (touch->flags & TOUCH_PUBLISHED) {
        publish(lifetime, index);
        return;
    }
    if (event->operation == OP_LAUNCH) {
        struct sightings *seen = &survey->sightings[touch->allocation];
        seen->possible = (struct naming){seen->possible.count + 1, index};
        if (!(touch->flags & TOUCH_GUESSED))
            seen->certain = (struct naming){seen->certain.count + 1, index};
    }
    lifetime->last_use = index;
    lifetime->stream =
        lifetime->stream == 0 || lifetime->stream == event->stream ? event->stream : SEVERAL_STREAMS;
}

// At its free, or at the end of the recording.
static void end_life(struct survey *survey, uint32_t allocation)
{
    struct lifetime *lifetime = &survey->lifetimes[allocation];
    lifetime->may_be_used_unseen |= survey->last_wildcard > lifetime->allocated;
    survey->sightings[allocation].lived_with_moved_pointer = survey->last_moved_pointer > lifetime->allocated;
}

static void note_event(struct survey *survey, uint32_t index)
{
    const struct recording *recording = survey->recording;
    const struct event *event = &recording->events.items[index];
    if (event->flags & EVENT_FAILED || event->operation == OP_HOST_ACCESS)
        return;
    if (event->flags & EVENT_REACHES_ALL)
        survey->last_wildcard = index + 1;
    if (event->flags & (EVENT_INNER_POINTER | EVENT_STRAY_POINTER))
        survey->last_moved_pointer = index + 1;
    if (event->operation == OP_LAUNCH)
        survey->last_launch = index;
    for (size_t i = 0; i < event->touch_count; i++)
        note_touch(survey, index, event_touch(recording, event, i));
    if (!operation_names_allocation(event->operation) || event->object == 0)
        return;
    struct lifetime *lifetime = &survey->lifetimes[event->object];
    enum memory_kind kind = recording->allocations.items[event->object].kind;
    if (event->operation == OP_FREE) {
        lifetime->freed = index;
        end_life(survey, event->object);
        return;
    }
    lifetime->allocated = index;
    bool has_other_names = kind == MEMORY_SYMBOL || kind == MEMORY_ARRAY || kind == MEMORY_MAPPED;
    bool may_be_named_unseen =
        survey->has_unscanned_memory ||
        event_process_flags(recording, event) & (PROCESS_PUBLISHES_ALL | PROCESS_MANAGED_VARIABLES);
    if (has_other_names || may_be_named_unseen)
        publish(lifetime, index);
}

// A pointer that was moved far out of its allocation does not show which that was. One that no kernel is
// given is the likely origin. Pinned memory is left out, as most of it serves only for copies.
static void publish_what_no_kernel_names(struct survey *survey)
{
    for (size_t i = 1; i < survey->recording->allocations.count; i++) {
        enum memory_kind kind = survey->recording->allocations.items[i].kind;
        struct lifetime *lifetime = &survey->lifetimes[i];
        lifetime->is_suspect = survey->sightings[i].lived_with_moved_pointer &&
                               survey->sightings[i].certain.count == 0 && lifetime->published == NO_EVENT &&
                               kind != MEMORY_PINNED && kind != MEMORY_REGISTERED;
        if (lifetime->is_suspect)
            publish(lifetime, lifetime->allocated);
    }
}

// A kernel can store an address that it was given, and nothing on the host shows that. It is taken to have
// done so if no later launch is given that address, and its own call path is not run again for other buffers.
static bool was_handed_over(const struct survey *survey, struct naming naming,
                            const uint32_t *launches_by_stack)
{
    const uint32_t most_set_up_launches = 4;
    if (naming.count == 0)
        return false;
    const struct event *event = &survey->recording->events.items[naming.last];
    bool may_pass_it_on = naming.count == 1 || (event->touch_count > 1 && naming.last < survey->last_launch);
    return may_pass_it_on && launches_by_stack[event->stack] <= most_set_up_launches;
}

// A launch before the recording began may have handed it over too. A guess may be wrong, so it must not hide
// a hand-over, and may be right, so it can be one.
static void publish_what_was_handed_over(struct survey *survey)
{
    const struct recording *recording = survey->recording;
    uint32_t *launches_by_stack = allocate(recording->stacks.count, sizeof *launches_by_stack);
    array_each (event, &recording->events)
        launches_by_stack[event->stack] += event->operation == OP_LAUNCH;
    for (size_t i = 1; i < recording->allocations.count; i++) {
        const struct sightings *seen = &survey->sightings[i];
        struct lifetime *lifetime = &survey->lifetimes[i];
        if (lifetime->allocated != NO_EVENT &&
            recording->events.items[lifetime->allocated].flags & EVENT_INHERITED && seen->certain.count == 0)
            publish(lifetime, lifetime->allocated);
        if (was_handed_over(survey, seen->certain, launches_by_stack))
            publish(lifetime, seen->certain.last);
        if (was_handed_over(survey, seen->possible, launches_by_stack))
            publish(lifetime, seen->possible.last);
    }
    free(launches_by_stack);
}

// The collector cannot read managed memory that it cannot guard, and any address may be in there.
static bool has_unscanned_memory(const struct recording *recording)
{
    array_each (allocation, &recording->allocations) {
        if (allocation->kind == MEMORY_MANAGED && allocation->flags & ALLOCATION_UNWATCHED)
            return true;
    }
    return false;
}

struct lifetime *lifetimes_find(const struct recording *recording)
{
    size_t count = recording->allocations.count;
    struct survey survey = {
        .recording = recording,
        .lifetimes = allocate(count, sizeof *survey.lifetimes),
        .sightings = allocate(count, sizeof *survey.sightings),
        .has_unscanned_memory = has_unscanned_memory(recording),
    };
    for (size_t i = 0; i < count; i++)
        survey.lifetimes[i] = (struct lifetime){NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT, 0, false};
    for (uint32_t i = 0; i < recording->events.count; i++)
        note_event(&survey, i);
    for (uint32_t i = 0; i < count; i++) {
        if (survey.lifetimes[i].freed == NO_EVENT)
            end_life(&survey, i);
        survey.lifetimes[i].may_be_used_unseen |=
            (recording->allocations.items[i].flags & ALLOCATION_SHARED) != 0;
    }
    publish_what_no_kernel_names(&survey);
    publish_what_was_handed_over(&survey);
    survey.lifetimes[0].published = 0; // device memory whose allocation was not seen
    free(survey.sightings);
    return survey.lifetimes;
}
