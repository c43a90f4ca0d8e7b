#include "store/estimate_fitting.h"

enum {
    QUEUED_NS = 20000,         // work that starts later than this after its call has waited for other work
    LEAST_LATENESS_NS = 100000 // a thread that sleeps in a wait may need this long to wake up
};

static struct work *estimate_at(const struct open_estimates *open, size_t position)
{
    return &open->recording->works.items[open->works.items[position]];
}

static const struct event *call_of(const struct open_estimates *open, const struct work *work)
{
    return &open->recording->events.items[work->event];
}

static int64_t end_of(const struct work *work)
{
    return (int64_t)(work->start_ns + work->duration_ns);
}

// The GPU was busy without a break from this estimate to the one before `end`.
static size_t start_of_busy_row(const struct open_estimates *open, size_t end)
{
    size_t first = end - 1;
    for (; first > open->first; first--) {
        const struct work *work = estimate_at(open, first);
        if (work->start_ns <= event_end_ns(call_of(open, work)) + QUEUED_NS)
            break;
    }
    return first;
}

static void scale_busy_row(const struct open_estimates *open, size_t end, int64_t end_ns)
{
    size_t first = start_of_busy_row(open, end);
    uint64_t origin_ns = estimate_at(open, first)->start_ns;
    int64_t span_ns = end_of(estimate_at(open, end - 1)) - (int64_t)origin_ns;
    if (end_ns <= (int64_t)origin_ns || span_ns <= 0)
        return;
    double factor = (double)(end_ns - (int64_t)origin_ns) / (double)span_ns;
    uint64_t ready_ns = origin_ns;
    for (size_t i = first; i < end; i++) {
        struct work *work = estimate_at(open, i);
        uint64_t offset_ns = (uint64_t)((double)(work->start_ns - origin_ns) * factor);
        work->start_ns = GREATER(GREATER(origin_ns + offset_ns, ready_ns), call_of(open, work)->start_ns);
        work->duration_ns = (uint64_t)((double)work->duration_ns * factor);
        ready_ns = (uint64_t)end_of(work);
    }
}

// Work keeps its duration, unless it would then start before its call.
static void move_earlier(const struct open_estimates *open, size_t end, int64_t end_ns)
{
    for (size_t i = end; i-- > open->first && end_of(estimate_at(open, i)) > end_ns;) {
        struct work *work = estimate_at(open, i);
        int64_t start_ns =
            GREATER(end_ns - (int64_t)work->duration_ns, (int64_t)call_of(open, work)->start_ns);
        work->start_ns = (uint64_t)start_ns;
        work->duration_ns = (uint64_t)GREATER(end_ns - start_ns, 0);
        end_ns = start_ns;
    }
}

static void move_later(const struct open_estimates *open, size_t first)
{
    for (size_t i = first; i < open->works.count; i++) {
        uint64_t ready_ns = (uint64_t)end_of(estimate_at(open, i - 1));
        if (estimate_at(open, i)->start_ns >= ready_ns)
            return;
        estimate_at(open, i)->start_ns = ready_ns;
    }
}

// A short hold-up long after the work should have ended more likely has another cause.
static bool took_longer(const struct open_estimates *open, int64_t estimated_ns, int64_t awaited_ns,
                        int64_t end_ns)
{
    const int64_t most_growth_per_lateness = 16;
    int64_t lateness_ns = end_ns - GREATER(GREATER(estimated_ns, awaited_ns), open->timed_end_ns);
    return !open->may_be_held_up && lateness_ns > LEAST_LATENESS_NS &&
           lateness_ns > (end_ns - estimated_ns) / most_growth_per_lateness;
}

void estimates_settle(struct open_estimates *open, uint32_t last_work, int64_t awaited_ns, int64_t end_ns)
{
    size_t end = open->first;
    while (end < open->works.count && open->works.items[end] <= last_work)
        end++;
    if (end == open->first)
        return;
    int64_t estimated_ns = end_of(estimate_at(open, end - 1));
    if (took_longer(open, estimated_ns, awaited_ns, end_ns) || end_ns < estimated_ns - QUEUED_NS)
        scale_busy_row(open, end, end_ns);
    move_earlier(open, end, end_ns);
    move_later(open, end);
    const struct work *last = estimate_at(open, open->works.count - 1);
    open->stream_ends_ns[call_of(open, last)->stream] = end_of(last);
    open->first = end;
}
