#include "analyzer/order/conflicts.h"

#include "analyzer/model/calls.h"
#include "analyzer/order/pending_accesses.h"

// Live allocations, counted by what makes them a hazard.
struct hazards {
    int count;
    int unwatched;
    int shared;
};

struct conflicts {
    const struct recording *recording;
    const struct lifetime *lifetimes;
    struct wait_ledger *ledger;
    const uint32_t *heirs;
    struct effort *effort;
    pending_accesses
        *by_allocation; // item 0 is for ordinary host memory, and device memory of unknown origin
    struct pending_operations kernels;
    struct pending_operations wildcards; // work that may reach anything
    struct pending_operations
        to_published; // the accesses in `by_allocation` that any kernel may conflict with
    struct hazards live;
    struct hazards published; // leaving out symbols, which a process flag tells about
    bool *is_counted_as_published;
    bool *has_race;
    uint32_t merges;       // how often streams were merged
    uint32_t *merges_seen; // by each of `by_allocation`
};

struct conflicts *conflicts_create(const struct recording *recording, const struct lifetime *lifetimes,
                                   struct wait_ledger *ledger, const uint32_t *heirs, struct effort *effort)
{
    struct conflicts *conflicts = allocate(1, sizeof *conflicts);
    *conflicts = (struct conflicts){recording, lifetimes, ledger, heirs, effort};
    conflicts->by_allocation = allocate(recording->allocations.count, sizeof *conflicts->by_allocation);
    conflicts->is_counted_as_published = allocate(recording->allocations.count, sizeof(bool));
    conflicts->has_race = allocate(recording->allocations.count, sizeof(bool));
    conflicts->merges_seen = allocate(recording->allocations.count, sizeof *conflicts->merges_seen);
    return conflicts;
}

void conflicts_start_process(struct conflicts *conflicts)
{
    array_free(&conflicts->by_allocation[0]);
    pending_operations_free(&conflicts->kernels);
    pending_operations_free(&conflicts->wildcards);
    pending_operations_free(&conflicts->to_published);
    conflicts->live = (struct hazards){0};
    conflicts->published = (struct hazards){0};
}

void conflicts_free(struct conflicts *conflicts)
{
    conflicts_start_process(conflicts);
    for (size_t i = 0; i < conflicts->recording->allocations.count; i++)
        array_free(&conflicts->by_allocation[i]);
    free(conflicts->by_allocation);
    free(conflicts->is_counted_as_published);
    free(conflicts->has_race);
    free(conflicts->merges_seen);
    free(conflicts);
}

void conflicts_follow_heirs(struct conflicts *conflicts)
{
    pending_operations_follow_heirs(&conflicts->kernels, conflicts->heirs);
    pending_operations_follow_heirs(&conflicts->wildcards, conflicts->heirs);
    pending_operations_follow_heirs(&conflicts->to_published, conflicts->heirs);
    conflicts->merges++;
}

// There may be many, so each list follows the heirs when it is next used.
static const pending_accesses *accesses_to(struct conflicts *conflicts, uint32_t allocation)
{
    if (conflicts->merges_seen[allocation] != conflicts->merges)
        pending_accesses_follow_heirs(&conflicts->by_allocation[allocation], conflicts->heirs);
    conflicts->merges_seen[allocation] = conflicts->merges;
    return &conflicts->by_allocation[allocation];
}

static void count_hazards(struct hazards *hazards, const struct allocation *allocation, int step)
{
    hazards->count += step;
    hazards->unwatched += allocation->flags & ALLOCATION_UNWATCHED ? step : 0;
    hazards->shared += allocation->flags & ALLOCATION_SHARED ? step : 0;
}

// The collector guards only what it saw a kernel being given, so never a suspect.
static void count_published(struct conflicts *conflicts, uint32_t id, int step)
{
    const struct allocation *allocation = &conflicts->recording->allocations.items[id];
    count_hazards(&conflicts->published, allocation, step);
    if (conflicts->lifetimes[id].is_suspect && allocation->kind == MEMORY_MANAGED)
        conflicts->published.unwatched += step;
}

