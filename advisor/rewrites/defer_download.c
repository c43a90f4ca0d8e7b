// Leaves a loop's data on the device. A flag takes the download's place, and the download is made where the
// host uses the data: all of it, or just the part that is read. An upload of the same data is skipped while
// the flag is set.
//
// The loop's block has two parts. From the first statement that may change the device's copy up to the
// download, the host must not use its own. In all the rest, the device's copy is what the download would have
// given.
#include "advisor/rewrites/rewrites.h"

#include "advisor/read_range.h"
#include "analyzer/calls.h"
#include "analyzer/timing.h"
#include "costs.h"

struct deferral {
    const struct rewrite_context *context;
    const struct site *site;
    struct node *loop;
    struct effects copy; // DEVICE_WRITES holds the host's end
    struct node *upload; // the statement, or NULL
    struct node *first_change;
    access_list uses;
    const char *directive; // that the download stands under, or NULL
    const char *flag;
    const char *doubt;
};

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

static bool is_upload_of_same(const struct deferral *deferral, const struct node *statement)
{
    struct arena *arena = deferral->context->arena;
    const struct node *download = deferral->site->cuda_call;
    const struct node *upload = statement_call(statement, CALL_COPY);
    return upload && copy_is_upload(upload) && matches_any(upload->name, "cudaMemcpy cuMemcpyHtoD_v2") &&
           matches_any(download->name, "cudaMemcpy cuMemcpyDtoH_v2") && runs_whenever(upload, statement) &&
           statement_only_makes_call(deferral->context->effects, statement, EFFECT_COPY) &&
           has_same_argument(arena, upload, 0, download, 1) &&
           has_same_argument(arena, upload, 1, download, 0) &&
           has_same_argument(arena, upload, 2, download, 2);
}

static void find_parts(struct deferral *deferral)
{
    struct access_question question = {deferral->context->effects, NULL, device_end(deferral)};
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
    struct access_question question = {deferral->context->effects, host_end(deferral)};
    for (const struct node *statement = deferral->first_change; statement != deferral->site->statement;
         statement = statement->next) {
        if (access_in(&question, statement) != ACCESS_NONE || find_jump_out(statement))
            return arena_format(arena, "the code at %s may use the host's copy while the GPU changes its own",
                                node_place(arena, statement));
    }
    return NULL;
}

static const char *check_shape(struct deferral *deferral)
{
    struct arena *arena = deferral->context->arena;
    const struct node *statement = deferral->site->statement;
    const struct node *loop = deferral->loop;
    struct access_question question = {deferral->context->effects, host_end(deferral), device_end(deferral)};
    deferral->directive = directive_above(arena, statement);
    const char *problem = check_room_around(arena, loop, deferral->directive ? loop->body : statement, true);
    problem = either(problem, check_names(arena, statement, loop, NULL));
    problem = either(problem, check_not_hidden(arena, statement, loop));
    problem = either(problem, check_single_exit(arena, loop));
    if (!problem && access_in_header(&question, loop) != ACCESS_NONE)
        return "the loop's condition may use the data";
    question = (struct access_question){deferral->context->effects, NULL, &deferral->copy.sets[HOST_READS]};
    if (!problem && access_in(&question, loop) != ACCESS_NONE)
        return "the loop may change the copy's arguments";
    return either(problem, check_busy_part(deferral));
}

static const char *find_uses(struct deferral *deferral, bool counts_unknown)
{
    struct access_question question = {deferral->context->effects, host_end(deferral), device_end(deferral),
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
    }
    return NULL;
}

// Code that cannot be followed does no harm behind a download that clears the flag.
static const char *find_unfollowed_code(const struct deferral *deferral, bool counts_unknown)
{
    const struct rewrite_context *context = deferral->context;
    struct effects unguarded = {0};
    struct effects all = {0};
    effects_add(context->effects, deferral->loop, NULL, &all);
    effects_add(context->effects, deferral->loop, (const struct node *[]){deferral->loop->body, NULL},
                &unguarded);
    effects_add_own(context->effects, deferral->loop->body, &unguarded);
    for (const struct node *node = deferral->first_change; node != deferral->site->statement;
         node = node->next)
        effects_add(context->effects, node, NULL, &unguarded);
    bool may_change_arguments =
        !points_to_are_private(context->effects->points_to, &deferral->copy.sets[HOST_READS]);
    const struct node *unknown = !counts_unknown || may_change_arguments || all.flags & EFFECT_HIDDEN
                                     ? all.unknown
                                     : unguarded.unknown;
    const char *doubt = all.flags & EFFECT_DEVICE_CHANGE ? "the loop may go on to another device" : NULL;
    effects_free(&unguarded);
    effects_free(&all);
    return unknown ? effects_explain_unknown(context->arena, unknown) : doubt;
}

