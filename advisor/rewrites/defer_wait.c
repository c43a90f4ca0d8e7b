// Moves a wait down its block, past host work that does not need it, to just before the first use.
#include "advisor/rewrites/rewrites.h"

#include "advisor/accesses.h"

// Below more work for the GPU, the wait would take longer. Below a query, an error would go unreported.
static bool can_pass(const struct rewrite_context *context, const struct site *site,
                     const struct node *statement)
{
    struct effects wait = {0};
    struct effects other = {0};
    effects_add(context->effects, site->statement, NULL, &wait);
    effects_add(context->effects, statement, NULL, &other);
    struct access_question question = {context->effects, NULL, &wait.sets[HOST_READS]};
    unsigned in_the_way = EFFECT_WAIT | EFFECT_COPY | EFFECT_GPU_WORK | EFFECT_FREE | EFFECT_ERROR_QUERY |
                          EFFECT_CLOCK | EFFECT_EXIT | EFFECT_DEVICE_CHANGE | EFFECT_DESTROY | EFFECT_HIDDEN;
    bool can = !(other.flags & in_the_way) && access_in(&question, statement) == ACCESS_NONE &&
               !find_jump_out(statement) && statement->kind != NODE_LABEL &&
               !(statement->flags & NODE_IS_REMOVED) &&
               !check_not_hidden(context->arena, site->statement, statement);
    array_each (event, &site->events) {
        const struct wait_verdict *verdict = &context->analysis->waits[*event];
        can = can && (verdict->state == VERDICT_NEEDLESS ||
                      !event_may_be_within(context->analysis, verdict->witness, statement));
    }
    effects_free(&wait);
    effects_free(&other);
    return can;
}

// The first later event of the wait's thread that is not from the statements that it moves past.
static uint32_t first_event_after(const struct analysis *analysis, uint32_t wait, const struct node *first,
                                  const struct node *place)
{
    for (uint32_t event = wait + 1; event < analysis->recording->events.count; event++) {
        bool is_passed = analysis_event(analysis, event)->thread != analysis_event(analysis, wait)->thread;
        for (const struct node *statement = first; !is_passed && statement != place;
             statement = statement->next)
            is_passed = event_may_be_within(analysis, event, statement);
        if (!is_passed)
            return event;
    }
    return wait;
}

static const char *check_recording(const struct analysis *analysis, const struct site *site)
{
    array_each (event, &site->events) {
        const struct wait_verdict *verdict = &analysis->waits[*event];
        if (verdict->state == VERDICT_UNKNOWN ||
            (verdict->state == VERDICT_NEEDED && verdict->witness <= *event))
            return "the recording does not show what needs some of the waits";
    }
    return NULL;
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct node *query = error_query_after(context, site->statement);
    const struct node *last_moved = query ? query : site->statement;
    const struct node *last_passed = last_moved;
    const char *problem = check_recording(context->analysis, site);
    while (site->statement->parent->kind == NODE_BLOCK && last_passed->next &&
           can_pass(context, site, last_passed->next))
        last_passed = last_passed->next;
    if (problem || last_passed == last_moved)
        return either(problem, "the host's work is not in statements of its own below the wait");
    struct wait_question question = {site->statement, site->cuda_call, .is_checked = site_is_checked(site),
                                     .last_passed = last_passed};
    struct proposal proposal = {
        .action =
            arena_format(arena, "move the wait down, below the code at %s", node_place(arena, last_passed)),
        .doubt = check_wait(arena, context->effects, context->usage, &question),
        .assumption = "the code that it moves past needs nothing from the GPU",
    };
    edit_remove(arena, &proposal.edits, site->statement);
    edit_insert_after(arena, &proposal.edits, last_passed, statement_lines(arena, site->statement));
    if (query && !check_not_hidden(arena, query, site->statement->parent))
        edit_insert_after(arena, &proposal.edits, last_passed,
                          statement_lines_without_comments(arena, query));
    array_push(&proposal.removed, site->statement);
    array_each (event, &site->events)
        array_push(&proposal.changes,
                   (struct change){*event, CHANGE_DEFER,
                                   first_event_after(context->analysis, *event, site->statement->next,
                                                     last_passed->next)});
    array_push(proposals, proposal);
    return NULL;
}

const struct statement_rewrite defer_wait = {"sync.early", propose};
