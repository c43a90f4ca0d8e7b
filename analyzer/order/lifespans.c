#include "analyzer/order/lifespans.h"

// A blocking stream that no call made is a thread's own default stream.
static uint32_t first_possible_use(const struct recording *recording, uint32_t index, uint32_t thread_start)
{
    const struct event *event = &recording->events.items[index];
    if (event->operation == OP_STREAM_CREATE)
        return index;
    return recording->streams.items[event->stream].kind == STREAM_BLOCKING ? thread_start : 0;
}

static void follow_events(struct lifespans *lifespans, const struct recording *recording)
{
    uint32_t *thread_starts = allocate(recording->threads.count, sizeof *thread_starts); // counted from 1
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        struct stream_span *span = &lifespans->streams[event->stream];
        if (thread_starts[event->thread] == 0)
            thread_starts[event->thread] = i + 1;
        if (span->last == NO_EVENT)
            span->first = first_possible_use(recording, i, thread_starts[event->thread] - 1);
        span->last = i;
        lifespans->thread_ends[event->thread] = i;
    }
    free(thread_starts);
}

static void choose_lasting_streams(struct lifespans *lifespans, const struct recording *recording)
{
    uint32_t *lasting = allocate(recording->context_count, sizeof *lasting);
    for (uint32_t i = 1; i < recording->streams.count; i++) {
        uint32_t *chosen = &lasting[recording->streams.items[i].context];
        if (*chosen == 0 || recording->streams.items[*chosen].kind != STREAM_LEGACY)
            *chosen = i;
        if (recording->streams.items[i].kind == STREAM_LEGACY)
            lifespans->streams[i] = (struct stream_span){0, NO_EVENT};
    }
    for (size_t i = 0; i < recording->context_count; i++)
        lifespans->streams[lasting[i]] = (struct stream_span){0, NO_EVENT};
    lifespans->streams[0] = (struct stream_span){0, NO_EVENT};
    free(lasting);
}

static int compare_starts(const void *left, const void *right, void *spans)
{
    return COMPARE(((const struct stream_span *)spans)[*(const uint32_t *)left].first,
                   ((const struct stream_span *)spans)[*(const uint32_t *)right].first);
}

void lifespans_find(struct lifespans *lifespans, const struct recording *recording)
{
    *lifespans = (struct lifespans){
        .streams = allocate(recording->streams.count, sizeof *lifespans->streams),
        .thread_ends = allocate(recording->threads.count, sizeof *lifespans->thread_ends),
    };
    for (uint32_t i = 0; i < recording->streams.count; i++)
        lifespans->streams[i].last = NO_EVENT;
    follow_events(lifespans, recording);
    choose_lasting_streams(lifespans, recording);
    id_array *sorted = &lifespans->streams_by_start;
    for (uint32_t i = 1; i < recording->streams.count; i++)
        array_push(sorted, i);
    if (sorted->count > 1)
        qsort_r(sorted->items, sorted->count, sizeof *sorted->items, compare_starts, lifespans->streams);
}

void lifespans_free(struct lifespans *lifespans)
{
    free(lifespans->streams);
    array_free(&lifespans->streams_by_start);
    free(lifespans->thread_ends);
}