static const char *find_doubt(const struct deferral *deferral, bool counts_unknown)
{
    const struct rewrite_context *context = deferral->context;
    const char *name;
    if (points_to_overlap(context->effects->points_to, host_end(deferral), &context->usage->reads, &name) ||
        points_to_overlap(context->effects->points_to, host_end(deferral), &context->usage->writes, &name))
        return "the GPU may use the host's copy by itself";
    array_each (node, &context->effects->program->nodes) {
        if ((*node)->kind == NODE_TRY && (*node)->function->is_live)
            return arena_format(context->arena, "an exception may lead from the loop to the handler at %s",
                                node_place(context->arena, *node));
    }
    if (effect_flags(context->effects, deferral->loop) & EFFECT_EXIT &&
        program_find_call(context->effects->program, "atexit on_exit"))
        return "the loop may exit, and an exit handler may use the data";
    return find_unfollowed_code(deferral, counts_unknown);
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
static const char *check_recorded_reads(const struct deferral *deferral)
{
    const struct analysis *analysis = deferral->context->analysis;
    array_each (event, &deferral->site->events) {
        const struct copy_verdict *verdict = &analysis->copies[*event];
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
    const struct node *host = node_without_conversions(call->first_child);
    const struct node *device = node_without_conversions(node_child(call, 1));
    return use->kind == ACCESS_READ && same_string(call->name, "cudaMemcpy") &&
           argument_text(arena, call, 3) && node_is_same_place(host, host) &&
           node_is_same_place(device, device) && simple_text(arena, host) && simple_text(arena, device) &&
           host->item_bytes > 0 && host->item_bytes == device->item_bytes &&
           read_range_find(arena, deferral->context->effects, use->statement, host, host_end(deferral),
                           range);
}

// An index outside the buffer belongs to a loop that does not run, or to a read under a condition.
static const char *partial_download(const struct deferral *deferral, const struct access *use,
                                    const struct read_range *range)
{
    struct arena *arena = deferral->context->arena;
    const struct site *site = deferral->site;
    const char *host = simple_text(arena, node_without_conversions(site->cuda_call->first_child));
    const char *device = simple_text(arena, node_without_conversions(node_child(site->cuda_call, 1)));
    const char *first =
        new_variable_name(deferral->context, use->statement, name_stem(site->cuda_call), "first");
    const char *last =
        new_variable_name(deferral->context, use->statement, name_stem(site->cuda_call), "last");
    const char *call =
        arena_format(arena, "cudaMemcpy(%s + %s, %s + %s, (%s - %s + 1) * sizeof *%s, %s)", host, first,
                     device, first, last, first, host, argument_text(arena, site->cuda_call, 3));
    const char *fits = arena_format(arena, "%s <= %s && %s < %s / sizeof *%s", first, last, last,
                                    as_operand(arena, argument_text(arena, site->cuda_call, 2)), host);
    return arena_format(arena, "size_t %s = %s, %s = %s;\n%s", first, range->first, last, range->last,
                        lines_under(arena, site->statement, fits,
                                    statement_lines_with(arena, site->statement, site->cuda_call, call),
                                    statement_lines_without_comments(arena, site->statement)));
}

static const char *under_directive(const struct deferral *deferral, const char *lines)
{
    return deferral->directive
               ? arena_format(deferral->context->arena, "%s\n%s#endif\n", deferral->directive, lines)
               : lines;
}

static const char *download_if_flagged(const struct deferral *deferral, const char *lines)
{
    return under_directive(deferral, lines_under(deferral->context->arena, deferral->site->statement,
                                                 deferral->flag, lines, NULL));
}

static void write_use(const struct deferral *deferral, const struct access *use, bool takes_parts,
                      struct proposal *proposal)
{
    struct arena *arena = deferral->context->arena;
    const char *lines = statement_lines_without_comments(arena, deferral->site->statement);
    struct read_range range;
    if (use->kind == ACCESS_WRITE) {
        lines = arena_format(arena, "%s%s", lines,
                             flag_assignment(arena, deferral->loop->function, deferral->flag, false));
    } else if (takes_parts && find_range(deferral, use, &range)) {
        lines = partial_download(deferral, use, &range);
        proposal->doubt = either(proposal->doubt, range.doubt);
    }
    edit_surround(arena, &proposal->edits, use->statement, download_if_flagged(deferral, lines), "");
}

static void write_with_flag(const struct deferral *deferral, const char *wait, bool takes_parts,
                            struct proposal *proposal)
{
    struct arena *arena = deferral->context->arena;
    const struct node *download = deferral->site->statement;
    const struct function *function = download->function;
    edit_insert_before(arena, &proposal->edits, deferral->loop,
                       under_directive(deferral, flag_declaration(arena, function, deferral->flag)));
    array_each (use, &deferral->uses)
        write_use(deferral, use, takes_parts, proposal);
    if (deferral->upload)
        edit_replace(arena, &proposal->edits, deferral->upload,
                     lines_under(arena, download, arena_format(arena, "!%s", deferral->flag),
                                 statement_lines(arena, deferral->upload), NULL));
    edit_replace(arena, &proposal->edits, download,
                 arena_format(arena, "%s%s", either(wait, ""),
                              flag_assignment(arena, function, deferral->flag, true)));
    edit_insert_after(arena, &proposal->edits, deferral->loop,
                      download_if_flagged(deferral, statement_lines(arena, download)));
}

static bool needs_no_flag(const struct deferral *deferral)
{
    const struct node *loop = deferral->loop;
    return deferral->uses.count == 0 && !deferral->directive && loop->flags & NODE_ALWAYS_RUNS &&
           runs_in_every_round(deferral->site->statement, loop) &&
           (!deferral->upload || deferral->upload == loop->body->first_child);
}

static void write_without_flag(const struct deferral *deferral, const char *wait, struct proposal *proposal)
{
    struct arena *arena = deferral->context->arena;
    const struct node *download = deferral->site->statement;
    if (deferral->upload) {
        edit_insert_before(arena, &proposal->edits, deferral->loop, statement_lines(arena, deferral->upload));
        edit_remove(arena, &proposal->edits, deferral->upload);
    }
    edit_remove_or_replace(arena, &proposal->edits, download, wait);
    edit_insert_after(arena, &proposal->edits, deferral->loop, statement_lines(arena, download));
}

// How much of this download is still made, from 0 to 1. The host may use its copy until the event `next`.
static double share_still_copied(const struct deferral *deferral, uint32_t event, uint32_t next,
                                 bool takes_parts, bool *clears_flag)
{
    const struct analysis *analysis = deferral->context->analysis;
    const struct copy_verdict *verdict = &analysis->copies[event];
    double share = 0;
    array_each (use, &deferral->uses) {
        struct read_range range;
        if (use->is_conditional && last_event_within(analysis, use->statement, event, next) == NO_EVENT)
            continue;
        *clears_flag |= use->kind == ACCESS_WRITE;
        bool is_part =
            takes_parts && verdict->reason != REASON_DUPLICATE && find_range(deferral, use, &range);
        share += is_part ? (double)GREATER(verdict->read_to - verdict->read_from + 1, verdict->read_share) /
                               WHOLE_SHARE
                         : 1;
    }
    return LESSER(share, 1);
}

static struct change smaller_download(const struct analysis *analysis, uint32_t event, double share)
{
    int64_t own_ns = analysis->timing.calls[event].own_ns;
    int64_t least_ns = LESSER(calibrated_ns(analysis->recording, COST_COPY_TRIP, 1, 0), own_ns);
    return (struct change){.event = event,
                           .flags = CHANGE_OWN,
                           .own_ns = least_ns + (int64_t)((double)(own_ns - least_ns) * share)};
}

// The last download of each run of the loop stands for the one after it.
static const char *predict(const struct deferral *deferral, bool keeps_wait, bool takes_parts,
                           change_list *changes)
{
    const struct analysis *analysis = deferral->context->analysis;
    const id_array *events = &deferral->site->events;
    for (size_t i = 0; i + 1 < events->count; i++) {
        uint32_t event = events->items[i];
        uint32_t next = events->items[i + 1];
        if (left_between(analysis, deferral->loop, event, next))
            continue;
        bool clears_flag = false;
        double share = share_still_copied(deferral, event, next, takes_parts, &clears_flag);
        if (share == 0 && !keeps_wait && analysis->waits[event].state > VERDICT_NEEDLESS)
            return "the program relies on the download's waiting";
        if (share == 0)
            array_push(changes, (struct change){event, CHANGE_DROP | (keeps_wait ? CHANGE_KEEP_WAIT : 0)});
        else if (share < 1)
            array_push(changes, smaller_download(analysis, event, share));
        uint32_t upload = deferral->upload && !clears_flag
                              ? last_event_within(analysis, deferral->upload, event, next)
                              : NO_EVENT;
        if (upload == NO_EVENT)
            continue;
        if (deferral->doubt && !(analysis_event(analysis, upload)->flags & EVENT_CONTENT_SAME))
            return "not all of the uploads bring back what came down";
        array_push(changes, (struct change){upload, CHANGE_DROP});
    }
    return NULL;
}

static const char *doubt_about_waits(const struct deferral *deferral, bool keeps_wait)
{
    const struct rewrite_context *context = deferral->context;
    const struct site *site = deferral->site;
    struct wait_question of_download = {site->statement, site->cuda_call, deferral->loop,
                                        site_is_checked(site)};
    const char *doubt =
        keeps_wait ? NULL : check_wait(context->arena, context->effects, context->usage, &of_download);
    if (doubt || !deferral->upload)
        return doubt;
    struct effects quiet = {0};
    effects_add(context->effects, deferral->loop, (const struct node *[]){deferral->loop->body, NULL},
                &quiet);
    for (const struct node *node = site->statement->next; node; node = node->next)
        effects_add(context->effects, node, NULL, &quiet);
    for (const struct node *node = deferral->loop->body->first_child; node != deferral->upload;
         node = node->next)
        effects_add(context->effects, node, NULL, &quiet);
    effects_free(&quiet);
    bool follows_work = quiet.flags & (EFFECT_GPU_WORK | EFFECT_COPY | EFFECT_UNKNOWN);
    return follows_work ? "the upload may be what waits for the work before it" : NULL;
}

static const char *add_proposal(const struct deferral *deferral, const char *wait, bool takes_parts,
                                proposal_list *proposals)
{
    struct arena *arena = deferral->context->arena;
    struct proposal proposal = {
        .action = arena_format(
            arena, "keep the data on the device in the loop at %s, and download %s where the host uses it",
            node_place(arena, deferral->loop), takes_parts ? "just the part that is read" : "it"),
        .doubt = either(deferral->doubt, doubt_about_waits(deferral, wait != NULL)),
        .assumption = "the loop uses the data, and the GPU's other results, only where its source shows that",
    };
    const char *problem = predict(deferral, wait != NULL, takes_parts, &proposal.changes);
    if (needs_no_flag(deferral))
        write_without_flag(deferral, wait, &proposal);
    else
        write_with_flag(deferral, wait, takes_parts, &proposal);
    array_push(&proposal.removed, deferral->site->statement);
    if (deferral->upload)
        array_push(&proposal.removed, deferral->upload);
    if (!problem && proposal.doubt)
        problem = check_recorded_reads(deferral);
    if (problem)
        proposal_free(&proposal);
    else
        array_push(proposals, proposal);
    return problem;
}

static bool has_range(const struct deferral *deferral)
{
    struct read_range range;
    array_each (use, &deferral->uses) {
        if (find_range(deferral, use, &range))
            return true;
    }
    return false;
}

static const char *add_proposals(struct deferral *deferral, bool counts_unknown, proposal_list *proposals)
{
    const struct site *site = deferral->site;
    const char *problem = find_uses(deferral, counts_unknown);
    if (problem)
        return problem;
    deferral->doubt = find_doubt(deferral, counts_unknown);
    const char *wait = statement_lines_with(deferral->context->arena, site->statement, site->cuda_call,
                                            stream_wait_like(deferral->context->arena, site->cuda_call, "0"));
    for (int takes_parts = 0; takes_parts <= has_range(deferral); takes_parts++) {
        problem = add_proposal(deferral, NULL, takes_parts, proposals);
        if (wait)
            problem = add_proposal(deferral, wait, takes_parts, proposals);
    }
    return problem;
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    const struct node *call = site->cuda_call;
    if (!call || !copy_is_download(call))
        return NULL;
    struct deferral deferral = {context, site, enclosing_loop(site->statement)};
    if (!deferral.loop || site->statement->parent != deferral.loop->body ||
        deferral.loop->body->kind != NODE_BLOCK || !runs_whenever(call, site->statement))
        return "the download is not made in every round of a loop";
    if (call->library->is_async)
        return "the download is asynchronous";
    effects_add(context->effects, call, NULL, &deferral.copy);
    deferral.flag = new_variable_name(context, call, name_stem(call), "on_device");
    find_parts(&deferral);
    const char *problem = check_shape(&deferral);
    if (!problem) {
        problem = add_proposals(&deferral, true, proposals);
        if (find_unfollowed_code(&deferral, false))
            add_proposals(&deferral, false, proposals);
    }
    array_free(&deferral.uses);
    effects_free(&deferral.copy);
    return problem;
}

const struct statement_rewrite defer_download = {"copy.round_trip copy.unread copy.partial copy.duplicate",
                                                 propose};
