#include "analyzer/order/ordering.h"

#include "analyzer/model/calls.h"
#include "analyzer/order/conflicts.h"
#include "analyzer/order/early_starts.h"
#include "analyzer/order/retirement.h"
#include "support/progress.h"

// The programming guide lets an upload of up to this size return at once, whatever the API's reference says.
enum {
    LARGEST_UNWAITED_UPLOAD_BYTES = 64 << 10
};

struct cuda_event_state {
    uint32_t last_record; // counted from 1
    uint32_t last_launch; // that was given it as an attribute, or a context's record; counted from 1
    bool is_local;        // made in this process, and not shared
    bool is_in_graph;     // so any launch of a graph may record it
};

struct ordering {
    const struct recording *recording;
    const bool *copy_may_go;
    struct verdicts *verdicts;
    struct effort effort;
    struct stream_order *order;
    struct wait_ledger *ledger;
    struct conflicts *conflicts;
    struct retirement *retirement;
    struct cuda_event_state *cuda_events;
    bool *is_timed;             // for each event: a record whose time the program asks for
    bool *starts_early;         // for each stack
    uint32_t last_unknown_call; // counted from 1
    frontier open_holds;        // those that no wait has seen end
};

static void find_timed_records(struct ordering *ordering)
{
    const struct recording *recording = ordering->recording;
    uint32_t *last_records = allocate(recording->cuda_event_count, sizeof *last_records);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if (event->operation == OP_EVENT_RECORD || event->operation == OP_CONTEXT_RECORD)
            last_records[event->object] = i + 1;
        if (event->operation != OP_EVENT_TIME)
            continue;
        if (last_records[event->object] != 0)
            ordering->is_timed[last_records[event->object] - 1] = true;
        if (last_records[event->other] != 0)
            ordering->is_timed[last_records[event->other] - 1] = true;
    }
    free(last_records);
}

static void require_frontier(struct ordering *ordering, const frontier *done, struct need need)
{
    array_each (entry, done)
        wait_ledger_require(ordering->ledger, (struct work_span){entry->stream, 0, entry->point - 1}, NULL,
                            need);
}

// What a copy waits for before it starts.
static void wait_before_copy(struct ordering *ordering, uint32_t index, const frontier *earlier)
{
    const struct event *event = &ordering->recording->events.items[index];
    bool is_promised = event->flags & EVENT_BLOCKING &&
                       copy_direction(ordering->recording, event) == DIRECTION_UPLOAD &&
                       event_bytes(ordering->recording, event) > LARGEST_UNWAITED_UPLOAD_BYTES;
    if (is_promised)
        wait_ledger_add(ordering->ledger, index, earlier,
                        ordering->copy_may_go[index] ? WAIT_DOCUMENTED : WAIT_PERMANENT);
}

static bool has_host_visible_side(const struct recording *recording, const struct event *event)
{
    for (size_t i = 0; i < event->touch_count; i++) {
        if (touch_is_host_visible(recording, event_touch(recording, event, i)))
            return true;
    }
    return false;
}

// Whether the copy itself is done when the call returns.
static void wait_after_copy(struct ordering *ordering, uint32_t index)
{
    const struct recording *recording = ordering->recording;
    const struct event *event = &recording->events.items[index];
    const frontier *done = stream_order_of_stream(ordering->order, event->stream);
    enum direction direction = copy_direction(recording, event);
    bool is_blocking = event->flags & EVENT_BLOCKING;
    bool is_promised = direction == DIRECTION_DOWNLOAD || direction == DIRECTION_ON_HOST ||
                       (direction == DIRECTION_UPLOAD && !copy_is_pageable(recording, event) &&
                        event_bytes(recording, event) > LARGEST_UNWAITED_UPLOAD_BYTES);
    if (is_blocking && is_promised)
        wait_ledger_add(ordering->ledger, index, done,
                        ordering->copy_may_go[index] ? WAIT_DOCUMENTED : WAIT_PERMANENT);
    else if (is_blocking ? has_host_visible_side(recording, event)
                         : copy_is_pageable(recording, event) || direction == DIRECTION_ON_HOST)
        wait_ledger_add(ordering->ledger, index, done, WAIT_INCIDENTAL);
}

static enum reason reason_for_foreign_event(const struct ordering *ordering, const struct event *event)
{
    return event_process_flags(ordering->recording, event) & PROCESS_STARTS_LATE ? REASON_BEFORE_RECORDING
                                                                                 : REASON_OTHER_PROCESS;
}

