// Makes a copy that a loop repeats only once: before the loop where that is certain to be the same, and
// otherwise in place, behind a flag.
#include "advisor/rewrites/rewrites.h"

#include <string.h>

// Drops all but the first copy of each run of the loop. False if one of those may be needed.
static bool predict(const struct analysis *analysis, const struct site *site, const struct node *loop,
                    change_list *changes, bool *is_waited_on)
{
    uint32_t *previous = allocate(analysis->recording->threads.count, sizeof *previous);
    bool is_possible = true;
    array_each (event, &site->events) {
        uint32_t *last = &previous[analysis_event(analysis, *event)->thread];
        bool is_first = *last == 0 || left_between(analysis, loop, *last - 1, *event);
        *last = *event + 1;
        *is_waited_on |= analysis->waits[*event].state > VERDICT_NEEDLESS;
        is_possible = is_possible && (is_first || analysis->copies[*event].reason == REASON_DUPLICATE);
        if (!is_first)
            array_push(changes, (struct change){.event = *event, .flags = CHANGE_DROP});
    }
    free(previous);
    return is_possible;
}

static id_set objects_used(const struct effects *copy)
{
    id_set objects = {0};
    id_set_add_all(&objects, &copy->sets[HOST_READS]);
    id_set_add_all(&objects, &copy->sets[DEVICE_READS]);
    id_set_add_all(&objects, &copy->sets[DEVICE_WRITES]);
    return objects;
}

// Before the loop, the copy overtakes the header and the statements above it. They must have nothing to do
// with it.
static bool can_go_first(const struct rewrite_context *context, const struct site *site,
                         const struct node *loop, const id_set *used)
{
    if (!(loop->flags & NODE_ALWAYS_RUNS) || !runs_in_every_round(site->statement, loop) ||
        check_names(context->arena, site->statement, loop, NULL))
        return false;
    struct effects earlier = {0};
    for (const struct node *node = site->statement; node != loop; node = node->parent) {
        for (const struct node *before = node->parent->first_child; before != node; before = before->next)
            effects_add(context->effects, before, NULL, &earlier);
    }
    const char *name;
    struct effects copy = {0};
    effects_add(context->effects, site->statement, NULL, &copy);
    bool is_apart =
        (earlier.flags & ~(unsigned)(EFFECT_ALLOCATE | EFFECT_EXIT | EFFECT_OUTPUT | EFFECT_LIBRARY_STATE)) ==
            0 &&
        !effects_change(context->effects, &earlier, used, &name) &&
        !effects_change(context->effects, &copy, &earlier.sets[HOST_READS], &name);
    effects_free(&copy);
    effects_free(&earlier);
    return is_apart;
}

