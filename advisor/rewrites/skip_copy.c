// Skips a copy for as long as neither of its ends has changed. A flag is cleared in each branch of the loop
// that may change one.
#include "advisor/rewrites/repeated_copy.h"

#include "advisor/prove/accesses.h"

// Returns NULL, or why a flag would not do.
static const char *find_changes(const struct rewrite_context *context, const struct site *site,
                                const struct node *loop, access_list *changes)
{
    id_set used = objects_of_copy(context, site->statement);
    struct access_question question = {context->flow, NULL, &used, true};
    bool is_clear = access_in_header(&question, loop) == ACCESS_NONE &&
                    access_by(&question, loop->body) == ACCESS_NONE &&
                    !(effect_flags(context->flow, loop) & EFFECT_HIDDEN);
    accesses_find(&question, loop->body->first_child, site->statement, changes);
    accesses_find(&question, site->statement->next, NULL, changes);
    array_each (change, changes)
        is_clear = is_clear && change->is_conditional && !node_is_removed(change->statement);
    array_free(&used);
    return is_clear ? NULL : "every round of the loop may change one of the copy's ends";
}

static bool is_skipped(const struct analysis *analysis, const struct node *loop, const access_list *changes,
                       uint32_t earlier, uint32_t event)
{
    bool is_unchanged = analysis_copy(analysis, event)->reason == REASON_DUPLICATE &&
                        !left_between(analysis, loop, earlier, event);
    array_each (change, changes)
        is_unchanged =
            is_unchanged && last_event_within(analysis, change->statement, earlier, event) == NO_EVENT;
    return is_unchanged;
}

static void add_proposal(const struct rewrite_context *context, const struct site *site,
                         const struct node *loop, const access_list *changes, const char *wait,
                         proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct proposal proposal = {.action =
                                    arena_format(arena, "copy again only after a change, in the loop at %s",
                                                 node_place(arena, loop))};
    id_set used = objects_of_copy(context, site->statement);
    proposal.doubt = either(find_concurrent_use(arena, context->flow, loop, &used, false),
                            check_copy_repeats(arena, context->flow, context->usage, site->statement));
    proposal.assumption = "only the loop's branches change the copy's source or destination";
    array_free(&used);
    const char *flag = edit_copy_behind_flag(context, site, loop, wait, &proposal.edits);
    array_each (change, changes)
        edit_surround(arena, &proposal.edits, change->statement,
                      flag_assignment(arena, loop->function, flag, false), "");
    for (size_t i = 1; i < site->events.count; i++) {
        if (is_skipped(context->analysis, loop, changes, site->events.items[i - 1], site->events.items[i]))
            array_push(&proposal.changes,
                       (struct change){site->events.items[i], CHANGE_DROP | (wait ? CHANGE_KEEP_WAIT : 0)});
    }
    array_push(&proposal.removed, site->statement);
    array_push(proposals, proposal);
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    const struct node *loop = enclosing_loop(site->statement);
    if (!loop || site->statement->parent != loop->body || loop->body->kind != NODE_BLOCK)
        return NULL;
    access_list changes = {0};
    const char *problem = either(check_room_around(context->arena, loop, site->statement, true),
                                 find_changes(context, site, loop, &changes));
    if (!problem && changes.count > 0) {
        bool needs_wait = doubt_about_copys_wait(context, site) != NULL;
        array_each (event, &site->events)
            needs_wait |= analysis_wait(context->analysis, *event)->state > VERDICT_NEEDLESS;
        const char *wait = needs_wait ? site_as_wait(context, site) : NULL;
        if (wait || !needs_wait)
            add_proposal(context, site, loop, &changes, wait, proposals);
    }
    array_free(&changes);
    return problem;
}

const struct statement_rewrite skip_copy = {"copy.duplicate", propose, .allows_condition = true};