// Why a CUDA event may stand for other work than that of its last record, or REASON_NONE. It then promises
// nothing, and whatever uses it may rely on anything.
static struct need doubt_about_record(const struct ordering *ordering, uint32_t cuda_event, uint32_t user)
{
    const struct cuda_event_state *state = &ordering->cuda_events[cuda_event];
    uint32_t last_unseen_record = GREATER(state->last_launch, ordering->last_unknown_call);
    if (state->is_in_graph)
        return (struct need){user, 0, REASON_GRAPH_EVENT};
    if (state->last_record < last_unseen_record)
        return (struct need){last_unseen_record - 1, 0, REASON_UNKNOWN_CALL};
    return (struct need){user, 0, REASON_NONE};
}

static bool is_record_certain(const struct ordering *ordering, uint32_t cuda_event)
{
    return doubt_about_record(ordering, cuda_event, 0).reason == REASON_NONE;
}

static void follow_cuda_event(struct ordering *ordering, uint32_t index, const frontier *earlier)
{
    const struct event *event = &ordering->recording->events.items[index];
    struct cuda_event_state *state = &ordering->cuda_events[event->object];
    struct need other_process = {index, 0, reason_for_foreign_event(ordering, event)};
    if (event->operation == OP_EVENT_RECORD) {
        if (ordering->is_timed[index])
            wait_ledger_require_all(ordering->ledger, earlier, (struct need){index, 0, REASON_EVENT_TIME});
        else if (!state->is_local)
            wait_ledger_require_all(ordering->ledger, earlier, other_process);
        state->last_record = index + 1;
    } else if (!state->is_local) {
        wait_ledger_require_blindly(ordering->ledger, (struct work_span){event->stream, index, index},
                                    other_process);
    } else if (!is_record_certain(ordering, event->object)) {
        wait_ledger_require_blindly(ordering->ledger, (struct work_span){event->stream, index, index},
                                    doubt_about_record(ordering, event->object, index));
    }
}

// Whoever gets a signal may rely on all that was waited for. A stream that is held may come to follow
// anything.
static void follow_signal(struct ordering *ordering, uint32_t index, const frontier *earlier)
{
    const struct event *event = &ordering->recording->events.items[index];
    struct need need = {index, 0, REASON_SIGNAL};
    wait_ledger_require_all(ordering->ledger, earlier, need);
    if (event->operation != OP_STREAM_HOLD)
        return;
    wait_ledger_require_blindly(ordering->ledger, (struct work_span){event->stream, index, index}, need);
    frontier_advance(&ordering->open_holds, (struct stream_point){event->stream, index + 1},
                     &ordering->effort);
}

// While a stream is held, the host may let it go after any wait, for work that was given to it long before.
static void keep_wait_during_hold(struct ordering *ordering, uint32_t index)
{
    if (ordering->open_holds.count > 0)
        wait_ledger_keep(ordering->ledger, index,
                         (struct need){ordering->open_holds.items[0].point - 1, 0, REASON_SIGNAL});
}

static void close_holds(struct ordering *ordering, const frontier *done)
{
    size_t kept = 0;
    effort_spend(&ordering->effort, ordering->open_holds.count, STEPS_TO_SCAN_AN_ENTRY);
    array_each (hold, &ordering->open_holds) {
        if (frontier_point(done, hold->stream) < hold->point)
            ordering->open_holds.items[kept++] = *hold;
    }
    ordering->open_holds.count = kept;
}

static bool blocks_the_host(const struct recording *recording, const struct event *event)
{
    return event->flags & EVENT_BLOCKING && copy_host_side(recording, event);
}

// A memset of the host's memory is the one that may wait.
static bool may_block_the_host(const struct recording *recording, const struct event *event)
{
    return blocks_the_host(recording, event) ||
           (event->operation == OP_MEMSET && has_host_visible_side(recording, event));
}

// An operation also orders the legacy stream with the blocking ones, which must not be lost if it is removed.
// A blocking copy does so as a wait, which stays if anything relies on it. For others, that order always
// stays.
static const frontier *prepare(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    const frontier *implied =
        ordering->copy_may_go[index] ? stream_order_implied(ordering->order, event->stream) : NULL;
    if (!implied || frontier_includes(stream_order_of_stream(ordering->order, event->stream), implied))
        return stream_order_prepare(ordering->order, event->stream);
    if (blocks_the_host(ordering->recording, event))
        return implied;
    wait_ledger_add(ordering->ledger, index, &(frontier){0}, WAIT_INCIDENTAL);
    wait_ledger_keep(ordering->ledger, index, (struct need){index, 0, REASON_STREAM_ORDER});
    return stream_order_prepare(ordering->order, event->stream);
}

