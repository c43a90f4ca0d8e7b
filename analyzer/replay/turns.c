#include "analyzer/replay/turns.h"

#include "analyzer/replay/timing.h"

struct context_turns {
    int64_t work_end_ns;
    int64_t burst_wait_ns;
    bool may_be_held_up; // by something that has no times, such as a host function
};

void turns_init(struct turns *turns, const struct recording *recording)
{
    *turns = (struct turns){recording};
    if (recording_has_rank_of_many(recording))
        turns->contexts = allocate(recording->context_count, sizeof *turns->contexts);
}

void turns_free(struct turns *turns)
{
    free(turns->contexts);
}

struct turn_wait turns_wait(const struct turns *turns, const struct event *event)
{
    if (!turns->contexts || event->work_count == 0)
        return (struct turn_wait){0};
    const struct context_turns *context = &turns->contexts[event->context];
    int64_t returned_ns = (int64_t)event_end_ns(event);
    int64_t late_ns = work_start_ns(turns->recording, event) - GREATER(returned_ns, context->work_end_ns);
    if (late_ns < LONGEST_FREE_START_NS || context->may_be_held_up)
        late_ns = 0;
    if (context->work_end_ns <= returned_ns)
        return (struct turn_wait){.if_idle_ns = late_ns};
    return (struct turn_wait){.if_idle_ns = context->burst_wait_ns, .pause_ns = late_ns};
}

void turns_pass(struct turns *turns, const struct event *event)
{
    if (!turns->contexts || event->operation == OP_EVENT_RECORD)
        return;
    struct context_turns *context = &turns->contexts[event->context];
    if (event->work_count > 0) {
        context->burst_wait_ns = turns_wait(turns, event).if_idle_ns;
        context->work_end_ns = GREATER(context->work_end_ns, work_end_ns(turns->recording, event));
    }
    context->may_be_held_up = event->work_count == 0;
}
