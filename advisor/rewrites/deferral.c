#include "advisor/rewrites/deferral.h"

static const id_set *host_end(const struct deferral *deferral)
{
    return &deferral->copy.sets[DEVICE_WRITES];
}

static const id_set *device_end(const struct deferral *deferral)
{
    return &deferral->copy.sets[DEVICE_READS];
}

static bool has_same_argument(struct arena *arena, const struct node *first, int first_position,
                              const struct node *second, int second_position)
{
    const char *one = argument_text(arena, first, first_position);
    const char *other = argument_text(arena, second, second_position);
    return one && other && same_string(one, other);
}

static bool has_same_stream(const struct node *first, const struct node *second)
{
    return node_stream(first) ? node_is_same_place(node_stream(first), node_stream(second))
                              : !node_stream(second);
}

static bool is_upload_of_same(const struct deferral *deferral, const struct node *statement)
{
    struct arena *arena = deferral->context->arena;
    const struct node *download = deferral->site->cuda_call;
    const struct node *upload = statement_call(statement, CALL_COPY);
    const char *const names = "cudaMemcpy cudaMemcpyAsync cuMemcpyHtoD_v2 cuMemcpyDtoH_v2";
    return upload && download && copy_is_upload(upload) && matches_any(upload->name, names) &&
           matches_any(download->name, names) && has_same_stream(upload, download) &&
           runs_whenever(upload, statement) &&
           statement_only_makes_call(deferral->context->flow, statement, EFFECT_COPY) &&
           has_same_argument(arena, upload, 0, download, 1) &&
           has_same_argument(arena, upload, 1, download, 0) &&
           has_same_argument(arena, upload, 2, download, 2);
}

static void find_parts(struct deferral *deferral)
{
    struct access_question question = {deferral->context->flow, NULL, device_end(deferral)};
    struct node *statement = deferral->loop->body->first_child;
    for (; statement != deferral->site->statement; statement = statement->next) {
        if (!deferral->upload && !(statement->flags & NODE_IS_REMOVED) &&
            is_upload_of_same(deferral, statement))
            deferral->upload = statement;
        else if (access_in(&question, statement) != ACCESS_NONE)
            break;
    }
    deferral->first_change = statement;
}

static const char *check_busy_part(const struct deferral *deferral)
{
    struct arena *arena = deferral->context->arena;
    struct access_question question = {deferral->context->flow, host_end(deferral)};
    for (const struct node *statement = deferral->first_change; statement != deferral->site->statement;
         statement = statement->next) {
        if (access_in(&question, statement) != ACCESS_NONE || find_jump_out(statement))
            return arena_format(arena, "the code at %s may use the host's copy while the GPU changes its own",
                                node_place(arena, statement));
    }
    if (round_may_skip(deferral->context->flow, deferral->loop, deferral->first_change,
                       deferral->site->statement))
        return "the loop may go on without the download, after the GPU has changed the data";
    return NULL;
}

static const char *check_shape(struct deferral *deferral)
{
    struct arena *arena = deferral->context->arena;
    const struct node *statement = deferral->site->statement;
    const struct node *loop = deferral->loop;
    struct access_question question = {deferral->context->flow, host_end(deferral), device_end(deferral)};
    deferral->directive = directive_above(arena, statement);
    const char *problem = check_room_around(arena, loop, deferral->directive ? loop->body : statement, true);
    problem = either(problem, check_names(arena, statement, loop, NULL));
    problem = either(problem, check_not_hidden(arena, statement, loop));
    problem = either(problem, check_single_exit(arena, loop));
    if (!problem && access_in_header(&question, loop) != ACCESS_NONE)
        return "the loop's condition may use the data";
    if (!problem && access_by(&question, loop->body) != ACCESS_NONE)
        return "a destructor at the end of the loop's block may use the data";
    question = (struct access_question){deferral->context->flow, NULL, &deferral->copy.sets[HOST_READS]};
    if (!problem && access_in(&question, loop) != ACCESS_NONE)
        return "the loop may change the copy's arguments";
    return either(problem, check_busy_part(deferral));
}