static void add_stream_operation(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    const frontier *earlier = prepare(ordering, index);
    conflicts_stream_operation(ordering->conflicts, index, earlier);
    if (event->flags & EVENT_STARTS_EARLY && ordering->starts_early[event->stack])
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){index, 0, REASON_STREAM_ORDER});
    if (event->operation == OP_LAUNCH) {
        ordering->cuda_events[event->object].last_launch = index + 1;
        ordering->cuda_events[event->other].last_launch = index + 1;
    }
    if (ordering->copy_may_go[index] && may_block_the_host(ordering->recording, event))
        wait_ledger_add(ordering->ledger, index, earlier, WAIT_INCIDENTAL);
    if (event->operation == OP_EVENT_RECORD || event->operation == OP_STREAM_JOIN)
        follow_cuda_event(ordering, index, earlier);
    if (event->operation == OP_STREAM_SIGNAL || event->operation == OP_STREAM_HOLD)
        follow_signal(ordering, index, earlier);
    if (event->operation == OP_COPY)
        wait_before_copy(ordering, index, earlier);
    if (event->operation == OP_STREAM_JOIN && is_record_certain(ordering, event->object))
        stream_order_join(ordering->order, event->stream, event->object);
    stream_order_append(ordering->order, event->stream, index);
    if (event->operation == OP_EVENT_RECORD)
        stream_order_record(ordering->order, event->object, event->stream);
    if (event->operation == OP_COPY)
        wait_after_copy(ordering, index);
}

static void add_event_wait(struct ordering *ordering, uint32_t index, enum wait_strength strength)
{
    const struct event *event = &ordering->recording->events.items[index];
    bool is_certain = is_record_certain(ordering, event->object);
    wait_ledger_add(ordering->ledger, index, stream_order_of_event(ordering->order, event->object),
                    is_certain ? strength : WAIT_INCIDENTAL);
    if (is_certain)
        close_holds(ordering, stream_order_of_event(ordering->order, event->object));
    if (!ordering->cuda_events[event->object].is_local)
        wait_ledger_keep(ordering->ledger, index,
                         (struct need){index, 0, reason_for_foreign_event(ordering, event)});
    if (!is_certain)
        wait_ledger_keep(ordering->ledger, index, doubt_about_record(ordering, event->object, index));
}

// One that failed may not have waited.
static void add_explicit_wait(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    struct stream_order *order = ordering->order;
    enum wait_strength strength = event->flags & EVENT_FAILED ? WAIT_INCIDENTAL : WAIT_DOCUMENTED;
    if (event->operation == OP_DEVICE_WAIT) {
        wait_ledger_add(ordering->ledger, index, stream_order_of_context(order, event->context), strength);
        close_holds(ordering, stream_order_of_context(order, event->context));
        if (strength == WAIT_DOCUMENTED)
            stream_order_forget_destroyed(order, event->context);
    } else if (event->operation == OP_STREAM_WAIT) {
        wait_ledger_add(ordering->ledger, index, stream_order_of_stream(order, event->stream), strength);
        wait_ledger_add(ordering->ledger, index, stream_order_implied(order, event->stream), WAIT_INCIDENTAL);
        close_holds(ordering, stream_order_of_stream(order, event->stream));
    } else {
        add_event_wait(ordering, index, strength);
    }
    if (event->flags & EVENT_FAILED)
        wait_ledger_keep(ordering->ledger, index, (struct need){index, 0, REASON_ERROR});
}

// Without an earlier wait the answer might have been another. After it, the work is known to be done.
static void add_successful_query(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    struct need need = {index, 0, REASON_QUERY};
    if (event->operation == OP_EVENT_QUERY && !is_record_certain(ordering, event->object)) {
        wait_ledger_require_all(ordering->ledger, NULL, need);
        return;
    }
    if (event->operation == OP_STREAM_QUERY)
        require_frontier(ordering, stream_order_implied(ordering->order, event->stream), need);
    const frontier *done = event->operation == OP_STREAM_QUERY
                               ? stream_order_of_stream(ordering->order, event->stream)
                               : stream_order_of_event(ordering->order, event->object);
    require_frontier(ordering, done, need);
    wait_ledger_add(ordering->ledger, index, done, WAIT_PERMANENT);
}

static void require_record(struct ordering *ordering, uint32_t cuda_event, uint32_t witness)
{
    uint32_t record = ordering->cuda_events[cuda_event].last_record;
    if (!is_record_certain(ordering, cuda_event))
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){witness, 0, REASON_EVENT_TIME});
    if (record == 0)
        return;
    struct work_span work = {ordering->recording->events.items[record - 1].stream, record - 1, record - 1};
    wait_ledger_require(ordering->ledger, work, NULL, (struct need){witness, 0, REASON_EVENT_TIME});
}

