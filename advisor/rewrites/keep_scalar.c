// Takes the waiting out of a loop that fetches a few bytes in each round. A kernel that is given something
// made from them makes that itself. What the host does with them is done later, in the same order, from a log
// that is kept on the device.
#include "advisor/prove/lasting_buffers.h"
#include "advisor/rewrites/kernel_uses.h"
#include "advisor/rewrites/scalar_costs.h"
#include "advisor/rewrites/scalar_edit.h"
#include "analyzer/model/calls.h"

// Whether the value still lies at its source while the kernel runs, and no wait for the row's stream could be
// taken to have covered that read.
static bool source_lasts(const struct scalar_edit *edit, const struct fetch *fetch)
{
    const struct flow *flow = edit->context->flow;
    const struct node *end = (*array_last(&edit->work->launches))->next;
    bool lasts = true;
    for (struct node *next = fetch->statement->next; lasts && next != end; next = next->next) {
        struct effects own = {0};
        const char *name;
        effects_add(flow, next, NULL, &own);
        bool is_in_order =
            node_array_has(&edit->row->statements, next) ||
            !(own.flags & ~(unsigned)(EFFECT_ERROR_QUERY | EFFECT_OUTPUT | EFFECT_SIGNAL | EFFECT_THROW)) ||
            (node_without_conversions(next)->flags & NODE_IS_LAUNCH &&
             statements_share_stream(flow, next, fetch->statement));
        lasts = is_in_order && !effects_change(flow, &own, &fetch->device_cells, &name) &&
                is_constant_within(flow, fetch->source, next);
        effects_free(&own);
    }
    return lasts;
}

static bool sources_last(const struct scalar_edit *edit)
{
    bool last = edit->work->launches.count > 0;
    array_each (fetch, &edit->row->fetches)
        last = last && source_lasts(edit, fetch);
    return last;
}

static bool is_fixed_shape(const struct node *shape)
{
    bool is_fixed = shape->kind == NODE_CONVERT || shape->flags & NODE_IS_CONSTRUCTION ||
                    (shape->kind == NODE_OTHER && shape->first_child);
    each_child (part, shape)
        is_fixed = is_fixed && is_fixed_shape(part);
    return is_fixed || shape->flags & NODE_IS_CONSTANT;
}

static bool has_twin(const struct program *program, const struct node *launch)
{
    array_each (call, &program->calls) {
        if (*call != launch && (*call)->flags & NODE_IS_LAUNCH && node_is_twin(*call, launch))
            return true;
    }
    return false;
}

// A launch that is skipped or refused would leave its place in the log empty. A recording does not tell the
// instances of a template apart, whose shapes may differ.
static bool kernel_is_sure_to_run(const struct scalar_edit *edit)
{
    if (edit->row->fetches.count != 1 || edit->work->launches.count != 1)
        return false;
    struct node *statement = edit->work->launches.items[0];
    const struct node *launch = node_without_conversions(statement);
    for (struct node *next = edit->row->fetches.items[0].statement; next != statement; next = next->next) {
        if (!node_array_has(&edit->row->statements, next) && !node_array_has(&edit->work->statements, next))
            return false;
    }
    id_array events = events_of_call(edit->context->analysis, launch, OP_LAUNCH);
    bool has_run =
        events.count > 0 && event_took_effect(analysis_event(edit->context->analysis, events.items[0]));
    array_free(&events);
    return has_run && !has_twin(edit->context->flow->program, launch) &&
           launch->callee->room_above != NO_ROOM &&
           is_fixed_shape(node_child(launch, (int)launch->argument_count));
}

static bool may_call_itself(const struct flow *flow, const struct function *function)
{
    array_each (instance, flow_instances(flow, function)) {
        if ((*instance)->is_shared)
            return true;
    }
    return false;
}

// The instances of a template have one log between them.
static bool may_call_twin(const struct flow *flow, const struct node *loop)
{
    struct loop_steps inside;
    bool calls_twin = false;
    loop_steps_find(&inside, flow, loop);
    array_each (number, &inside.instances) {
        const struct node *body = flow->instances.items[*number]->graph->function->body;
        calls_twin = calls_twin || (body && node_is_twin(body, loop->function->body));
    }
    loop_steps_free(&inside);
    return calls_twin;
}