static const char *find_uses(struct deferral *deferral, bool counts_unknown)
{
    struct access_question question = {deferral->context->flow, host_end(deferral), device_end(deferral),
                                       counts_unknown};
    struct node *first = deferral->loop->body->first_child;
    deferral->uses.count = 0;
    accesses_find(&question, first, deferral->upload ? deferral->upload : deferral->first_change,
                  &deferral->uses);
    if (deferral->upload)
        accesses_find(&question, deferral->upload->next, deferral->first_change, &deferral->uses);
    accesses_find(&question, deferral->site->statement->next, NULL, &deferral->uses);
    each_node (node, deferral->loop->body) {
        if (node->flags & NODE_IS_REMOVED && access_in(&question, node) != ACCESS_NONE)
            return "another edit moves code that uses the data";
        if (node_array_has(&deferral->context->accepted->quoted, node) &&
            access_in(&(struct access_question){question.flow, host_end(deferral)}, node) != ACCESS_NONE)
            return "another edit repeats code that uses the data";
    }
    return NULL;
}

// Code that cannot be followed does no harm behind a download that clears the flag.
static const char *find_unfollowed_code(const struct deferral *deferral, bool counts_unknown)
{
    const struct rewrite_context *context = deferral->context;
    struct effects unguarded = {0};
    struct effects all = {0};
    effects_add(context->flow, deferral->loop, NULL, &all);
    effects_add(context->flow, deferral->loop, (const struct node *[]){deferral->loop->body, NULL},
                &unguarded);
    effects_add_own(context->flow, deferral->loop->body, &unguarded);
    for (const struct node *node = deferral->first_change; node != deferral->site->statement;
         node = node->next)
        effects_add(context->flow, node, NULL, &unguarded);
    const struct effects *open = counts_unknown && !(all.flags & EFFECT_HIDDEN) ? &unguarded : &all;
    const char *doubt = all.flags & EFFECT_DEVICE_CHANGE ? "the loop may go on to another device" : NULL;
    if (effects_expose(context->flow, &all, &deferral->copy.sets[HOST_READS], false))
        doubt = explain_unknown(context->arena, all.unknown);
    else if (effects_expose(context->flow, open, host_end(deferral), true) ||
             effects_expose(context->flow, open, device_end(deferral), false))
        doubt = explain_unknown(context->arena, open->unknown);
    effects_free(&unguarded);
    effects_free(&all);
    return doubt;
}

static bool gpu_may_use_host_end(const struct deferral *deferral)
{
    const struct rewrite_context *context = deferral->context;
    array_each (work, &context->usage->works) {
        const struct node *call = instruction_at(work->step)->node;
        const char *name;
        if (call == deferral->download || work->is_unseen ||
            (deferral->upload && node_contains(deferral->upload, call)))
            continue;
        if (cells_overlap(context->flow->cells, host_end(deferral), &work->reads, &name) ||
            cells_overlap(context->flow->cells, host_end(deferral), &work->writes, &name))
            return true;
    }
    return false;
}

// After a kernel has ended itself, no download succeeds. In the busy part, the original's did not either.
static bool may_outlive_trap(const struct deferral *deferral)
{
    const struct flow *flow = deferral->context->flow;
    const struct node *download = deferral->site->statement;
    bool is_fatal = handling_in_statement(flow, download) == FAILURE_ENDS_PROGRAM;
    bool is_busy = false;
    ARRAY(const struct node *) excused = {0};
    each_child (statement, deferral->loop->body) {
        is_busy = (is_busy || statement == deferral->first_change) && statement != download;
        if (is_busy && is_fatal)
            array_push(&excused, statement);
    }
    array_push(&excused, NULL);
    struct effects rest = {0};
    effects_add(flow, deferral->loop, excused.items, &rest);
    effects_free(&rest);
    array_free(&excused);
    return (rest.flags | flow->threads.flags) & EFFECT_TRAP;
}