// Each of the context's streams may now hold work that touches, or follows, anything.
static void lose_sight_of_streams(struct ordering *ordering, struct need need)
{
    uint32_t index = need.witness;
    const id_array *streams = retirement_live_streams(ordering->retirement, index);
    array_each (stream, streams) {
        stream_order_append(ordering->order, *stream, index);
        wait_ledger_require_blindly(ordering->ledger, (struct work_span){*stream, index, index}, need);
    }
}

// It may rely on anything, and may have put work that touches anything into any stream. It may have
// recorded any event.
static void add_unknown_call(struct ordering *ordering, uint32_t index)
{
    const struct recording *recording = ordering->recording;
    bool is_inherited = recording->events.items[index].flags & EVENT_INHERITED;
    struct need need = {index, 0, is_inherited ? REASON_BEFORE_RECORDING : REASON_UNKNOWN_CALL};
    wait_ledger_require_all(ordering->ledger, NULL, need);
    ordering->last_unknown_call = index + 1;
    lose_sight_of_streams(ordering, need);
}

// What the event stands for is not followed, so whatever uses it may rely on anything.
static void add_context_record(struct ordering *ordering, uint32_t index)
{
    struct cuda_event_state *state = &ordering->cuda_events[ordering->recording->events.items[index].object];
    if (ordering->is_timed[index] || !state->is_local)
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){index, 0, REASON_SIGNAL});
    state->last_launch = index + 1;
}

static void add_draining_call(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    wait_ledger_add(ordering->ledger, index, stream_order_of_context(ordering->order, event->context),
                    WAIT_INCIDENTAL);
    if (event->operation == OP_FREE)
        conflicts_free_call(ordering->conflicts, index);
    else
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){index, 0, REASON_TEARDOWN});
}

static void add_other_event(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    switch (event->operation) {
    case OP_HOST_ACCESS:
        conflicts_host_access(ordering->conflicts, index);
        break;
    case OP_CLOCK_READ:
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){index, 0, REASON_CLOCK});
        break;
    case OP_BARRIER:
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){index, 0, REASON_BARRIER});
        break;
    case OP_EVENT_TIME:
        require_record(ordering, event->object, index);
        require_record(ordering, event->other, index);
        break;
    case OP_STREAM_QUERY:
    case OP_EVENT_QUERY:
        if (!(event->flags & EVENT_NOT_READY))
            add_successful_query(ordering, index);
        break;
    case OP_EVENT_CREATE:
    case OP_SHARE:
        ordering->cuda_events[event->object].is_local = event->operation == OP_EVENT_CREATE;
        break;
    case OP_EVENT_DESTROY:
        stream_order_destroy_event(ordering->order, event->object);
        ordering->cuda_events[event->object].is_local = false; // another process's event may get the handle
        break;
    case OP_STREAM_DESTROY:
        if (!retirement_spares(ordering->retirement, event->stream))
            stream_order_destroy(ordering->order, event->stream);
        break;
    case OP_RELEASE:
        wait_ledger_require_all(ordering->ledger, NULL, (struct need){index, 0, REASON_RELEASE});
        break;
    case OP_CONTEXT_RECORD:
        add_context_record(ordering, index);
        break;
    case OP_CONTEXT_JOIN:
        lose_sight_of_streams(ordering, (struct need){index, 0, REASON_SIGNAL});
        break;
    case OP_UNKNOWN:
        add_unknown_call(ordering, index);
        break;
    default:
        break;
    }
}

static void note_events_in_graph(struct ordering *ordering, const struct event *event)
{
    if (event->operation != OP_EVENT_RECORD && event->operation != OP_LAUNCH)
        return;
    ordering->cuda_events[event->object].is_in_graph = true;
    ordering->cuda_events[event->other].is_in_graph = true;
}

static void add_event(struct ordering *ordering, uint32_t index)
{
    const struct event *event = &ordering->recording->events.items[index];
    if (!(event->flags & EVENT_FAILED))
        conflicts_follow_lifetimes(ordering->conflicts, index);
    if (event_is_explicit_wait(event))
        add_explicit_wait(ordering, index);
    else if (event_is_stream_operation(event))
        add_stream_operation(ordering, index);
    else if (event_took_effect(event) && event_may_drain_device(event))
        add_draining_call(ordering, index);
    else if (event_took_effect(event))
        add_other_event(ordering, index);
    else if (event->flags & EVENT_CAPTURED)
        note_events_in_graph(ordering, event);
    keep_wait_during_hold(ordering, index);
    if (event->flags & EVENT_PRINTED)
        wait_ledger_keep(ordering->ledger, index, (struct need){index, 0, REASON_DEVICE_OUTPUT});
    if (!event_has_evidence(ordering->recording, event))
        wait_ledger_keep(ordering->ledger, index, (struct need){index, 0, REASON_NO_EVIDENCE});
}

