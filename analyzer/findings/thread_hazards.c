#include "analyzer/findings/thread_hazards.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

#define KERNELS_REACH "the kernels of several threads can reach"

// Events are counted from 1 here, so that 0 is none.
struct thread_state {
    uint32_t first_event;
    uint32_t last_event;
    uint32_t last_work;   // that is moved
    uint32_t last_wait;   // for that
    bool has_legacy_work; // after both
};

struct allocation_state {
    uint32_t last_access; // by moved work
    bool changes_hands;   // between threads, with only the stream to order them
    bool is_read_back;
    bool may_be_sliced; // a kernel may have been given a part of it
};

struct access {
    uint32_t allocation;
    uint32_t event;
    uint64_t start;
    uint64_t end;
    bool writes; // a kernel is taken to, if the memory is ever copied from
};

struct survey {
    struct arena *arena;
    const struct analysis *analysis;
    const struct recording *recording;
    const enum path_fate *fates;
    struct thread_state *threads;
    struct allocation_state *allocations;
    bool *is_mains_alone; // for each path
    struct map users;     // by allocation and thread
    uint32_t last_cover;  // a call that stays, and comes after all moved work so far
    uint32_t last_launch;
    uint32_t last_visible_work; // that stays, and uses memory that the host can; 0 once a wait covers it
    id_array busy_threads;      // that have had moved work since that cover
    struct thread_hazards hazards;
};

typedef ARRAY(struct access) access_list;

bool event_waits_in_own_stream(const struct recording *recording, const struct event *event)
{
    if (event->operation != OP_COPY)
        return event_is_explicit_wait(event);
    return event->flags & EVENT_BLOCKING && copy_direction(recording, event) != DIRECTION_ON_DEVICE;
}

// The event's place stands between the two texts.
static void report(struct survey *survey, enum sharing sharing, const char *before, uint32_t index,
                   const char *after)
{
    if (sharing <= survey->hazards.sharing)
        return;
    survey->hazards.sharing = sharing;
    survey->hazards.reason = arena_format(survey->arena, "%s at %s%s", before,
                                          event_place(survey->arena, survey->recording, index), after);
}

static void report_memory(struct survey *survey, enum sharing sharing, const char *before,
                          uint32_t allocation)
{
    if (sharing <= survey->hazards.sharing)
        return;
    uint32_t allocated = survey->analysis->lifetimes[allocation].allocated;
    uint32_t last_access = survey->allocations[allocation].last_access;
    if (allocated != NO_EVENT)
        report(survey, sharing, arena_format(survey->arena, "%s the memory that is allocated", before),
               allocated, "");
    else
        report(survey, sharing, arena_format(survey->arena, "%s memory that is used", before),
               GREATER(last_access, survey->last_launch) - 1, "");
}

static const struct event *event_of(const struct survey *survey, uint32_t index)
{
    return analysis_event(survey->analysis, index);
}

static bool is_mains_alone(const struct survey *survey, uint32_t index)
{
    return survey->is_mains_alone[analysis_path_number(survey->analysis, index)];
}

static bool is_awaited(const struct survey *survey, uint32_t index)
{
    return survey->threads[event_of(survey, index)->thread].last_wait > index;
}

// That one call was done before the other began may be chance, unless a thread's start or end lies between.
static bool is_handed_over(const struct survey *survey, uint32_t earlier, uint32_t later)
{
    const struct thread_state *giver = &survey->threads[event_of(survey, earlier)->thread];
    const struct thread_state *taker = &survey->threads[event_of(survey, later)->thread];
    bool is_set_up = is_mains_alone(survey, earlier) && earlier + 1 < taker->first_event;
    bool is_collected = is_mains_alone(survey, later) && giver->last_event <= later;
    return is_awaited(survey, earlier) &&
           (is_set_up || is_collected || giver->last_event < taker->first_event);
}

static uint64_t user_key(const struct event *event, const struct touch *touch)
{
    return (uint64_t)touch->allocation << 32 | event->thread;
}

static void note_moved_work(struct survey *survey, uint32_t index)
{
    const struct event *event = event_of(survey, index);
    struct thread_state *thread = &survey->threads[event->thread];
    if (event->flags & EVENT_REACHES_ALL || !event_has_evidence(survey->recording, event))
        report(survey, SHARING_UNKNOWN, "the recording does not show what the work", index, " can reach");
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(survey->recording, event, i);
        struct allocation_state *state = &survey->allocations[touch->allocation];
        if (touch->allocation == 0 && event->operation == OP_LAUNCH)
            report(survey, SHARING_UNKNOWN, "the kernel", index, " is given pageable memory");
        if (touch->allocation == 0)
            continue;
        if (survey->recording->allocations.items[touch->allocation].kind == MEMORY_SYMBOL)
            report(survey, SHARING_UNKNOWN, "the work", index, " uses a device variable, as any kernel may");
        uint32_t earlier = state->last_access - 1;
        state->changes_hands |= earlier != NO_EVENT && event_of(survey, earlier)->thread != event->thread &&
                                !is_handed_over(survey, earlier, index);
        state->last_access = index + 1;
        state->may_be_sliced |= event->operation == OP_LAUNCH && event->flags & EVENT_INNER_POINTER;
        map_put(&survey->users, user_key(event, touch), 1);
    }
    if (thread->last_work <= survey->last_cover)
        array_push(&survey->busy_threads, event->thread);
    thread->last_work = index + 1;
    thread->has_legacy_work = false;
    survey->last_launch = event->operation == OP_LAUNCH ? index + 1 : survey->last_launch;
}