static const char *find_doubt(const struct deferral *deferral, bool counts_unknown)
{
    struct arena *arena = deferral->context->arena;
    const struct flow *flow = deferral->context->flow;
    const char *name;
    if (may_outlive_trap(deferral))
        return "a kernel may end itself with an error, after which the data could not be downloaded";
    if (deferral->uses.count > 0 && effect_flags(flow, deferral->loop) & EFFECT_DEVICE_OUTPUT)
        return "a kernel may print, which a download at another place would show sooner";
    if (gpu_may_use_host_end(deferral))
        return "the GPU may use the host's copy by itself";
    if (cells_overlap(flow->cells, host_end(deferral), device_end(deferral), &name))
        return "the copy's two ends may overlap";
    const char *doubt = find_concurrent_use(arena, flow, deferral->loop, host_end(deferral), true);
    doubt = doubt ? doubt : find_concurrent_use(arena, flow, deferral->loop, device_end(deferral), false);
    doubt = doubt ? doubt
                  : find_concurrent_use(arena, flow, deferral->loop, &deferral->copy.sets[HOST_READS], false);
    doubt = doubt ? doubt : find_use_after_leaving(arena, flow, deferral->loop, host_end(deferral));
    return doubt ? doubt : find_unfollowed_code(deferral, counts_unknown);
}

static const struct access *use_of_event(const struct deferral *deferral, uint32_t event)
{
    array_each (use, &deferral->uses) {
        if (event_may_be_within(deferral->context->analysis, event, use->statement))
            return use;
    }
    return NULL;
}

// A read in the loop has to come after one of the new downloads, with no work for the GPU in between.
const char *deferral_check_recorded_reads(const struct deferral *deferral)
{
    const struct analysis *analysis = deferral->context->analysis;
    array_each (event, &deferral->site->events) {
        const struct copy_verdict *verdict = analysis_copy(analysis, *event);
        if (verdict->state == VERDICT_NEEDLESS || verdict->read_share == 0)
            continue;
        bool is_inside = event_may_be_within(analysis, verdict->witness, deferral->loop);
        bool is_explained =
            !is_inside || (use_of_event(deferral, verdict->witness) && verdict->witness != *event);
        is_explained = is_explained || (deferral->upload &&
                                        event_may_be_within(analysis, verdict->witness, deferral->upload));
        for (uint32_t later = *event + 1; is_inside && later < verdict->witness; later++)
            is_explained = is_explained && analysis_event(analysis, later)->operation != OP_LAUNCH;
        if (!is_explained ||
            analysis_event(analysis, verdict->witness)->thread != analysis_event(analysis, *event)->thread)
            return "the recording shows a use of the data that the source does not";
    }
    return NULL;
}

static bool find_range(const struct deferral *deferral, const struct access *use, struct read_range *range)
{
    struct arena *arena = deferral->context->arena;
    const struct node *call = deferral->site->cuda_call;
    if (!call)
        return false;
    const struct node *host = node_without_conversions(call->first_child);
    const struct node *device = node_without_conversions(node_child(call, 1));
    return use->kind == ACCESS_READ && same_string(call->name, "cudaMemcpy") &&
           argument_text(arena, call, 3) && node_is_same_place(host, host) &&
           node_is_same_place(device, device) && simple_text(arena, host) && simple_text(arena, device) &&
           host->item_bytes > 0 && host->item_bytes == device->item_bytes &&
           read_range_find(arena, deferral->context->flow, use->statement, host, host_end(deferral), range);
}

