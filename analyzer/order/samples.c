#include "analyzer/order/samples.h"

#include "analyzer/model/calls.h"
#include "sampling.h"

enum {
    NEEDED_PER_EXCEPTION = 8
};

enum outcome {
    OUTCOME_NONE, // its verdict says nothing about the skipped calls
    OUTCOME_SKIPPED,
    OUTCOME_NEEDED,
    OUTCOME_EXCEPTION,
    OUTCOME_COUNT
};

struct sample {
    const struct recording *recording;
    struct verdicts *verdicts;
    const struct call_path *path;
    bool is_of_bytes; // or else of waiting
};

static enum outcome outcome_of_bytes(const struct sample *sample, uint32_t index)
{
    const struct copy_verdict *verdict = copy_verdict_of(sample->verdicts, index);
    if (verdict->state == VERDICT_NONE)
        return OUTCOME_NONE;
    const struct event *event = &sample->recording->events.items[index];
    bool was_skipped =
        event->touch_count > 0 && event_touch(sample->recording, event, 0)->flags & TOUCH_SKIPPED;
    if (was_skipped && (verdict->reason == REASON_UNWATCHED || verdict->reason == REASON_NOT_CHECKED))
        return OUTCOME_SKIPPED;
    if (verdict->state != VERDICT_NEEDED)
        return OUTCOME_EXCEPTION;
    return was_skipped ? OUTCOME_NONE : OUTCOME_NEEDED;
}

// The witness of a wait for unwatched memory is the copy that uses it.
static enum outcome outcome_of_waiting(const struct sample *sample, uint32_t index)
{
    const struct wait_verdict *verdict = wait_verdict_of(sample->verdicts, index);
    if (reason_is_unwatched(verdict->reason) &&
        event_touch_flags(sample->recording, &sample->recording->events.items[verdict->witness]) &
            TOUCH_SKIPPED)
        return OUTCOME_SKIPPED;
    if (reason_is_host_access(verdict->reason))
        return OUTCOME_NEEDED;
    return verdict->state == VERDICT_NEEDLESS || verdict->state == VERDICT_UNKNOWN ? OUTCOME_EXCEPTION
                                                                                   : OUTCOME_NONE;
}

static enum outcome outcome_of(const struct sample *sample, size_t call)
{
    uint32_t index = sample->path->events[call];
    return sample->is_of_bytes ? outcome_of_bytes(sample, index) : outcome_of_waiting(sample, index);
}

static bool is_telling(const struct sample *sample)
{
    size_t counts[OUTCOME_COUNT] = {0};
    for (size_t call = 0; call < sample->path->count; call++)
        counts[outcome_of(sample, call)]++;
    return counts[OUTCOME_SKIPPED] > 0 && counts[OUTCOME_NEEDED] >= CHECKS_BEFORE_SAMPLING &&
           counts[OUTCOME_NEEDED] >= NEEDED_PER_EXCEPTION * counts[OUTCOME_EXCEPTION];
}

static void conclude(const struct sample *sample, uint32_t index)
{
    if (sample->is_of_bytes) {
        struct copy_verdict *verdict = copy_verdict_of(sample->verdicts, index);
        verdict->state = VERDICT_NEEDED;
        verdict->reason = REASON_SAMPLED;
    } else {
        struct wait_verdict *verdict = wait_verdict_of(sample->verdicts, index);
        verdict->state = VERDICT_NEEDED;
        verdict->reason = REASON_SAMPLED;
    }
}

static void conclude_between(const struct sample *sample, size_t first, size_t end)
{
    for (size_t call = first; call < end; call++) {
        if (outcome_of(sample, call) == OUTCOME_SKIPPED)
            conclude(sample, sample->path->events[call]);
    }
}

// Calls that were skipped next to an exception stay unknown.
static void judge_path(const struct sample *sample)
{
    size_t last_check = 0;
    bool was_needed = false;
    if (!is_telling(sample))
        return;
    for (size_t call = 0; call < sample->path->count; call++) {
        enum outcome outcome = outcome_of(sample, call);
        if (outcome != OUTCOME_NEEDED && outcome != OUTCOME_EXCEPTION)
            continue;
        if (was_needed && outcome == OUTCOME_NEEDED)
            conclude_between(sample, last_check + 1, call);
        last_check = call;
        was_needed = outcome == OUTCOME_NEEDED;
    }
    if (was_needed)
        conclude_between(sample, last_check + 1, sample->path->count);
}

void samples_judge_skipped(const struct recording *recording, const struct call_paths *paths,
                           struct verdicts *verdicts)
{
    array_each (path, &paths->list) {
        if (path->operation == OP_COPY)
            judge_path(&(struct sample){recording, verdicts, path, true});
        if (path->operation == OP_COPY || work_explicitly_awaited_by(path->operation) != AWAITS_NOTHING)
            judge_path(&(struct sample){recording, verdicts, path, false});
    }
}
