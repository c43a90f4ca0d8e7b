#include "analyzer/model/lifetimes.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/verdict.h"

struct survey {
    const struct recording *recording;
    struct lifetime *lifetimes;
    uint32_t *launch_counts; // of launches that had the allocation as an argument
    uint32_t *last_launches;
    uint32_t last_launch;
    bool has_unscanned_memory;
    uint32_t last_wildcard; // the last call that may reach anything, counted from 1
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
        survey->launch_counts[touch->allocation]++;
        survey->last_launches[touch->allocation] = index;
    }
    lifetime->last_use = index;
    lifetime->stream =
        lifetime->stream == 0 || lifetime->stream == event->stream ? event->stream : SEVERAL_STREAMS;
}

static void note_event(struct survey *survey, uint32_t index)
{
    const struct recording *recording = survey->recording;
    const struct event *event = &recording->events.items[index];
    if (event->flags & EVENT_FAILED || event->operation == OP_HOST_ACCESS)
        return;
    if (event->flags & EVENT_REACHES_ALL)
        survey->last_wildcard = index + 1;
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
        lifetime->may_be_used_unseen |= survey->last_wildcard > lifetime->allocated;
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

// A kernel can store an address that it was given, and nothing on the host shows that. It is taken to have
// done so if no later launch is given that address, and its own call path is not run again for other buffers.
// A launch before the recording began may have been such a one.
static void publish_what_was_handed_over(struct survey *survey)
{
    const struct recording *recording = survey->recording;
    uint32_t *launches_by_stack = allocate(recording->stacks.count, sizeof *launches_by_stack);
    array_each (event, &recording->events)
        launches_by_stack[event->stack] += event->operation == OP_LAUNCH;
    const uint32_t most_set_up_launches = 4;
    for (size_t i = 1; i < recording->allocations.count; i++) {
        uint32_t launch = survey->last_launches[i];
        uint32_t allocated = survey->lifetimes[i].allocated;
        if (allocated != NO_EVENT && recording->events.items[allocated].flags & EVENT_INHERITED &&
            survey->launch_counts[i] == 0)
            publish(&survey->lifetimes[i], allocated);
        if (survey->launch_counts[i] == 0)
            continue;
        const struct event *event = &recording->events.items[launch];
        bool may_pass_it_on =
            survey->launch_counts[i] == 1 || (event->touch_count > 1 && launch < survey->last_launch);
        if (may_pass_it_on && launches_by_stack[event->stack] <= most_set_up_launches)
            publish(&survey->lifetimes[i], launch);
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
        .launch_counts = allocate(count, sizeof *survey.launch_counts),
        .last_launches = allocate(count, sizeof *survey.last_launches),
        .has_unscanned_memory = has_unscanned_memory(recording),
    };
    for (size_t i = 0; i < count; i++)
        survey.lifetimes[i] = (struct lifetime){NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT, 0, false};
    for (uint32_t i = 0; i < recording->events.count; i++)
        note_event(&survey, i);
    publish_what_was_handed_over(&survey);
    for (size_t i = 0; i < count; i++) {
        struct lifetime *lifetime = &survey.lifetimes[i];
        lifetime->may_be_used_unseen |=
            lifetime->freed == NO_EVENT && survey.last_wildcard > lifetime->allocated;
        lifetime->may_be_used_unseen |= (recording->allocations.items[i].flags & ALLOCATION_SHARED) != 0;
    }
    survey.lifetimes[0].published = 0; // device memory whose allocation was not seen
    free(survey.launch_counts);
    free(survey.last_launches);
    return survey.lifetimes;
}
