// Removes a copy whose bytes nothing ever read.
#include "advisor/rewrites/rewrites.h"

static const char *find_read(const struct rewrite_context *context, const struct site *site)
{
    struct effects copy = {0};
    effects_add(context->flow, site->statement, NULL, &copy);
    const char *doubt = find_later_read(context->arena, context->flow, context->usage, site->statement,
                                        &copy.sets[DEVICE_WRITES]);
    effects_free(&copy);
    return doubt;
}

static void add_proposal(const struct rewrite_context *context, const struct site *site, const char *doubt,
                         const char *wait, proposal_list *proposals)
{
    struct proposal proposal = {
        .action = wait ? "remove the copy, and keep its wait" : "remove the copy",
        .doubt = doubt,
        .assumption = "nothing reads what it copies, nor relies on its waiting",
    };
    edit_remove_or_replace(context->arena, &proposal.edits, site->statement, wait);
    array_push(&proposal.removed, site->statement);
    array_each (event, &site->events)
        array_push(&proposal.changes, (struct change){*event, CHANGE_DROP | (wait ? CHANGE_KEEP_WAIT : 0)});
    array_push(proposals, proposal);
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    bool is_waited_on = false;
    array_each (event, &site->events) {
        const struct copy_verdict *verdict = analysis_copy(context->analysis, *event);
        if (verdict->reason < REASON_OVERWRITTEN || verdict->reason > REASON_NEVER_READ)
            return NULL;
        is_waited_on |= analysis_wait(context->analysis, *event)->state > VERDICT_NEEDLESS;
    }
    const char *wait_doubt = doubt_about_copys_wait(context, site);
    const char *read_doubt = find_read(context, site);
    const char *wait = site_as_wait(context, site);
    if (!is_waited_on && !objection_is_final(wait_doubt))
        add_proposal(context, site, either(read_doubt, wait_doubt), NULL, proposals);
    if (wait && (is_waited_on || wait_doubt))
        add_proposal(context, site, read_doubt, wait, proposals);
    return NULL;
}

const struct statement_rewrite remove_copy = {"copy.unread", propose, .allows_condition = true};