static bool touches_a_race(const struct ordering *ordering, uint32_t index, unsigned touch_flags)
{
    const struct event *event = &ordering->recording->events.items[index];
    for (size_t i = 0; i < event->touch_count; i++) {
        const struct touch *touch = event_touch(ordering->recording, event, i);
        if (touch->flags & touch_flags && conflicts_found_race(ordering->conflicts, touch->allocation))
            return true;
    }
    return false;
}

static bool has_any_race(const struct ordering *ordering)
{
    for (uint32_t i = 0; i < ordering->recording->allocations.count; i++) {
        if (conflicts_found_race(ordering->conflicts, i))
            return true;
    }
    return false;
}

// Where streams race, what the recording shows of the bytes is one schedule's luck. Streams that each upload
// one table race harmlessly, but each needs its own copy.
static void mark_racing_copies(struct ordering *ordering)
{
    const unsigned both_ends = TOUCH_READ | TOUCH_WRITE;
    if (!has_any_race(ordering))
        return;
    for (uint32_t i = 0; i < ordering->recording->events.count; i++) {
        const struct copy_verdict *verdict = copy_verdict_of(ordering->verdicts, i);
        if (verdict->state != VERDICT_NEEDLESS)
            continue;
        bool repeats_earlier = verdict->witness < i;
        wait_verdict_of(ordering->verdicts, i)->is_racing_copy =
            touches_a_race(ordering, i, repeats_earlier ? both_ends : TOUCH_WRITE) ||
            (repeats_earlier && touches_a_race(ordering, verdict->witness, both_ends));
    }
}

static void end_process(struct ordering *ordering, uint32_t last)
{
    bool is_cut_short = event_process_flags(ordering->recording, &ordering->recording->events.items[last]) &
                        PROCESS_CUT_SHORT;
    wait_ledger_require_all(ordering->ledger, NULL,
                            (struct need){last, 0, is_cut_short ? REASON_CUT_SHORT : REASON_ERROR});
    wait_ledger_start_process(ordering->ledger);
    conflicts_start_process(ordering->conflicts);
    ordering->open_holds.count = 0;
}

bool ordering_judge_waits(const struct recording *recording, const struct lifetime *lifetimes,
                          const bool *copy_may_go, struct effort allowance, struct verdicts *verdicts)
{
    struct ordering ordering = {
        .recording = recording,
        .copy_may_go = copy_may_go,
        .verdicts = verdicts,
        .effort = allowance,
        .cuda_events = allocate(recording->cuda_event_count, sizeof *ordering.cuda_events),
        .is_timed = allocate(recording->events.count, sizeof *ordering.is_timed),
        .starts_early = early_starts_by_stack(recording),
    };
    uint32_t *heirs = allocate(recording->streams.count, sizeof *heirs);
    verdicts_clear_waits(verdicts);
    ordering.order = stream_order_create(recording, &ordering.effort);
    ordering.ledger = wait_ledger_create(recording, heirs, verdicts, &ordering.effort);
    ordering.conflicts = conflicts_create(recording, lifetimes, ordering.ledger, heirs, &ordering.effort);
    ordering.retirement = retirement_create(recording, ordering.order, ordering.ledger, ordering.conflicts,
                                            heirs, &ordering.effort);
    find_timed_records(&ordering);
    for (uint32_t i = 0; i < recording->events.count && !effort_is_spent(&ordering.effort); i++) {
        progress_step("ordering the waits", i, recording->events.count);
        add_event(&ordering, i);
        if (event_ends_process(recording, i))
            end_process(&ordering, i);
        retirement_follow(ordering.retirement, i);
    }
    bool is_complete = !effort_is_spent(&ordering.effort);
    mark_racing_copies(&ordering);
    retirement_free(ordering.retirement);
    free(heirs);
    conflicts_free(ordering.conflicts);
    wait_ledger_free(ordering.ledger);
    stream_order_free(ordering.order);
    array_free(&ordering.open_holds);
    free(ordering.cuda_events);
    free(ordering.is_timed);
    free(ordering.starts_early);
    return is_complete;
}