static void count_if_published(struct conflicts *conflicts, uint32_t id, uint32_t index)
{
    const struct allocation *allocation = &conflicts->recording->allocations.items[id];
    if (id == 0 || conflicts->lifetimes[id].published != index || conflicts->is_counted_as_published[id])
        return;
    array_each (entry, &conflicts->by_allocation[id])
        pending_operations_add(&conflicts->to_published, entry->work.stream, entry->work.last);
    if (allocation->kind == MEMORY_SYMBOL)
        return;
    conflicts->is_counted_as_published[id] = true;
    count_published(conflicts, id, 1);
}

void conflicts_follow_lifetimes(struct conflicts *conflicts, uint32_t index)
{
    const struct recording *recording = conflicts->recording;
    const struct event *event = &recording->events.items[index];
    for (size_t i = 0; i < event->touch_count; i++)
        count_if_published(conflicts, event_touch(recording, event, i)->allocation, index);
    if (!operation_names_allocation(event->operation) || event->object == 0)
        return;
    const struct allocation *allocation = &recording->allocations.items[event->object];
    count_hazards(&conflicts->live, allocation, event->operation == OP_FREE ? -1 : 1);
    if (event->operation != OP_FREE)
        count_if_published(conflicts, event->object, index);
    else if (conflicts->is_counted_as_published[event->object])
        count_published(conflicts, event->object, -1);
}

struct check {
    struct access access;
    const frontier *ordered;
    struct need need;
    uint32_t since;      // work before this event cannot have reached the memory
    bool hides_accesses; // the later ones of every thread, whose waits for the work are left blind
};

// These return whether all the conflicting work is done by now.
static bool check_list(struct conflicts *conflicts, const pending_accesses *list, const struct check *check)
{
    bool is_all_done = true;
    if (check->since > check->need.witness || effort_is_spent(conflicts->effort))
        return is_all_done;
    effort_spend(conflicts->effort, list->count, STEPS_TO_SCAN_AN_ENTRY);
    array_each (entry, list) {
        if (entry->work.last < check->since || !accesses_conflict(entry->access, check->access))
            continue;
        is_all_done &= wait_ledger_require(conflicts->ledger, entry->work, check->ordered, check->need);
        struct need blind = check->need;
        blind.reason = blind.reason == REASON_UNWATCHED ? REASON_UNWATCHED : REASON_EARLY_ACCESS;
        if (check->hides_accesses)
            wait_ledger_require_blindly(conflicts->ledger, entry->work, blind);
    }
    return is_all_done;
}

// Kernels can use a symbol before the host first asks where it is.
static bool check_memory(struct conflicts *conflicts, bool is_pageable, struct check check)
{
    const struct lifetime *lifetime = &conflicts->lifetimes[check.need.allocation];
    bool is_symbol = conflicts->recording->allocations.items[check.need.allocation].kind == MEMORY_SYMBOL;
    bool is_all_done = check_list(conflicts, accesses_to(conflicts, check.need.allocation), &check);
    if (is_pageable)
        return is_all_done;
    check.since = lifetime->allocated == NO_EVENT || is_symbol ? 0 : lifetime->allocated;
    is_all_done &= check_list(conflicts, &conflicts->wildcards.list, &check);
    check.since = is_symbol ? 0 : lifetime->published;
    return check_list(conflicts, &conflicts->kernels.list, &check) && is_all_done;
}

static struct access access_of(const struct recording *recording, const struct touch *touch)
{
    return (struct access){touch_address(recording, touch), touch_end(recording, touch),
                           touch->flags & TOUCH_WRITE};
}

static struct access whole_access(const struct recording *recording, uint32_t id)
{
    const struct allocation *allocation = &recording->allocations.items[id];
    return (struct access){allocation->address, allocation->address + allocation->bytes, true};
}

static struct work_span work_of(const struct event *event, uint32_t index)
{
    return (struct work_span){event->stream, index, index, event->thread + 1};
}

static void leave_blind(struct conflicts *conflicts, uint32_t index, uint32_t allocation, enum reason reason)
{
    uint32_t stream = conflicts->recording->events.items[index].stream;
    wait_ledger_require_blindly(conflicts->ledger, (struct work_span){stream, index, index},
                                (struct need){index, allocation, reason});
}