static const char *check_room_for_log(const struct scalar_edit *edit)
{
    const struct rewrite_context *context = edit->context;
    const struct node *loop = edit->scope->loop;
    if (!matches_any(loop->function->source->path, "*.cu *.cuh"))
        return "the log of the values needs a file that nvcc compiles as CUDA";
    if (may_call_itself(context->flow, loop->function) || may_call_twin(context->flow, loop))
        return arena_format(context->arena, "`%s` may call itself", loop->function->name);
    if (edit->row->device_wait && check_names(context->arena, edit->row->device_wait, loop, NULL))
        return "the wait for the device cannot be moved behind the loop";
    return either(check_room_around(context->arena, loop, edit->site->statement, true),
                  check_helper_room(context->arena, context->flow->program, loop));
}

static const char *choose_route(struct scalar_edit *edit)
{
    bool reads_source = sources_last(edit);
    edit->route = NOT_LOGGED;
    if (reads_source && only_kernels_need_values(edit->work) && !fetch_row_check_waits(edit->row, NULL))
        return NULL;
    edit->route = reads_source && kernel_is_sure_to_run(edit) ? LOGGED_BY_KERNEL : LOGGED_BY_COPY;
    const char *problem = check_room_for_log(edit);
    return problem ? problem : fetch_row_check_waits(edit->row, edit->scope->loop);
}

static void add_doubt_of_failure(struct scalar_edit *edit)
{
    struct proposal *proposal = &edit->proposal;
    const char *doubt = edit->route == NOT_LOGGED ? NULL : late_scope_doubt(edit->scope);
    const char *assumption = "no call of CUDA fails in that loop, and nobody needs its results as it runs";
    if (!doubt)
        return;
    proposal->assumption =
        proposal->doubt ? arena_format(edit->context->arena, "%s; %s", proposal->assumption, assumption)
                        : assumption;
    proposal->doubt = either(proposal->doubt, doubt);
}

static const char *describe(const struct scalar_edit *edit)
{
    const char *place = node_place(edit->context->arena, edit->scope->loop);
    if (edit->route == NOT_LOGGED)
        return "let the kernel read the value on the device";
    return arena_format(
        edit->context->arena, "%s the values of the loop at %s on the device, and fetch them together",
        edit->work->launches.count > 0 ? "let the kernel do the arithmetic, collect" : "collect", place);
}

static const char *propose_in_scope(const struct site *site, const struct late_scope *scope,
                                    proposal_list *proposals)
{
    const struct fetch_row *row = scope->work->row;
    struct scalar_edit edit = {row->context, site, row, scope->work, scope};
    array_each (fetch, &row->fetches)
        array_push(&edit.arguments, fetch->source_text);
    const char *problem = choose_route(&edit);
    problem = problem ? problem : scalar_edit_write(&edit);
    if (problem) {
        proposal_free(&edit.proposal);
    } else {
        scalar_edit_predict(&edit);
        edit.proposal.action = describe(&edit);
        edit.proposal.assumption = "a difference in the last digits of that argument does not matter";
        add_doubt_of_failure(&edit);
        edit.proposal.may_wait_for_more = edit.route != NOT_LOGGED;
        array_push(proposals, edit.proposal);
    }
    array_free(&edit.arguments);
    return problem;
}

static const char *propose_for_loop(const struct rewrite_context *context, const struct site *site,
                                    struct node *loop, proposal_list *proposals)
{
    struct fetch_row row;
    struct late_work work = {0};
    struct late_scope scope = {0};
    const char *problem = fetch_row_read(&row, context, site);
    problem = problem ? problem : late_work_find(&work, &row);
    problem = problem ? problem : hand_over_to_kernels(&work);
    problem = problem ? problem : late_scope_find(&scope, &work, loop);
    problem = problem ? problem : propose_in_scope(site, &scope, proposals);
    late_scope_free(&scope);
    late_work_free(&work);
    fetch_row_free(&row);
    return problem;
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    if (program_captures(context))
        return "the program may capture a graph";
    if (program_changes_device(context))
        return "the program may use several devices";
    return propose_for_each_loop(context, site, propose_for_loop, proposals);
}

const struct statement_rewrite keep_scalar = {"sync.readback", propose};
