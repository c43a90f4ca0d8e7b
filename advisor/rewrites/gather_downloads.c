// Gives a row of small downloads one wait, and makes one copy of those that are neighbours.
#include "advisor/prove/download_rows.h"
#include "advisor/rewrites/reuse.h"
#include "analyzer/model/calls.h"
#include "costs.h"

// These mirror the helper `finish_downloads`.
enum {
    MOST_DOWNLOADS = 16,
    STAGING_BYTES = 1 << 18,
};

static bool is_copy(const struct node *call)
{
    return node_calls(call, CALL_COPY);
}

static void predict(const struct analysis *analysis, const node_array *row, bool joins, change_list *changes)
{
    const struct recording *recording = analysis->recording;
    for (size_t i = 0; i < row->count; i++) {
        id_array events = events_of_call(analysis, row->items[i], OP_COPY);
        array_each (event, &events) {
            if (i == 0) // it still waits, and makes the trip
                array_push(changes, (struct change){*event});
            else if (event_bytes(recording, analysis_event(analysis, *event)) <= STAGING_BYTES / row->count)
                array_push(
                    changes,
                    (struct change){*event, CHANGE_DROP,
                                    .extra_ns = joins ? 0 : calibrated_ns(recording, COST_COPY_CALL, 1, 0)});
        }
        array_free(&events);
    }
}

// The statement around a call, with all of any macro that makes it.
static const struct node *check_around(const struct node *call)
{
    const struct node *check = statement_of(call) ? statement_of(call) : call;
    while (check->parent && check->parent->flags & (NODE_IN_MACRO | NODE_IS_MACRO))
        check = check->parent;
    return check;
}

// Its text without the call. NULL if it only stores the status, or a failure may pass without a message.
static const char *text_of_check(const struct rewrite_context *context, const struct node *call)
{
    const struct node *check = check_around(call);
    bool reports = check->kind != NODE_DECLARATIONS && check->kind != NODE_ASSIGN &&
                   check->start <= call->start && call->end <= check->end;
    step_array statuses = flow_steps(context->flow, call, DO_STATUS);
    array_each (status, &statuses)
        reports = reports && failure_is_shown(context->flow, *status);
    array_free(&statuses);
    const struct source *source = call->function->source;
    return reports ? arena_format(context->arena, "%s%s",
                                  source_slice(context->arena, source, check->start, call->start),
                                  source_slice(context->arena, source, call->end, check->end))
                   : NULL;
}

// A check that lets the program go on may do anything, so only the same text can stand in for it.
static bool has_same_report(const struct rewrite_context *context, const struct node *call,
                            const struct node *last)
{
    const char *own = text_of_check(context, call);
    const char *other = text_of_check(context, last);
    return own && other && same_string(own, other);
}

// Only the last call can report a failure.
static const char *check_row(const struct rewrite_context *context, const node_array *row)
{
    enum failure_handling last = handling_of_call(context->flow, *array_last(row));
    array_each (call, row) {
        if (handling_of_call(context->flow, *call) != last ||
            (last == FAILURE_IS_TESTED && !has_same_report(context, *call, *array_last(row))))
            return "the last of the downloads is not checked like the others";
    }
    if (last == FAILURE_IS_TESTED && context->flow->all.flags & EFFECT_TRAP)
        return "a kernel may end itself with an error, and each download handles that in its own way";
    if (flow_may_run_in_parallel(context->flow, row->items[0]))
        return "the downloads may run on several threads";
    if (program_changes_device(context))
        return "the program may use several devices";
    const char *problem = check_can_rename(context, row);
    return problem ? problem : find_reset_between(context->arena, context->flow, row, row);
}

static void add_proposal(const struct rewrite_context *context, const node_array *row,
                         proposal_list *proposals)
{
    bool joins = downloads_share_allocation(row);
    struct proposal proposal = {
        .action = arena_format(context->arena, "make the %zu downloads from %s on with one wait", row->count,
                               node_place(context->arena, row->items[0])),
        .may_wait_for_more = true,
    };
    for (size_t i = 0; i + 1 < row->count; i++)
        rename_to_helper(context, row->items[i], "queue_download", (struct helper_options){0}, &proposal);
    rename_to_helper(context, *array_last(row), "finish_downloads",
                     (struct helper_options){joins ? "joins" : NULL,
                                             .own_name = joins ? "finish_adjacent_downloads" : NULL},
                     &proposal);
    predict(context->analysis, row, joins, &proposal.changes);
    array_push(proposals, proposal);
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    node_array calls = calls_of_path(context, finding->path, is_copy);
    node_array row = calls.count == 1 && is_first_on_its_line(context, finding)
                         ? download_row_through(context->flow, context->usage, calls.items[0], MOST_DOWNLOADS)
                         : (node_array){0};
    const char *problem = row.count > 1 ? check_row(context, &row) : NULL;
    if (row.count > 1 && !problem)
        add_proposal(context, &row, proposals);
    array_free(&row);
    array_free(&calls);
    return problem;
}

const struct buffer_rewrite gather_downloads = {"copy.small", propose};