// A blocking copy has finished with the host's end by the time it returns.
static bool outlasts_call(const struct recording *recording, const struct event *event,
                          const struct touch *touch)
{
    return !(event->flags & EVENT_BLOCKING && touch_is_on_host(recording, touch));
}

static bool is_watched(const struct recording *recording, const struct touch *touch)
{
    if (touch->flags & TOUCH_WHOLE && touch->allocation != 0)
        return !(recording->allocations.items[touch->allocation].flags & ALLOCATION_UNWATCHED);
    return touch->flags & TOUCH_WATCHED;
}

static void add_touch(struct conflicts *conflicts, uint32_t index, const struct touch *touch)
{
    const struct recording *recording = conflicts->recording;
    const struct event *event = &recording->events.items[index];
    if (!outlasts_call(recording, event, touch) || effort_is_spent(conflicts->effort))
        return;
    pending_accesses_add(&conflicts->by_allocation[touch->allocation], access_of(recording, touch),
                         work_of(event, index));
    if (!(touch->flags & TOUCH_PAGEABLE) && conflicts->lifetimes[touch->allocation].published <= index)
        pending_operations_add(&conflicts->to_published, event->stream, index);
    if (recording->allocations.items[touch->allocation].flags & ALLOCATION_SHARED)
        leave_blind(conflicts, index, touch->allocation, REASON_OTHER_PROCESS);
    else if (touch_is_host_visible(recording, touch) && !is_watched(recording, touch))
        leave_blind(conflicts, index, touch->allocation,
                    touch->flags & TOUCH_WATCHED_INSIDE ? REASON_UNWATCHED_ENDS : REASON_UNWATCHED);
}

static void leave_blind_for(struct conflicts *conflicts, uint32_t index, const struct hazards *hazards)
{
    uint32_t flags = event_process_flags(conflicts->recording, &conflicts->recording->events.items[index]);
    if (hazards->shared > 0)
        leave_blind(conflicts, index, 0, REASON_OTHER_PROCESS);
    else if (hazards->unwatched > 0 || flags & PROCESS_MANAGED_VARIABLES)
        leave_blind(conflicts, index, 0, REASON_UNWATCHED);
}

static void add_kernel(struct conflicts *conflicts, uint32_t index, const frontier *ordered)
{
    const struct event *event = &conflicts->recording->events.items[index];
    struct check check = {ANY_ACCESS, ordered, {index, 0, REASON_STREAM_ORDER}};
    check_list(conflicts, &conflicts->to_published.list, &check);
    check_list(conflicts, &conflicts->wildcards.list, &check);
    if (conflicts->published.count == 0)
        check.need.reason = REASON_DEVICE_VARIABLES;
    if (conflicts->published.count > 0 ||
        event_process_flags(conflicts->recording, event) & PROCESS_DEVICE_VARIABLES)
        check_list(conflicts, &conflicts->kernels.list, &check);
    pending_operations_add(&conflicts->kernels, event->stream, index);
    leave_blind_for(conflicts, index, &conflicts->published);
}

static void add_wildcard(struct conflicts *conflicts, uint32_t index, const frontier *ordered)
{
    const struct event *event = &conflicts->recording->events.items[index];
    bool is_graph = event->operation == OP_GRAPH_LAUNCH;
    wait_ledger_require_all(conflicts->ledger, ordered, (struct need){index, 0, REASON_UNKNOWN_CALL});
    pending_operations_add(&conflicts->wildcards, event->stream, index);
    if (event->operation == OP_HOST_FUNCTION ||
        (is_graph && event_process_flags(conflicts->recording, event) & PROCESS_GRAPHS_USE_HOST))
        leave_blind(conflicts, index, 0, REASON_HOST_FUNCTION);
    else if (event->operation == OP_COPY)
        leave_blind(conflicts, index, 0, REASON_UNWATCHED);
    leave_blind_for(conflicts, index, &conflicts->live);
}