static bool has_open_work(const struct survey *survey)
{
    array_each (number, &survey->busy_threads) {
        if (survey->threads[*number].last_work > survey->threads[*number].last_wait)
            return true;
    }
    return false;
}

static void note_moved_wait(struct survey *survey, uint32_t index)
{
    struct thread_state *thread = &survey->threads[event_of(survey, index)->thread];
    bool is_for_others = thread->last_work == 0 || is_mains_alone(survey, index);
    thread->last_wait = index + 1;
    bool misses_legacy_work = thread->has_legacy_work || survey->last_visible_work > thread->last_work;
    if (misses_legacy_work || (is_for_others && has_open_work(survey)))
        report(survey, SHARING_CONFLICT, "the wait", index, " is also for work outside its thread's stream");
}

static void note_host_access(struct survey *survey, uint32_t index)
{
    const struct event *event = event_of(survey, index);
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(survey->recording, event, i);
        uint32_t last_access = survey->allocations[touch->allocation].last_access;
        if (last_access > survey->last_cover && !is_awaited(survey, last_access - 1) &&
            !map_get(&survey->users, user_key(event, touch)))
            report(survey, SHARING_CONFLICT, "another thread uses the memory of the work", last_access - 1,
                   " before this one has waited for it");
    }
}

static bool uses_host_visible_memory(const struct recording *recording, const struct event *event)
{
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(recording, event, i);
        if (touch->allocation != 0 && touch_is_host_visible(recording, touch))
            return true;
    }
    return false;
}

// A wait for the legacy stream is not documented to cover the others, unless work of its own follows them.
static void note_staying_call(struct survey *survey, uint32_t index)
{
    const struct event *event = event_of(survey, index);
    struct thread_state *thread = &survey->threads[event->thread];
    bool is_legacy = event_uses_legacy_stream(survey->recording, event);
    bool asks_stream = event->operation == OP_STREAM_WAIT || event->operation == OP_STREAM_QUERY;
    if (event->operation == OP_HOST_ACCESS)
        note_host_access(survey, index);
    if (is_legacy && asks_stream && has_open_work(survey))
        report(survey, SHARING_UNKNOWN, "the call", index, " waits for the default stream alone");
    if (!is_legacy && event_is_stream_operation(event))
        report(survey, SHARING_UNKNOWN, "the work", index,
               " is in another stream, which may rely on this one");
    if (!is_legacy || !(event_is_stream_operation(event) || event_is_explicit_wait(event)))
        return;
    thread->has_legacy_work = event_awaited_work(survey->recording, event) == AWAITS_NOTHING;
    if (!thread->has_legacy_work)
        survey->last_visible_work = 0;
    else if (uses_host_visible_memory(survey->recording, event))
        survey->last_visible_work = index + 1;
    if (!asks_stream) {
        survey->last_cover = index + 1;
        survey->busy_threads.count = 0;
    }
}

static void note_event(struct survey *survey, uint32_t index)
{
    const struct event *event = event_of(survey, index);
    enum path_fate fate = survey->fates[analysis_path_number(survey->analysis, index)];
    if (!event_took_effect(event) || fate == PATH_IS_GONE)
        return;
    for (size_t i = 1; event->operation == OP_COPY && i < event->touch_count; i += 2)
        survey->allocations[event_touch(survey->recording, event, i)->allocation].is_read_back = true;
    survey->hazards.saw_output |= (event->flags & EVENT_PRINTED) != 0;
    if (fate == PATH_STAYS || !event_uses_legacy_stream(survey->recording, event)) {
        note_staying_call(survey, index);
        return;
    }
    if (event_is_stream_operation(event))
        note_moved_work(survey, index);
    if (event_waits_in_own_stream(survey->recording, event))
        note_moved_wait(survey, index);
}

