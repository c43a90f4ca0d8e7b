// Removes a copy whose bytes nothing ever read.
#include "advisor/rewrites/rewrites.h"

#include "advisor/flow/path_walk.h"

struct read_search {
    struct path_walk walk;
    struct effect_analysis *effects;
    const id_set *destination;
};

static bool visit(struct path_walk *walk, const struct node *node)
{
    const struct read_search *search = (struct read_search *)walk;
    struct points_to *points_to = search->effects->points_to;
    struct effects own = {0};
    const char *name;
    effects_add_own(search->effects, node, &own);
    if (own.unknown)
        path_walk_object(walk, effects_explain_unknown(walk->arena, own.unknown));
    else if (points_to_overlap(points_to, search->destination, &own.sets[HOST_READS], &name) ||
             points_to_overlap(points_to, search->destination, &own.sets[DEVICE_READS], &name))
        path_walk_object_at(walk, "the copy's destination may be read", node);
    effects_free(&own);
    return walk->objection != NULL;
}

static const char *find_read(const struct rewrite_context *context, const struct site *site)
{
    struct effects copy = {0};
    effects_add(context->effects, site->statement, NULL, &copy);
    struct read_search search = {
        {context->arena, context->effects->program, .visit = visit, .includes_exit_handlers = true},
        context->effects,
        &copy.sets[DEVICE_WRITES]};
    const char *doubt = path_walk_from(&search.walk, site->statement);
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
    struct wait_question question = {site->statement, site->cuda_call, NULL, site_is_checked(site)};
    const char *wait_doubt = check_wait(context->arena, context->effects, context->usage, &question);
    const char *read_doubt = find_read(context, site);
    const char *wait = site_as_wait(context->arena, site);
    if (!is_waited_on && !objection_is_lost_error(wait_doubt))
        add_proposal(context, site, either(read_doubt, wait_doubt), NULL, proposals);
    if (wait && (is_waited_on || wait_doubt))
        add_proposal(context, site, read_doubt, wait, proposals);
    return NULL;
}

const struct statement_rewrite remove_copy = {"copy.unread", propose};
