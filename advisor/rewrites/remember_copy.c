// Skips a repeated copy at run time, across calls: if its arguments are those of the last one, or if its
// bytes are.

#include "advisor/rewrites/repeated_copy.h"
#include "advisor/rewrites/reuse.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "costs.h"

static bool has_same_side(const struct recording *recording, const struct event *first,
                          const struct event *second, size_t side)
{
    return touches_have_same_range(recording, event_touch(recording, first, side),
                                   event_touch(recording, second, side));
}

// False if a copy would be skipped that the recording does not show to be a duplicate.
static bool predict(const struct analysis *analysis, const id_array *events, bool compares, bool is_proven,
                    unsigned flags, change_list *changes)
{
    const struct recording *recording = analysis->recording;
    for (size_t i = 1; i < events->count; i++) {
        const struct event *last = analysis_event(analysis, events->items[i - 1]);
        const struct event *event = analysis_event(analysis, events->items[i]);
        if (event->thread != last->thread || event->touch_count < 2 || last->touch_count < 2)
            return false;
        bool is_same_place = has_same_side(recording, last, event, 0);
        bool is_duplicate = is_same_place && event->flags & EVENT_CONTENT_SAME;
        bool is_skipped = compares ? is_duplicate || (is_same_place && !is_proven)
                                   : is_same_place && has_same_side(recording, last, event, 1);
        bool is_new_buffer =
            event_touch(recording, last, 0)->allocation != event_touch(recording, event, 0)->allocation;
        bool is_waited_on = !(flags & CHANGE_KEEP_WAIT) &&
                            analysis_wait(analysis, events->items[i])->state > VERDICT_NEEDLESS;
        if ((is_skipped && (!is_duplicate || is_waited_on)) || (is_same_place && is_new_buffer))
            return false;
        int64_t compare_ns =
            compares ? calibrated_ns(recording, COST_COMPARE_BYTE, event_bytes(recording, event), 0) : 0;
        array_push(changes, (struct change){events->items[i], is_skipped ? flags : 0,
                                            .extra_ns = is_skipped ? compare_ns : 2 * compare_ns});
    }
    return true;
}

static void add_proposal(const struct rewrite_context *context, const struct site *site, bool compares,
                         const char *doubt, proposal_list *proposals)
{
    struct node *copy = site->cuda_call;
    bool keeps_wait = !statement_only_makes_call(context->flow, site->statement, EFFECT_COPY) ||
                      doubt_about_copys_wait(context, site) ||
                      (compares && gpu_may_write_source(context, copy, NULL));
    const char *wait = keeps_wait ? wait_like_copy(context, copy) : NULL;
    if (keeps_wait && !wait)
        return;
    struct proposal proposal = {
        .action = compares ? "compare the data with the last upload, and skip it if nothing has changed"
                           : "skip the copy if it repeats the last one",
        .doubt = doubt,
        .assumption = compares ? "nothing else changes its destination"
                               : "neither its source nor its destination changes between two copies",
    };
    const char *last = new_variable_name(context, copy, name_stem(copy), "last_copy");
    helper_add(context->arena, &proposal.helpers, copy, "last_copy_state",
               (struct helper_options){.own_name = last});
    edit_remembered_copy(context, copy, compares ? "upload_if_changed" : "copy_once", wait,
                         arena_format(context->arena, "&%s", last), &proposal);
    if (predict(context->analysis, &site->events, compares, !doubt,
                CHANGE_DROP | (keeps_wait ? CHANGE_KEEP_WAIT : 0), &proposal.changes))
        array_push(proposals, proposal);
    else
        proposal_free(&proposal);
}

// Returns what stands in the way, if it adds none.
static const char *add_proposals(const struct rewrite_context *context, const struct site *site,
                                 proposal_list *proposals)
{
    struct node *copy = site->cuda_call;
    struct effects own = {0};
    size_t known = proposals->count;
    effects_add_own(context->flow, copy, &own);
    const char *doubt =
        check_unchanged_between(context->arena, context->flow, copy, &own.sets[DEVICE_WRITES]);
    doubt =
        doubt ? doubt : check_copy_repeats(context->arena, context->flow, context->usage, site->statement);
    doubt = either(doubt, program_changes_device(context) ? "the program may use several devices" : NULL);
    const char *source_doubt =
        check_unchanged_between(context->arena, context->flow, copy, &own.sets[DEVICE_READS]);
    source_doubt = either(source_doubt, find_captured_copy(context, &own.sets[DEVICE_READS]));
    doubt = either(doubt, find_captured_copy(context, &own.sets[DEVICE_WRITES]));
    bool is_shown_to_change =
        source_doubt && find_certain_change(context->arena, context->flow, site->statement);
    if (!source_doubt ||
        (!is_shown_to_change && (copy_is_upload(copy) || !gpu_may_write_source(context, copy, NULL))))
        add_proposal(context, site, false, either(doubt, source_doubt), proposals);
    bool can_compare =
        copy_is_upload(copy) && calibrated_ns(context->analysis->recording, COST_COMPARE_BYTE, 1, -1) >= 0;
    if (can_compare && (!doubt || !copy_has_other_writer(context, copy, &own.sets[DEVICE_WRITES])))
        add_proposal(context, site, true, doubt, proposals);
    effects_free(&own);
    return proposals->count == known ? doubt : NULL;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const struct analysis *analysis = context->analysis;
    node_array copies =
        calls_at_frame(context->flow->program, stack_site(analysis->recording, finding->path->stack));
    struct site site = {0};
    size_t count = 0;
    array_each (call, &copies) {
        count += node_calls(*call, CALL_COPY);
        site.call = node_calls(*call, CALL_COPY) ? *call : site.call;
    }
    array_free(&copies);
    if (count != 1 || !same_string(site.call->name, "cudaMemcpy") ||
        !is_first_on_its_line(context, finding) || analysis->recording->costs.count == 0 ||
        !statement_of(site.call) || flow_may_run_in_parallel(context->flow, site.call) ||
        check_can_rename(context, &(node_array){&site.call, 1, 1}) ||
        find_reset_between(context->arena, context->flow, &(node_array){&site.call, 1, 1},
                           &(node_array){&site.call, 1, 1}))
        return NULL;
    site = (struct site){statement_of(site.call), site.call, site.call,
                         events_of_call(analysis, site.call, OP_COPY)};
    const char *refusal = add_proposals(context, &site, proposals);
    array_free(&site.events);
    return refusal;
}

const struct buffer_rewrite remember_copy = {"copy.duplicate", propose};
