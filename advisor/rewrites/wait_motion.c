#include "advisor/rewrites/wait_motion.h"

#include "advisor/prove/accesses.h"

static bool keeps_names(const struct rewrite_context *context, const struct node *names,
                        const struct node *statement)
{
    struct effects wait = {0};
    effects_add_value(context->flow, names, &wait);
    struct access_question question = {context->flow, NULL, &wait.sets[HOST_READS]};
    bool keeps =
        access_in(&question, statement) == ACCESS_NONE && !check_not_hidden(context->arena, names, statement);
    effects_free(&wait);
    return keeps;
}

// Below more work for the GPU, the wait would take longer. Below a query, an error would go unreported.
static bool can_pass(const struct rewrite_context *context, const struct wait_motion *motion,
                     const struct node *statement)
{
    const unsigned in_the_way = EFFECT_WAIT | EFFECT_COPY | EFFECT_GPU_WORK | EFFECT_FREE |
                                EFFECT_ERROR_QUERY | EFFECT_CLOCK | EFFECT_EXIT | EFFECT_DEVICE_CHANGE |
                                EFFECT_DESTROY | EFFECT_HIDDEN;
    array_each (event, motion->events) {
        const struct wait_verdict *verdict = analysis_wait(context->analysis, *event);
        if (verdict->state != VERDICT_NEEDLESS &&
            (verdict->state != VERDICT_NEEDED || verdict->witness <= *event ||
             event_may_be_within(context->analysis, verdict->witness, statement)))
            return false;
    }
    return !(effect_flags(context->flow, statement) & in_the_way) && !find_jump_out(statement) &&
           !statement_gives_value(statement) && statement->kind != NODE_LABEL &&
           statement->kind != NODE_DIRECTIVE && !(statement->flags & NODE_IS_REMOVED) &&
           (!motion->names || keeps_names(context, motion->names, statement));
}

const struct node *wait_motion_end(const struct rewrite_context *context, const struct wait_motion *motion)
{
    const struct node *last = motion->start;
    while (last->parent->kind == NODE_BLOCK && last->next && can_pass(context, motion, last->next))
        last = last->next;
    return last == motion->start ? NULL : last;
}

// The first later event of the wait's thread that is not from these statements.
static uint32_t first_event_after(const struct analysis *analysis, uint32_t wait, const struct node *first,
                                  const struct node *end)
{
    for (uint32_t event = wait + 1; event < analysis->recording->events.count; event++) {
        const struct event *later = analysis_event(analysis, event);
        bool is_passed =
            later->thread != analysis_event(analysis, wait)->thread || later->operation == OP_ERROR_QUERY;
        for (const struct node *statement = first; !is_passed && statement != end;
             statement = statement->next)
            is_passed = event_may_be_within(analysis, event, statement);
        if (!is_passed)
            return event;
    }
    return wait;
}

void wait_motion_predict(const struct analysis *analysis, const struct wait_motion *motion,
                         const struct node *last_passed, change_list *changes)
{
    array_each (event, motion->events)
        array_push(changes, (struct change){
                                *event, CHANGE_DEFER,
                                first_event_after(analysis, *event, motion->start->next, last_passed->next)});
}
