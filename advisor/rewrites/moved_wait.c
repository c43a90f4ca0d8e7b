#include "advisor/rewrites/moved_wait.h"

struct node *error_query_after(const struct rewrite_context *context, const struct node *statement)
{
    struct node *next = statement->parent->kind == NODE_BLOCK ? statement->next : NULL;
    return next && statement_only_makes_call(context->flow, next, EFFECT_ERROR_QUERY) ? next : NULL;
}

bool can_wait_in_any_case(const struct rewrite_context *context, const struct site *site,
                          const struct node *statement, const struct node *loop)
{
    bool is_checked = site_is_checked(site) || error_query_after(context, site->statement);
    if (!is_checked || (loop->flags & NODE_ALWAYS_RUNS && runs_in_every_round(statement, loop)))
        return true;
    return !(context->flow->all.flags & EFFECT_TRAP) && follows_vital_call(context->flow, loop);
}

static const char *call_text(struct arena *arena, const struct moved_wait *wait)
{
    const struct node *call = wait->site->cuda_call;
    if (wait->call || !call)
        return wait->call;
    if (call->flags & NODE_IN_MACRO)
        return node_calls(call, CALL_DEVICE_WAIT) ? device_wait_like(call) : NULL;
    return source_slice(arena, call->function->source, expression_start(call), expression_end(call));
}

// Repeated as it is, the query could find a refused launch that the program had let pass.
static const char *checked_like_query(struct arena *arena, const struct moved_wait *wait, const char *call)
{
    const struct node *query_call = statement_call(wait->query, CALL_ERROR_QUERY);
    bool is_of_runtime = starts_with(wait->site->cuda_call->name, "cuda");
    const char *lines =
        query_call && is_of_runtime ? statement_lines_with(arena, wait->query, query_call, call) : NULL;
    if (lines)
        return lines;
    const char *has_failed =
        arena_format(arena, "%s != %s", call, is_of_runtime ? "cudaSuccess" : "CUDA_SUCCESS");
    return lines_under(arena, wait->query, has_failed, statement_lines_without_comments(arena, wait->query),
                       NULL);
}

static const char *lines_with_query(const struct rewrite_context *context, const struct moved_wait *wait,
                                    const char *own)
{
    struct arena *arena = context->arena;
    enum failure_handling handling = handling_in_statement(context->flow, wait->site->statement);
    if (handling == FAILURE_ENDS_PROGRAM)
        return own;
    const char *call = call_text(arena, wait);
    const char *checked = call ? checked_like_query(arena, wait, call) : NULL;
    if (!checked || handling == FAILURE_IS_IGNORED || same_string(checked, own))
        return checked;
    return arena_format(arena, "%s%s", own, checked);
}

const char *moved_wait_lines(const struct rewrite_context *context, const struct moved_wait *wait)
{
    struct arena *arena = context->arena;
    const struct site *site = wait->site;
    const char *lines = wait->call ? statement_lines_with(arena, site->statement, site->cuda_call, wait->call)
                                   : statement_lines_without_comments(arena, site->statement);
    if (lines && wait->query)
        lines = lines_with_query(context, wait, lines);
    return lines && wait->takes_comments ? lines_with_comments_of(arena, site->statement, lines) : lines;
}