static void add_ordered_allocation(struct conflicts *conflicts, uint32_t index, const frontier *ordered)
{
    const struct event *event = &conflicts->recording->events.items[index];
    struct access access = whole_access(conflicts->recording, event->object);
    check_memory(conflicts, false,
                 (struct check){access, ordered, {index, event->object, REASON_STREAM_ORDER}});
    if (event->operation == OP_ALLOCATE)
        pending_accesses_add(&conflicts->by_allocation[event->object], access, work_of(event, index));
    else
        array_free(&conflicts->by_allocation[event->object]);
}

void conflicts_stream_operation(struct conflicts *conflicts, uint32_t index, const frontier *ordered)
{
    const struct recording *recording = conflicts->recording;
    const struct event *event = &recording->events.items[index];
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(recording, event, i);
        struct check check = {
            access_of(recording, touch), ordered, {index, touch->allocation, REASON_STREAM_ORDER}};
        if (touch->flags & (TOUCH_READ | TOUCH_WRITE) &&
            !check_memory(conflicts, touch->flags & TOUCH_PAGEABLE, check))
            conflicts->has_race[touch->allocation] = true;
    }
    if (event->flags & EVENT_REACHES_ALL)
        add_wildcard(conflicts, index, ordered);
    else if (event->operation == OP_LAUNCH)
        add_kernel(conflicts, index, ordered);
    else if (event->flags & EVENT_STREAM_ORDERED && operation_names_allocation(event->operation) &&
             event->object != 0)
        add_ordered_allocation(conflicts, index, ordered);
    for (size_t i = 0; i < event->touch_count; i++) {
        if (event_touch(recording, event, i)->flags & (TOUCH_READ | TOUCH_WRITE))
            add_touch(conflicts, index, event_touch(recording, event, i));
    }
}

bool conflicts_found_race(const struct conflicts *conflicts, uint32_t allocation)
{
    return conflicts->has_race[allocation];
}

static enum reason reason_for_host_touch(const struct touch *touch, const struct touch *certain)
{
    if (touch->flags & TOUCH_PROBED)
        return touch->flags & TOUCH_UNCERTAIN ? REASON_UNWATCHED : REASON_HOST_USE;
    if (touch->flags & TOUCH_UNCERTAIN &&
        (certain->flags & TOUCH_UNCERTAIN || touch->allocation != certain->allocation))
        return REASON_NEIGHBOUR;
    if (certain->flags & TOUCH_MESSAGE)
        return REASON_MESSAGE;
    if (certain->flags & TOUCH_RELEASED)
        return REASON_HOST_FREE;
    return touch->flags & TOUCH_WRITE ? REASON_HOST_WRITE : REASON_HOST_READ;
}

// The first touch is the access itself, and the others are all that went out of sight with it. The release of
// a CUDA allocation is left to the call that follows.
void conflicts_host_access(struct conflicts *conflicts, uint32_t index)
{
    const struct recording *recording = conflicts->recording;
    const struct event *event = &recording->events.items[index];
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *certain = event_touch(recording, event, 0);
        const struct touch *touch = event_touch(recording, event, i);
        if (certain->flags & TOUCH_RELEASED && certain->allocation != 0 &&
            touch->allocation == certain->allocation)
            continue;
        struct check check = {
            .access = access_of(recording, touch),
            .need = {index, touch->allocation, reason_for_host_touch(touch, certain)},
            .hides_accesses =
                touch->flags & TOUCH_UNCERTAIN || (touch->flags & TOUCH_PROBED && touch->flags & TOUCH_WRITE),
        };
        check_memory(conflicts, touch->flags & TOUCH_PAGEABLE, check);
    }
}

// Freeing plain device memory that is in use is safe: programs everywhere rely on that.
void conflicts_free_call(struct conflicts *conflicts, uint32_t index)
{
    const struct recording *recording = conflicts->recording;
    uint32_t id = recording->events.items[index].object;
    uint32_t allocated = conflicts->lifetimes[id].allocated;
    bool is_pooled = allocated != NO_EVENT && recording->events.items[allocated].flags & EVENT_STREAM_ORDERED;
    if (recording->allocations.items[id].kind != MEMORY_DEVICE || is_pooled)
        check_memory(conflicts, false,
                     (struct check){whole_access(recording, id), NULL, {index, id, REASON_HOST_FREE}});
    array_free(&conflicts->by_allocation[id]);
}
