// Moves a wait down its block, past host work that does not need it, to just before the first use.
#include "advisor/rewrites/moved_wait.h"
#include "advisor/rewrites/wait_motion.h"

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    struct arena *arena = context->arena;
    const struct node *query = error_query_after(context, site->statement);
    struct wait_motion motion = {query ? query : site->statement, site->statement, &site->events};
    const struct node *last_passed = wait_motion_end(context, &motion);
    if (!last_passed)
        return "the host's work is not in statements of its own below the wait";
    const char *lines = moved_wait_lines(context, &(struct moved_wait){site, query, .takes_comments = true});
    if (!lines)
        return "a helper makes the wait, and only the query after it reports a fault";
    struct wait_question question = {site->statement, .repeats_query = query != NULL,
                                     .last_passed = last_passed};
    struct proposal proposal = {
        .action =
            arena_format(arena, "move the wait down, below the code at %s", node_place(arena, last_passed)),
        .doubt = check_wait(arena, context->flow, context->usage, &question),
        .assumption = "the code that it moves past needs nothing from the GPU",
    };
    edit_remove(arena, &proposal.edits, site->statement);
    edit_insert_after(arena, &proposal.edits, last_passed, lines);
    if (query)
        array_push(&proposal.quoted, (struct node *)query);
    array_push(&proposal.removed, site->statement);
    wait_motion_predict(context->analysis, &motion, last_passed, &proposal.changes);
    array_push(proposals, proposal);
    return NULL;
}

const struct statement_rewrite defer_wait = {"sync.early", propose};