static void add_accesses(struct survey *survey, uint32_t index, access_list *accesses)
{
    const struct event *event = event_of(survey, index);
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(survey->recording, event, i);
        const struct allocation_state *state = &survey->allocations[touch->allocation];
        bool is_pointer = event->operation == OP_LAUNCH;
        if (!state->changes_hands)
            continue;
        survey->hazards.is_shared[touch->allocation] |= is_pointer;
        if (survey->hazards.leaves_work && touch_is_host_visible(survey->recording, touch))
            report_memory(survey, SHARING_UNKNOWN, "one thread may wait for another's work on",
                          touch->allocation);
        if (is_pointer && state->may_be_sliced)
            report_memory(survey, SHARING_BY_KERNELS, KERNELS_REACH, touch->allocation);
        else if (is_pointer)
            array_push(accesses,
                       (struct access){touch->allocation, index, 0, UINT64_MAX, state->is_read_back});
        else
            array_push(accesses, (struct access){touch->allocation, index, touch->offset,
                                                 touch->offset + touch->bytes, touch->flags & TOUCH_WRITE});
    }
}

static int compare_accesses(const void *left_pointer, const void *right_pointer)
{
    const struct access *left = left_pointer;
    const struct access *right = right_pointer;
    return left->allocation != right->allocation ? COMPARE(left->allocation, right->allocation)
                                                 : COMPARE(left->start, right->start);
}

// Judges the accesses that overlap from this one on, and returns the next.
static const struct access *judge_cluster(struct survey *survey, const struct access *first,
                                          const struct access *end)
{
    const struct access *access = first;
    uint64_t reach = first->start + 1;
    bool has_write = false;
    bool has_second_thread = false;
    for (; access < end && access->allocation == first->allocation && access->start < reach; access++) {
        reach = GREATER(reach, access->end);
        has_write |= access->writes;
        has_second_thread |=
            event_of(survey, access->event)->thread != event_of(survey, first->event)->thread;
    }
    if (has_write && has_second_thread)
        report_memory(survey, SHARING_CONFLICT, "several threads use and change", first->allocation);
    else if (survey->hazards.is_shared[first->allocation])
        report_memory(survey, has_write ? SHARING_UNKNOWN : SHARING_BY_KERNELS, KERNELS_REACH,
                      first->allocation);
    return access;
}

static void judge_shared_memory(struct survey *survey)
{
    access_list accesses = {0};
    bool has_threads_started = false;
    for (uint32_t i = 0; i < survey->recording->events.count; i++) {
        const struct event *event = event_of(survey, i);
        has_threads_started |= !event_is_on_main_thread(survey->recording, event);
        bool is_set_up = !has_threads_started && is_mains_alone(survey, i) &&
                         event_waits_in_own_stream(survey->recording, event);
        if (survey->fates[analysis_path_number(survey->analysis, i)] == PATH_MOVES && !is_set_up)
            add_accesses(survey, i, &accesses);
    }
    array_sort(&accesses, compare_accesses);
    for (size_t i = 0; i < accesses.count;)
        i = (size_t)(judge_cluster(survey, &accesses.items[i], accesses.items + accesses.count) -
                     accesses.items);
    array_free(&accesses);
}

// Only the source shows which device variables a kernel uses.
static void judge_published_memory(struct survey *survey)
{
    for (uint32_t i = 1; i < survey->recording->allocations.count; i++) {
        if (survey->analysis->lifetimes[i].published < survey->last_launch &&
            survey->recording->allocations.items[i].kind != MEMORY_SYMBOL)
            report_memory(survey, SHARING_UNKNOWN, "any kernel may reach", i);
    }
}

static void find_threads_lives(struct survey *survey)
{
    for (size_t i = 0; i < survey->analysis->paths.list.count; i++)
        survey->is_mains_alone[i] = true;
    for (uint32_t i = 0; i < survey->recording->events.count; i++) {
        const struct event *event = event_of(survey, i);
        struct thread_state *thread = &survey->threads[event->thread];
        thread->first_event = thread->first_event != 0 ? thread->first_event : i + 1;
        thread->last_event = i + 1;
        if (!event_is_on_main_thread(survey->recording, event))
            survey->is_mains_alone[analysis_path_number(survey->analysis, i)] = false;
    }
}

struct thread_hazards thread_hazards_find(struct arena *arena, const struct analysis *analysis,
                                          const enum path_fate *fates)
{
    const struct recording *recording = analysis->recording;
    struct survey survey = {
        .arena = arena,
        .analysis = analysis,
        .recording = recording,
        .fates = fates,
        .threads = allocate(recording->threads.count, sizeof *survey.threads),
        .allocations = allocate(recording->allocations.count, sizeof *survey.allocations),
        .is_mains_alone = allocate(analysis->paths.list.count, sizeof *survey.is_mains_alone),
        .hazards.is_shared = arena_allocate(arena, recording->allocations.count, sizeof(bool)),
    };
    find_threads_lives(&survey);
    for (uint32_t i = 0; i < recording->events.count; i++)
        note_event(&survey, i);
    for (size_t i = 0; i < recording->threads.count; i++)
        survey.hazards.leaves_work |= survey.threads[i].last_work > survey.threads[i].last_wait;
    judge_shared_memory(&survey);
    judge_published_memory(&survey);
    array_free(&survey.busy_threads);
    map_free(&survey.users);
    free(survey.is_mains_alone);
    free(survey.allocations);
    free(survey.threads);
    return survey.hazards;
}
