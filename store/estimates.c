#include "store/estimates.h"

#include <string.h>

#include "store/estimate_fitting.h"
#include "store/limits.h"
#include "support/map.h"
#include "support/median.h"

enum {
    RECENT_TIMES = 7,
    QUEUED_NS = 10000, // a stream that is busy for longer than this after a call holds its work up
};

struct recent_times {
    int64_t times_ns[RECENT_TIMES];
    size_t count;
    int64_t median_ns;
};

// The latest timed calls of one shape.
struct pattern {
    struct work work;
    struct recent_times duration;
    struct recent_times delay; // from the call's return to the start. It is negative where the call waits
    struct recent_times gap;   // from the end of the stream's earlier work, where that held it up
};

struct estimator {
    struct recording *recording;
    struct open_estimates open;
    uint32_t open_stream;
    int64_t longest_delay_ns; // a longer one is chance, unless ranks take turns on the GPU
    ARRAY(struct pattern) patterns;
    struct map pattern_numbers; // by shape, counted from 1
    struct map recorded_works;  // by CUDA event: the last estimate that it waits for, counted from 1
};

static void add_time(struct recent_times *recent, int64_t time_ns)
{
    int64_t times_ns[RECENT_TIMES];
    recent->times_ns[recent->count++ % RECENT_TIMES] = time_ns;
    memcpy(times_ns, recent->times_ns, sizeof times_ns);
    recent->median_ns = median_of(times_ns, LESSER(recent->count, RECENT_TIMES));
}

static struct pattern *pattern_of(const struct estimator *estimator, uint16_t shape)
{
    uint32_t number = map_get(&estimator->pattern_numbers, shape);
    return number != 0 && number <= estimator->patterns.count ? &estimator->patterns.items[number - 1] : NULL;
}

static void learn(struct estimator *estimator, const struct event *event, uint16_t shape,
                  const struct work *work)
{
    struct pattern *pattern = pattern_of(estimator, shape);
    if (!pattern) {
        array_push(&estimator->patterns, (struct pattern){0});
        map_put(&estimator->pattern_numbers, shape, (uint32_t)estimator->patterns.count);
        pattern = array_last(&estimator->patterns);
    }
    int64_t ready_ns = estimator->open.stream_ends_ns[event->stream];
    pattern->work = *work;
    add_time(&pattern->duration, (int64_t)work->duration_ns);
    if (ready_ns > (int64_t)event_end_ns(event) + QUEUED_NS)
        add_time(&pattern->gap, LESSER(GREATER((int64_t)work->start_ns - ready_ns, 0), QUEUED_NS));
    else
        add_time(&pattern->delay,
                 LESSER((int64_t)work->start_ns - (int64_t)event_end_ns(event), estimator->longest_delay_ns));
}

static void settle_all(struct estimator *estimator, uint64_t awaited_ns, int64_t end_ns)
{
    estimates_settle(&estimator->open, UINT32_MAX, (int64_t)awaited_ns, end_ns);
}

// A download that waits does so from the start of its call.
static void follow_timed_work(struct estimator *estimator, const struct event *event, uint16_t shape,
                              const struct work *work)
{
    struct open_estimates *open = &estimator->open;
    if (event->stream == estimator->open_stream)
        settle_all(estimator, work->kind == WORK_DOWNLOAD ? event->start_ns : event_end_ns(event),
                   (int64_t)work->start_ns);
    if (shape != 0)
        learn(estimator, event, shape, work);
    int64_t end_ns = (int64_t)(work->start_ns + work->duration_ns);
    open->stream_ends_ns[event->stream] = GREATER(open->stream_ends_ns[event->stream], end_ns);
    open->timed_end_ns = GREATER(open->timed_end_ns, end_ns);
}

static void open_estimate(struct estimator *estimator, uint32_t stream)
{
    struct open_estimates *open = &estimator->open;
    if (!estimates_are_open(open) || stream != estimator->open_stream) {
        open->works.count = 0;
        open->first = 0;
        open->may_be_held_up = false;
    }
    estimator->open_stream = stream;
    array_push(&open->works, (uint32_t)estimator->recording->works.count);
}

static void add_estimate(struct estimator *estimator, uint32_t index, const struct pattern *pattern)
{
    struct recording *recording = estimator->recording;
    const struct event *event = &recording->events.items[index];
    int64_t *ready_ns = &estimator->open.stream_ends_ns[event->stream];
    int64_t duration_ns = pattern->duration.median_ns;
    int64_t start_ns =
        GREATER((int64_t)event_end_ns(event) + pattern->delay.median_ns, (int64_t)event->start_ns);
    bool waits = pattern->work.kind == WORK_DOWNLOAD && pattern->delay.median_ns + duration_ns <= 0;
    if (waits && event->stream == estimator->open_stream)
        settle_all(estimator, event->start_ns, start_ns);
    start_ns = LESSER(GREATER(start_ns, *ready_ns + pattern->gap.median_ns), (int64_t)TIME_LIMIT_NS - 1);
    struct work work = pattern->work;
    work.event = index;
    work.start_ns = (uint64_t)start_ns;
    work.duration_ns = (uint64_t)LESSER(duration_ns, (int64_t)TIME_LIMIT_NS - 1 - start_ns);
    *ready_ns = (int64_t)(work.start_ns + work.duration_ns);
    open_estimate(estimator, event->stream);
    recording->works.items[recording->works.count++] = work;
}

