#include "analyzer/order/retirement.h"

#include <string.h>

#include "analyzer/order/lifespans.h"
#include "support/map.h"

enum stream_stage {
    STAGE_RECENT, // or not over yet
    STAGE_OLD,
    STAGE_SHARED_HEIR,
};

struct retirement {
    const struct recording *recording;
    struct stream_order *order;
    struct wait_ledger *ledger;
    struct conflicts *conflicts;
    uint32_t *heirs;
    struct effort *effort;
    struct lifespans lifespans;
    size_t started;   // of `streams_by_start`
    id_array tracked; // streams that have started, and were not merged
    uint8_t *stages;
    id_array ended_streams; // and are not old yet
    id_array ended_threads;
    struct map heirs_by_owner; // the context and the thread
    size_t next_sweep;         // at so many that have ended
    bool is_pressed;
    id_array answer;
};

struct retirement *retirement_create(const struct recording *recording, struct stream_order *order,
                                     struct wait_ledger *ledger, struct conflicts *conflicts, uint32_t *heirs,
                                     struct effort *effort)
{
    struct retirement *retirement = allocate(1, sizeof *retirement);
    *retirement = (struct retirement){recording, order, ledger, conflicts, .effort = effort};
    retirement->heirs = heirs;
    retirement->stages = allocate(recording->streams.count, sizeof *retirement->stages);
    retirement->next_sweep = effort->followed_apart;
    lifespans_find(&retirement->lifespans, recording);
    return retirement;
}

void retirement_free(struct retirement *retirement)
{
    lifespans_free(&retirement->lifespans);
    array_free(&retirement->tracked);
    array_free(&retirement->ended_streams);
    array_free(&retirement->ended_threads);
    array_free(&retirement->answer);
    map_free(&retirement->heirs_by_owner);
    free(retirement->stages);
    free(retirement);
}

static void track_streams_up_to(struct retirement *retirement, uint32_t index)
{
    const id_array *streams = &retirement->lifespans.streams_by_start;
    while (retirement->started < streams->count &&
           retirement->lifespans.streams[streams->items[retirement->started]].first <= index)
        array_push(&retirement->tracked, streams->items[retirement->started++]);
}

const id_array *retirement_live_streams(struct retirement *retirement, uint32_t index)
{
    const struct recording *recording = retirement->recording;
    track_streams_up_to(retirement, index);
    effort_spend(retirement->effort, retirement->tracked.count, STEPS_TO_SCAN_AN_ENTRY);
    retirement->answer.count = 0;
    array_each (stream, &retirement->tracked) {
        if (recording->streams.items[*stream].context == recording->events.items[index].context &&
            retirement->lifespans.streams[*stream].last >= index)
            array_push(&retirement->answer, *stream);
    }
    return &retirement->answer;
}

bool retirement_spares(const struct retirement *retirement, uint32_t stream)
{
    return retirement->lifespans.streams[stream].last == NO_EVENT;
}

// Returns whether it has to be tracked further.
static bool try_to_merge(struct retirement *retirement, uint32_t stream, uint32_t index)
{
    uint32_t last_point = stream_order_last_point(retirement->order, stream);
    if (last_point == 0) {
        stream_order_merge(retirement->order, stream, stream);
        return false;
    }
    struct stream_point end = {stream, last_point};
    uint32_t owner = wait_ledger_settle(retirement->ledger, end, index, retirement->is_pressed);
    if (owner == NOT_SETTLED)
        return true;
    uint64_t key = hash_pair(retirement->recording->streams.items[stream].context, owner);
    uint32_t heir = map_get(&retirement->heirs_by_owner, key);
    if (heir == stream)
        return true;
    if (heir == 0) {
        heir = stream;
        map_put(&retirement->heirs_by_owner, key, heir);
        retirement->stages[heir] = owner == SEVERAL_THREADS ? STAGE_SHARED_HEIR : STAGE_OLD;
    }
    wait_ledger_merge(retirement->ledger, end, heir, owner);
    stream_order_merge(retirement->order, stream, heir);
    retirement->heirs[stream] = heir == stream ? 0 : heir;
    return heir == stream;
}

static size_t count_old(const struct retirement *retirement, const id_array *ended)
{
    size_t recent = retirement->effort->kept_recent / (retirement->is_pressed ? 4 : 1);
    return ended->count - LESSER(ended->count, recent);
}

static void drop_first(id_array *list, size_t count)
{
    list->count -= count;
    if (count > 0)
        memmove(list->items, list->items + count, list->count * sizeof *list->items);
}

static void age(struct retirement *retirement)
{
    size_t old_streams = count_old(retirement, &retirement->ended_streams);
    size_t old_threads = count_old(retirement, &retirement->ended_threads);
    for (size_t i = 0; i < old_streams; i++)
        retirement->stages[retirement->ended_streams.items[i]] = STAGE_OLD;
    for (size_t i = 0; i < old_threads; i++)
        wait_ledger_retire_thread(retirement->ledger, retirement->ended_threads.items[i]);
    drop_first(&retirement->ended_streams, old_streams);
    drop_first(&retirement->ended_threads, old_threads);
}

static size_t count_ended(const struct retirement *retirement)
{
    return retirement->ended_streams.count + retirement->ended_threads.count;
}

// A sweep costs about as much as a call in each tracked stream, so the more there are, the rarer it is.
static void sweep(struct retirement *retirement, uint32_t index)
{
    id_array *tracked = &retirement->tracked;
    size_t kept = 0;
    track_streams_up_to(retirement, index);
    age(retirement);
    array_each (stream, tracked) {
        if (retirement->stages[*stream] != STAGE_OLD || try_to_merge(retirement, *stream, index))
            tracked->items[kept++] = *stream;
    }
    tracked->count = kept;
    stream_order_follow_heirs(retirement->order, tracked, retirement->heirs);
    wait_ledger_tidy(retirement->ledger);
    conflicts_follow_heirs(retirement->conflicts);
    retirement->next_sweep = count_ended(retirement) + (retirement->effort->kept_recent > 0 ? kept : 0);
}

// From then on, old streams can no longer wait until something needs their waits.
static bool becomes_pressed(struct retirement *retirement)
{
    if (retirement->is_pressed)
        return false;
    retirement->is_pressed = effort_is_pressed(retirement->effort);
    return retirement->is_pressed;
}

void retirement_follow(struct retirement *retirement, uint32_t index)
{
    const struct event *event = &retirement->recording->events.items[index];
    bool ends_stream = retirement->lifespans.streams[event->stream].last == index;
    bool ends_thread = retirement->lifespans.thread_ends[event->thread] == index;
    if (ends_stream)
        array_push(&retirement->ended_streams, event->stream);
    if (ends_thread)
        array_push(&retirement->ended_threads, event->thread);
    if ((ends_stream || ends_thread) &&
        (becomes_pressed(retirement) || count_ended(retirement) > retirement->next_sweep))
        sweep(retirement, index);
}
