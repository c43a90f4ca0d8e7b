// Leaves a loop's data on the device. A flag takes the download's place, and the download is made where the
// host uses the data: all of it, or just the part that is read. An upload of the same data is skipped while
// the flag is set.
#include "advisor/rewrites/deferral.h"

#include "analyzer/findings/copy_costs.h"
#include "analyzer/model/calls.h"

static const char *with_wait(const struct deferral *deferral, const char *lines)
{
    struct arena *arena = deferral->context->arena;
    return deferral->wait
               ? arena_format(arena, "%s%s", lines, statement_lines_without_comments(arena, deferral->wait))
               : lines;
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
    const char *fits = arena_format(
        arena, "%s <= %s && %s < %s / sizeof *%s", first, last, last,
        as_operand(arena, node_child(site->cuda_call, 2), argument_text(arena, site->cuda_call, 2)), host);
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
    const char *lines =
        with_wait(deferral, statement_lines_without_comments(arena, deferral->site->statement));
    const struct read_range *range = takes_parts ? deferral_range_of(deferral, use) : NULL;
    if (use->kind == ACCESS_WRITE) {
        lines = arena_format(arena, "%s%s", lines,
                             flag_assignment(arena, deferral->loop->function, deferral->flag, false));
    } else if (range) {
        lines = partial_download(deferral, use, range);
        proposal->doubt = either(proposal->doubt, range->doubt);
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
                      download_if_flagged(deferral, with_wait(deferral, statement_lines(arena, download))));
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
        proposal->hoisted = deferral->upload;
        proposal->loop = (struct node *)deferral->loop;
    }
    edit_remove_or_replace(arena, &proposal->edits, download, wait);
    edit_insert_after(arena, &proposal->edits, deferral->loop,
                      with_wait(deferral, statement_lines(arena, download)));
}

// How much of this download is still made, from 0 to 1. The host may use its copy until the event `next`.
static double share_still_copied(const struct deferral *deferral, uint32_t event, uint32_t next,
                                 bool takes_parts, bool *clears_flag)
{
    const struct analysis *analysis = deferral->context->analysis;
    const struct copy_verdict *verdict = analysis_copy(analysis, event);
    double share = 0;
    array_each (use, &deferral->uses) {
        if (use->is_conditional && last_event_within(analysis, use->statement, event, next) == NO_EVENT)
            continue;
        *clears_flag |= use->kind == ACCESS_WRITE;
        bool is_part = takes_parts && verdict->reason != REASON_DUPLICATE && deferral_range_of(deferral, use);
        share += is_part ? (double)GREATER(verdict->read_to - verdict->read_from + 1, verdict->read_share) /
                               WHOLE_SHARE
                         : 1;
    }
    return LESSER(share, 1);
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
        if (share == 0 && !keeps_wait && !deferral->wait &&
            analysis_wait(analysis, event)->state > VERDICT_NEEDLESS)
            return "the program relies on the download's waiting";
        if (share == 0)
            array_push(changes, (struct change){event, CHANGE_DROP | (keeps_wait ? CHANGE_KEEP_WAIT : 0)});
        else if (share < 1)
            array_push(changes,
                       (struct change){event, CHANGE_OWN, .own_ns = smaller_copy_ns(analysis, event, share)});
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

static const char *add_proposal(const struct deferral *deferral, const char *wait, bool takes_parts,
                                proposal_list *proposals)
{
    struct arena *arena = deferral->context->arena;
    struct proposal proposal = {
        .action = arena_format(
            arena, "keep the data on the device in the loop at %s, and download %s where the host uses it",
            node_place(arena, deferral->loop), takes_parts ? "just the part that is read" : "it"),
        .doubt = either(deferral->doubt, deferral_doubt_about_waits(deferral, wait != NULL)),
        .assumption = "the loop uses the data, and the GPU's other results, only where its source shows that",
        .may_wait_for_more = true,
    };
    if (objection_is_final(proposal.doubt))
        return proposal.doubt;
    if (deferral->wait)
        array_push(&proposal.quoted, deferral->wait);
    array_each (use, &deferral->uses) {
        if (takes_parts && deferral_range_of(deferral, use))
            array_push(&proposal.quoted, use->statement);
    }
    const char *problem = predict(deferral, wait != NULL, takes_parts, &proposal.changes);
    if (needs_no_flag(deferral))
        write_without_flag(deferral, wait, &proposal);
    else
        write_with_flag(deferral, wait, takes_parts, &proposal);
    array_push(&proposal.removed, deferral->site->statement);
    if (deferral->upload)
        array_push(&proposal.removed, deferral->upload);
    if (!problem && proposal.doubt)
        problem = deferral_check_recorded_reads(deferral);
    if (problem)
        proposal_free(&proposal);
    else
        array_push(proposals, proposal);
    return problem;
}

static bool has_range(const struct deferral *deferral)
{
    array_each (use, &deferral->uses) {
        if (deferral_range_of(deferral, use))
            return true;
    }
    return false;
}

static const char *add_proposals(struct deferral *deferral, bool counts_unknown, proposal_list *proposals)
{
    const struct site *site = deferral->site;
    const char *problem = deferral_find_uses(deferral, counts_unknown);
    if (problem)
        return problem;
    const char *wait = deferral->wait ? NULL : site_as_wait(deferral->context, site);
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
    if (copy_direction(context->analysis->recording,
                       analysis_event(context->analysis, site->events.items[0])) != DIRECTION_DOWNLOAD)
        return NULL;
    struct deferral deferral;
    const char *problem = deferral_begin(&deferral, context, site);
    if (!problem) {
        problem = add_proposals(&deferral, true, proposals);
        if (effect_flags(context->flow, deferral.loop) & EFFECT_UNKNOWN)
            add_proposals(&deferral, false, proposals);
    }
    deferral_free(&deferral);
    return problem;
}

const struct statement_rewrite defer_download = {"copy.round_trip copy.unread copy.partial copy.duplicate",
                                                 propose};