const char *deferral_doubt_about_waits(const struct deferral *deferral, bool keeps_wait)
{
    const struct rewrite_context *context = deferral->context;
    const struct site *site = deferral->site;
    if (deferral->wait && gpu_usage_mixes_streams(context->usage) &&
        !statement_call(deferral->wait, CALL_DEVICE_WAIT))
        return "the download may be what makes its stream wait for the legacy stream";
    struct wait_question of_download = {site->statement, .loop = deferral->loop};
    const char *doubt = keeps_wait || deferral->wait
                            ? check_new_place(context->arena, context->flow, context->usage, &of_download)
                            : check_wait(context->arena, context->flow, context->usage, &of_download);
    if (doubt || !deferral->upload)
        return doubt;
    struct effects quiet = {0};
    effects_add(context->flow, deferral->loop, (const struct node *[]){deferral->loop->body, NULL}, &quiet);
    for (const struct node *node = site->statement->next; node; node = node->next)
        effects_add(context->flow, node, NULL, &quiet);
    for (const struct node *node = deferral->loop->body->first_child; node != deferral->upload;
         node = node->next)
        effects_add(context->flow, node, NULL, &quiet);
    effects_free(&quiet);
    bool follows_work = quiet.flags & (EFFECT_GPU_WORK | EFFECT_COPY | EFFECT_UNKNOWN);
    return follows_work ? "the upload may be what waits for the work before it" : NULL;
}

// The one copy that a call makes, itself or in a helper.
static const struct node *find_copy(const struct node *call, int depth)
{
    const int longest_chain = 6; // helpers may call each other
    if (!call->callee || !call->callee->body)
        return node_calls(call, CALL_COPY) ? call : NULL;
    if (depth > longest_chain)
        return NULL;
    each_node (node, call->callee->body) {
        const struct node *copy =
            node->kind == NODE_CALL && node->callee != call->callee && !node_handles_failure(node)
                ? find_copy(node, depth + 1)
                : NULL;
        if (copy)
            return node_is_in_loop(node) ? NULL : copy;
    }
    return NULL;
}

static struct node *find_completing_wait(const struct deferral *deferral)
{
    struct node *next = deferral->site->statement->next;
    if (!deferral->site->cuda_call || !next || node_is_removed(next) ||
        !statement_only_makes_call(deferral->context->flow, next, EFFECT_WAIT) ||
        effect_flags(deferral->context->flow, deferral->loop) & EFFECT_DESTROY)
        return NULL;
    const struct node *wait = statement_call(next, CALL_STREAM_WAIT);
    if (wait && !has_same_stream(wait, deferral->download))
        return NULL;
    wait = wait ? wait : statement_call(next, CALL_DEVICE_WAIT);
    bool can_repeat = !check_names(deferral->context->arena, next, deferral->loop, NULL);
    return wait && runs_whenever(wait, next) && can_repeat ? next : NULL;
}

const char *deferral_begin(struct deferral *deferral, const struct rewrite_context *context,
                           const struct site *site)
{
    *deferral = (struct deferral){context, site, enclosing_loop(site->statement),
                                  .download = find_copy(site->call, 0)};
    const struct node *loop = deferral->loop;
    if (!deferral->download || !copy_is_download(deferral->download))
        return "the source does not show that the copy is a download";
    if (!loop || site->statement->parent != loop->body || loop->body->kind != NODE_BLOCK ||
        !runs_whenever(site->call, site->statement))
        return "the download is not made in every round of a loop";
    deferral->wait = deferral->download->library->is_async ? find_completing_wait(deferral) : NULL;
    if (deferral->download->library->is_async && !deferral->wait)
        return "the download is asynchronous, and its wait does not follow at once";
    effects_add(context->flow, site->call, NULL, &deferral->copy);
    deferral->flag = new_variable_name(context, loop, name_stem(deferral->download), "on_device");
    find_parts(deferral);
    return check_shape(deferral);
}

const char *deferral_find_uses(struct deferral *deferral, bool counts_unknown)
{
    deferral->doubt = find_doubt(deferral, counts_unknown);
    const char *problem = find_uses(deferral, counts_unknown);
    deferral->ranges.count = 0;
    array_each (use, &deferral->uses) {
        struct read_range range;
        array_push(&deferral->ranges, find_range(deferral, use, &range) ? range : (struct read_range){0});
    }
    return problem;
}

const struct read_range *deferral_range_of(const struct deferral *deferral, const struct access *use)
{
    const struct read_range *range = &deferral->ranges.items[use - deferral->uses.items];
    return range->first ? range : NULL;
}

void deferral_free(struct deferral *deferral)
{
    array_free(&deferral->uses);
    array_free(&deferral->ranges);
    effects_free(&deferral->copy);
}