// A query shows when the work had ended, but not that it took until then.
static void follow_call(struct estimator *estimator, const struct event *event)
{
    struct open_estimates *open = &estimator->open;
    bool is_in_stream = event->stream == estimator->open_stream;
    bool is_query = event->operation == OP_STREAM_QUERY || event->operation == OP_EVENT_QUERY;
    uint64_t awaited_ns = is_query ? event_end_ns(event) : event->start_ns;
    uint32_t recorded = 0;
    switch (event->operation) {
    case OP_DEVICE_WAIT:
        if (event->context == estimator->recording->streams.items[estimator->open_stream].context)
            settle_all(estimator, awaited_ns, (int64_t)event_end_ns(event));
        break;
    case OP_STREAM_WAIT:
    case OP_STREAM_QUERY:
        if (is_in_stream)
            settle_all(estimator, awaited_ns, (int64_t)event_end_ns(event));
        break;
    case OP_EVENT_RECORD:
        map_put(&estimator->recorded_works, event->object, is_in_stream ? *array_last(&open->works) + 1 : 0);
        break;
    case OP_EVENT_WAIT:
    case OP_EVENT_QUERY:
        recorded = map_get(&estimator->recorded_works, event->object);
        if (recorded != 0)
            estimates_settle(open, recorded - 1, (int64_t)awaited_ns, (int64_t)event_end_ns(event));
        break;
    case OP_HOST_FUNCTION:
    case OP_STREAM_WORK:
    case OP_STREAM_JOIN:
    case OP_STREAM_HOLD:
    case OP_CONTEXT_JOIN:
    case OP_GRAPH_LAUNCH:
    case OP_UNKNOWN:
        open->may_be_held_up = true;
        break;
    default:
        break;
    }
}

// Moves the timed works, from `timed` on, back to the end of the recording's, with the estimates among them.
static void merge_estimates(struct estimator *estimator, size_t first_event, const struct event_shape *shapes,
                            const struct work *timed, const struct work *timed_end)
{
    struct recording *recording = estimator->recording;
    for (uint32_t index = (uint32_t)first_event; index < recording->events.count; index++) {
        struct event *event = &recording->events.items[index];
        struct event_shape shape = shapes[index - first_event];
        bool took_effect = !(event->flags & (EVENT_FAILED | EVENT_CAPTURED | EVENT_NOT_READY));
        bool is_timed = timed < timed_end && timed->event == index;
        if (took_effect && estimates_are_open(&estimator->open))
            follow_call(estimator, event);
        for (; timed < timed_end && timed->event == index; timed++) {
            follow_timed_work(estimator, event, shape.shape, timed);
            recording->works.items[recording->works.count++] = *timed;
        }
        if (is_timed || !shape.met_pause || !took_effect)
            continue;
        event->flags |= EVENT_UNTIMED;
        const struct pattern *pattern = pattern_of(estimator, shape.shape);
        if (pattern)
            add_estimate(estimator, index, pattern);
    }
}

void estimates_add(struct recording *recording, size_t first_event, size_t first_work,
                   const struct event_shape *shapes)
{
    size_t most_estimates = 0;
    for (size_t i = first_event; i < recording->events.count; i++)
        most_estimates += shapes[i - first_event].met_pause;
    if (most_estimates == 0)
        return;
    size_t timed_count = recording->works.count - first_work;
    array_reserve(&recording->works, recording->works.count + most_estimates);
    struct work *timed = recording->works.items + first_work + most_estimates;
    memmove(timed, recording->works.items + first_work, timed_count * sizeof *timed);
    recording->works.count = first_work;
    struct estimator estimator = {recording, {recording}};
    estimator.longest_delay_ns = recording_has_rank_of_many(recording) ? INT64_MAX : 2 * QUEUED_NS;
    estimator.open.stream_ends_ns = allocate(recording->streams.count, sizeof *estimator.open.stream_ends_ns);
    merge_estimates(&estimator, first_event, shapes, timed, timed + timed_count);
    free(estimator.open.stream_ends_ns);
    array_free(&estimator.open.works);
    array_free(&estimator.patterns);
    map_free(&estimator.pattern_numbers);
    map_free(&estimator.recorded_works);
}