static const char *flag_name(const struct rewrite_context *context, const struct site *site)
{
    const struct node *destination = site->cuda_call ? site->cuda_call->first_child : NULL;
    const struct symbol *symbol = NULL;
    for (const struct node *node = destination; node && !symbol; node = node_following(node, destination))
        symbol = node->symbol && !same_string(node->symbol->name, "this") ? node->symbol : NULL;
    const char *stem = symbol ? symbol->name : "data";
    bool is_camel_case = !strchr(stem, '_') && strpbrk(stem, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *wanted = arena_format(context->arena, "%s%s", stem,
                                      is_camel_case          ? "Copied"
                                      : ends_with(stem, "_") ? "copied"
                                                             : "_copied");
    return unused_name(context->arena, site->statement->function->source, context->accepted_edits, wanted);
}

// `wait` is what the other rounds do in its place, or NULL.
static void write_once(const struct rewrite_context *context, const struct site *site,
                       const struct node *loop, const char *wait, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    bool is_c = loop->function->is_c;
    const char *flag = flag_name(context, site);
    const char *body = arena_format(arena, "%s%s = %s;\n", statement_lines(arena, site->statement), flag,
                                    is_c ? "1" : "true");
    const char *otherwise =
        wait ? arena_format(arena, "} else {\n%s", indent_lines(arena, site->statement, wait)) : "";
    edit_insert_before(
        arena, &proposal->edits, loop,
        arena_format(arena, "%s %s = %s;\n", is_c ? "int" : "bool", flag, is_c ? "0" : "false"));
    edit_replace(arena, &proposal->edits, site->statement,
                 arena_format(arena, "if (!%s) {\n%s%s}\n", flag, indent_lines(arena, site->statement, body),
                              otherwise));
    proposal->action = arena_format(arena, "copy only in the first round of the loop at %s%s",
                                    node_place(arena, loop), wait ? ", and keep its wait" : "");
}

static void write_hoisted(const struct rewrite_context *context, const struct site *site,
                          const struct node *loop, struct proposal *proposal)
{
    edit_insert_before(context->arena, &proposal->edits, loop,
                       statement_lines(context->arena, site->statement));
    edit_remove(context->arena, &proposal->edits, site->statement);
    proposal->action =
        arena_format(context->arena, "copy once, before the loop at %s", node_place(context->arena, loop));
}

// An asynchronous copy waits for nothing, but in a blocking stream it still orders that with the legacy
// stream.
static const char *doubt_about_wait(const struct rewrite_context *context, const struct site *site)
{
    bool is_async = site->cuda_call && site->cuda_call->library->is_async;
    if (is_async && !context->usage->has_side_streams)
        return NULL;
    if (is_async && context->usage->only_stream && !context->usage->uses_legacy_stream)
        return NULL;
    struct wait_question question = {site->statement, site->cuda_call, NULL, false};
    return check_wait(context->arena, context->effects, context->usage, &question);
}

static struct proposal start_proposal(const struct site *site, const change_list *changes, const char *doubt,
                                      unsigned more_flags)
{
    struct proposal proposal = {
        .doubt = doubt, .assumption = "neither the copy's source nor its destination changes in the loop"};
    array_each (change, changes)
        array_push(&proposal.changes,
                   (struct change){.event = change->event, .flags = change->flags | more_flags});
    array_push(&proposal.removed, site->statement);
    return proposal;
}

static void add_proposals(const struct rewrite_context *context, const struct site *site,
                          const struct node *loop, const change_list *changes, bool is_waited_on,
                          proposal_list *proposals)
{
    struct effects copy = {0};
    effects_add(context->effects, site->statement, NULL, &copy);
    id_set used = objects_used(&copy);
    const char *data_doubt = check_unchanged(context->arena, context->effects, loop,
                                             (const struct node *[]){site->statement, NULL}, &used);
    const char *wait_doubt = doubt_about_wait(context, site);
    if (!is_waited_on) {
        struct proposal proposal = start_proposal(site, changes, data_doubt ? data_doubt : wait_doubt, 0);
        if (!data_doubt)
            proposal.assumption = "nothing relies on the copy's waiting for earlier work";
        if (can_go_first(context, site, loop, &used))
            write_hoisted(context, site, loop, &proposal);
        else
            write_once(context, site, loop, NULL, &proposal);
        array_push(proposals, proposal);
    }
    const char *wait = site->cuda_call
                           ? statement_lines_with(context->arena, site->statement, site->cuda_call,
                                                  device_wait_like(site->cuda_call))
                           : NULL;
    if (wait && (is_waited_on || wait_doubt) && !context->usage->has_non_blocking_streams &&
        !site->cuda_call->library->is_async) {
        struct proposal proposal = start_proposal(site, changes, data_doubt, CHANGE_KEEP_WAIT);
        write_once(context, site, loop, wait, &proposal);
        array_push(proposals, proposal);
    }
    array_free(&used);
    effects_free(&copy);
}

static const char *propose_for_loop(const struct rewrite_context *context, const struct site *site,
                                    struct node *loop, proposal_list *proposals)
{
    change_list changes = {0};
    bool is_waited_on = false;
    size_t before = proposals->count;
    const char *problem = check_room_around(context->arena, loop, site->statement, true);
    if (!predict(context->analysis, site, loop, &changes, &is_waited_on))
        problem = arena_format(context->arena, "some copies after the first in the loop at %s may be needed",
                               node_place(context->arena, loop));
    if (!problem)
        add_proposals(context, site, loop, &changes, is_waited_on, proposals);
    array_free(&changes);
    return problem || proposals->count > before ? problem
                                                : "the program relies on the copy's waiting for earlier work";
}

static const char *propose(const struct rewrite_context *context, const struct site *site,
                           proposal_list *proposals)
{
    return propose_for_each_loop(context, site, propose_for_loop, proposals);
}

const struct rewrite hoist_copy = {"copy.duplicate", propose};
