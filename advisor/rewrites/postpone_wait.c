// Lets a wait only note that it is owed, and makes up for it wherever the program may rely on it. So the wait
// can stand in any statement, and in a wrapper that a few callers need.
#include "advisor/flow/known_value.h"
#include "advisor/rewrites/reuse.h"
#include "advisor/rewrites/wait_places.h"
#include "analyzer/model/calls.h"

enum {
    MOST_PLACES = 8
};

struct postponing {
    const struct rewrite_context *context;
    node_array waits; // one for each instance of a template
    node_array loops;
    size_t hot_loop; // the innermost that really repeats the wait
    struct postponement postponement;
    const char *doubt;
};

static bool is_last_in_run(const struct analysis *analysis, const struct call_path *path, size_t index,
                           const struct node *loop)
{
    return index + 1 == path->count ||
           left_between(analysis, loop, path->events[index], path->events[index + 1]);
}

static size_t find_hot_loop(const struct analysis *analysis, const struct call_path *path,
                            const node_array *loops)
{
    for (size_t loop = 0; loop < loops->count; loop++) {
        size_t runs = 0;
        for (size_t i = 0; i < path->count; i++)
            runs += is_last_in_run(analysis, path, i, loops->items[loop]);
        if (2 * runs <= path->count || loop + 1 == loops->count)
            return loop;
    }
    return 0;
}

static bool is_path_of_wait(const struct postponing *postponing, const struct call_path *path)
{
    const struct analysis *analysis = postponing->context->analysis;
    array_each (wait, &postponing->waits) {
        if (event_is_explicit_wait(analysis_event(analysis, path->events[0])) &&
            call_made_path(analysis, *wait, path))
            return true;
    }
    return false;
}

// Before each recorded use that a wait was needed for. False if some wait may have had another.
static bool add_recorded_places(struct postponing *postponing)
{
    const struct analysis *analysis = postponing->context->analysis;
    wait_place_list *places = &postponing->postponement.places;
    id_set stacks = {0};
    bool is_complete = true;
    array_each (path, &analysis->paths.list) {
        size_t count = is_path_of_wait(postponing, path) ? path->count : 0;
        for (size_t i = 0; is_complete && i < count; i++) {
            const struct wait_verdict *verdict = analysis_wait(analysis, path->events[i]);
            if (verdict->state == VERDICT_NEEDLESS)
                continue;
            const struct event *use = verdict->state == VERDICT_NEEDED && verdict->witness > path->events[i]
                                          ? analysis_event(analysis, verdict->witness)
                                          : NULL;
            is_complete = use && use->thread == analysis_event(analysis, path->events[i])->thread &&
                          verdict->reason != REASON_DEVICE_OUTPUT;
            if (is_complete && use->operation != OP_EXIT)
                id_set_add(&stacks, use->stack);
        }
    }
    array_each (stack, &stacks) {
        struct wait_place place = find_wait_place_on_stack(postponing->context, &postponing->waits, *stack);
        is_complete = is_complete && place.statement;
        if (is_complete && !wait_places_have(places, place))
            array_push(places, place);
    }
    array_free(&stacks);
    return is_complete;
}

static bool add_place(struct postponing *postponing)
{
    const struct rewrite_context *context = postponing->context;
    struct postponement *postponement = &postponing->postponement;
    struct step hazard = postponement->hazard;
    if (postponement->places.count >= context->accepted->wait_places.count + MOST_PLACES ||
        (step_node(hazard) && node_is_removed(step_node(hazard))))
        return false;
    struct wait_place place =
        find_wait_place(context, &postponing->waits, &postponing->loops, hazard, &postponement->places);
    if (!place.statement ||
        (postponing->loops.count > 0 &&
         loops_free_of(context, &postponing->loops, place.statement) <= postponing->hot_loop))
        return false;
    array_push(&postponement->places, place);
    return true;
}

// Adds places until nothing relies on the wait. Returns NULL, or the hazard that none could be found for.
static const char *find_places(struct postponing *postponing)
{
    const struct rewrite_context *context = postponing->context;
    struct postponement *postponement = &postponing->postponement;
    for (;;) {
        postponement->hazard = (struct step){0};
        const char *objection =
            check_wait(context->arena, context->flow, context->usage,
                       &(struct wait_question){postponing->waits.items[0], .postponement = postponement});
        if (!objection)
            return NULL;
        if (!postponement->hazard.instance || !add_place(postponing))
            return objection;
    }
}

// Where the source leaves a doubt, the recording may say what relies on the wait.
static const char *find_places_in_any_tier(struct postponing *postponing)
{
    const char *objection = postponing->doubt ? postponing->doubt : find_places(postponing);
    if (!objection || objection_is_final(objection))
        return objection;
    postponing->doubt = objection;
    postponing->postponement.trusts_recording = true;
    postponing->postponement.places.count = postponing->context->accepted->wait_places.count;
    return add_recorded_places(postponing) ? find_places(postponing) : objection;
}

static void predict_path(const struct postponing *postponing, const struct call_path *path,
                         change_list *changes)
{
    const struct rewrite_context *context = postponing->context;
    const wait_place_list *places = &postponing->postponement.places;
    node_array loops = loops_of_path(context, path);
    size_t free_loops = loops.count;
    array_each (place, places)
        free_loops = LESSER(free_loops, loops_free_of(context, &loops, place->statement));
    for (size_t i = 0; i < path->count; i++) {
        bool is_paid = places->count > 0 && (free_loops == 0 || is_last_in_run(context->analysis, path, i,
                                                                               loops.items[free_loops - 1]));
        bool stays = is_paid || analysis_wait(context->analysis, path->events[i])->state == VERDICT_NEEDED;
        array_push(changes, (struct change){path->events[i], stays ? 0 : CHANGE_DROP});
    }
    array_free(&loops);
}

static bool names_variable(const struct node *root, const struct symbol *variable)
{
    each_node (node, root) {
        if (node->symbol == variable)
            return true;
    }
    return false;
}

static const struct symbol *variable_set_by(const struct node *statement)
{
    bool assigns = statement && statement->kind == NODE_ASSIGN && node_has_sign(statement, "=") &&
                   statement->parent->kind == NODE_BLOCK && statement->first_child->kind == NODE_NAME &&
                   !names_variable(statement->first_child->next, statement->first_child->symbol);
    return assigns ? statement->first_child->symbol : NULL;
}

// As in `status = wait(); if (status != cudaSuccess) goto done; status = …`, where the first two can go.
static struct node *check_that_can_go_too(const struct rewrite_context *context, const struct node *wait)
{
    const struct node *statement = statement_of(wait);
    const struct symbol *status = variable_set_by(statement);
    struct node *check = status ? statement->next : NULL;
    if (!check || node_without_conversions(statement->first_child->next) != wait || check->kind != NODE_IF ||
        check->body->next || check->first_child != check->condition ||
        !(check->body->flags & NODE_HANDLES_FAILURE) || check->flags & NODE_IN_MACRO ||
        !graphs_track(&context->flow->graphs, status) || variable_set_by(check->next) != status ||
        !simple_text(context->arena, check->condition) ||
        effect_flags(context->flow, check->next) & (EFFECT_THROW | EFFECT_UNKNOWN))
        return NULL;
    struct known_value on_success =
        known_value_of(check->condition, (struct known_value){status, wait->function, 0, true});
    return on_success.subject && !known_value_is_true(on_success) ? check : NULL;
}

static void remove_value_of_wait(const struct rewrite_context *context, const struct node *wait,
                                 struct proposal *proposal)
{
    struct node *check = check_that_can_go_too(context, wait);
    if (check) {
        edit_remove(context->arena, &proposal->edits, statement_of(wait));
        edit_remove(context->arena, &proposal->edits, check);
    } else {
        edit_bytes(&proposal->edits, wait, expression_start(wait), expression_end(wait),
                   starts_with(wait->name, "cuda") ? "cudaSuccess" : "CUDA_SUCCESS");
    }
}

// `cudaSuccess != cudaSuccess` is not fit to be merged.
static bool wait_is_stored_or_passed(const struct node *wait)
{
    const struct node *user = wait->parent;
    while (user->kind == NODE_CONVERT && user->parent)
        user = user->parent;
    return user->kind != NODE_IF &&
           (user->kind != NODE_BINARY || user->flags & (NODE_IN_MACRO | NODE_IS_MACRO));
}

static void write_wait(const struct postponing *postponing, struct proposal *proposal)
{
    const struct rewrite_context *context = postponing->context;
    struct arena *arena = context->arena;
    struct node *wait = postponing->waits.items[0];
    bool is_runtimes = starts_with(wait->name, "cuda");
    bool is_fatal = postponing->postponement.is_fatal;
    if (postponing->postponement.places.count == 0 && node_value_is_used(wait) &&
        wait_is_stored_or_passed(wait) && !(wait->flags & NODE_IN_MACRO) &&
        (!wait->first_child || simple_text(arena, wait->first_child))) {
        remove_value_of_wait(context, wait, proposal);
        proposal->action = "remove the wait";
        return;
    }
    struct helper_options options = {
        arena_format(arena, "%s%s", is_runtimes ? "runtime" : "driver", is_fatal ? " fatal" : ""),
        device_wait_like(wait),
        .own_name = arena_format(arena, "postpone_%s%swait", is_fatal ? "" : "unchecked_",
                                 is_runtimes ? "" : "driver_")};
    array_each (use, &postponing->waits)
        rename_to_helper(context, *use, "postpone_wait", options, proposal);
    if (!wait->first_child)
        edit_add_first_argument(arena, &proposal->edits, wait, "0");
}

static void write_places(const struct postponing *postponing, struct proposal *proposal)
{
    const struct rewrite_context *context = postponing->context;
    struct arena *arena = context->arena;
    const wait_place_list *places = &postponing->postponement.places;
    for (size_t i = context->accepted->wait_places.count; i < places->count; i++) {
        struct wait_place place = places->items[i];
        const char *line = arena_format(arena, "%s();\n",
                                        helper_add(arena, &proposal->helpers, place.statement,
                                                   "pay_owed_wait", (struct helper_options){0}));
        edit_surround(arena, &proposal->edits, place.statement, place.is_after ? "" : line,
                      place.is_after ? line : "");
        array_push(&proposal->wait_places, place);
    }
}

// A wait that is still owed then would fail, for want of a context.
static const char *find_lost_context(const struct postponing *postponing)
{
    const struct rewrite_context *context = postponing->context;
    node_array places = {0};
    array_each (place, &postponing->postponement.places)
        array_push(&places, place->statement);
    const char *problem = find_reset_between(context->arena, context->flow, &postponing->waits, &places);
    array_free(&places);
    if (problem ||
        program_find_call(context->flow->program, "fork vfork daemon cuCtxSetCurrent cuCtxPopCurrent*"))
        return "the wait might be made up for when its context is gone";
    return NULL;
}

static const char *add_proposal(struct postponing postponing, proposal_list *proposals)
{
    const struct rewrite_context *context = postponing.context;
    const struct analysis *analysis = context->analysis;
    array_each (place, &context->accepted->wait_places)
        array_push(&postponing.postponement.places, *place);
    const char *problem = find_places_in_any_tier(&postponing);
    bool has_places = postponing.postponement.places.count > 0;
    problem = problem || !has_places ? problem : find_lost_context(&postponing);
    if (!problem && has_places && context->usage->polling)
        problem = "a kernel may run until it is told to stop, and a later wait might be for that one";
    if (!problem) {
        bool may_end_early =
            has_places && postponing.postponement.is_fatal && context->flow->all.flags & EFFECT_TRAP;
        struct proposal proposal = {
            .action = "put the wait off until something relies on it",
            .doubt = either(postponing.doubt, may_end_early ? "a kernel may end itself with an error" : NULL),
            .assumption = "no kernel fails, one thread waits, and only the code where the wait is made up "
                          "for relies on it",
            .widens_rare_wait = true,
        };
        write_wait(&postponing, &proposal);
        write_places(&postponing, &proposal);
        array_each (wait, &postponing.waits)
            array_push(&proposal.removed, *wait);
        array_each (path, &analysis->paths.list) {
            if (is_path_of_wait(&postponing, path))
                predict_path(&postponing, path, &proposal.changes);
        }
        array_push(proposals, proposal);
    }
    array_free(&postponing.postponement.places);
    return problem;
}

// A failure of the later wait ends the program only where nothing else would report it, and never if the
// program could have recovered.
static const char *add_proposals(struct postponing *postponing, proposal_list *proposals)
{
    enum failure_handling handling = FAILURE_ENDS_PROGRAM;
    array_each (wait, &postponing->waits) {
        enum failure_handling own = handling_of_call(postponing->context->flow, *wait);
        own = own == FAILURE_IS_IGNORED && node_value_is_used(*wait) ? FAILURE_IS_TESTED : own;
        handling = own == FAILURE_IS_TESTED || handling == FAILURE_IS_TESTED ? FAILURE_IS_TESTED
                                                                             : LESSER(own, handling);
    }
    postponing->postponement.is_fatal = handling == FAILURE_ENDS_PROGRAM;
    const char *problem = add_proposal(*postponing, proposals);
    if (!objection_is_final(problem) || handling != FAILURE_IS_IGNORED)
        return problem;
    postponing->postponement.is_fatal = true;
    return add_proposal(*postponing, proposals);
}

static bool is_wait(const struct node *call)
{
    return node_calls(call, CALL_DEVICE_WAIT) || node_calls(call, CALL_STREAM_WAIT) ||
           node_calls(call, CALL_EVENT_WAIT);
}

static bool recording_has_several_threads(const struct recording *recording)
{
    return recording->threads.count > recording->processes.count;
}

static const char *check_waits(struct postponing *postponing)
{
    const struct rewrite_context *context = postponing->context;
    array_each (wait, &postponing->waits) {
        if (flow_may_run_in_parallel(context->flow, *wait))
            postponing->doubt = arena_format(
                context->arena, "`%s` may run on several threads, or be called from out of sight",
                (*wait)->function->name);
    }
    if (postponing->doubt && recording_has_several_threads(context->analysis->recording))
        return postponing->doubt;
    if (!node_calls(postponing->waits.items[0], CALL_DEVICE_WAIT) && program_changes_device(context))
        postponing->doubt =
            either(postponing->doubt, "the wait may be for another device than the current one");
    if (program_captures(context) || recording_has_several_contexts(context->analysis->recording))
        return "no wait is put off in a program that captures graphs, or uses several devices";
    return check_can_rename(context, &postponing->waits);
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    if (!is_first_on_its_line(context, finding))
        return NULL;
    struct postponing postponing = {context, calls_of_path(context, finding->path, is_wait)};
    bool is_found = postponing.waits.count > 0 && function_is_readable(postponing.waits.items[0]->function);
    const char *problem = is_found ? check_waits(&postponing) : NULL;
    if (!problem && is_found) {
        postponing.loops = loops_of_path(context, finding->path);
        postponing.hot_loop = find_hot_loop(context->analysis, finding->path, &postponing.loops);
        problem = add_proposals(&postponing, proposals);
    }
    array_free(&postponing.loops);
    array_free(&postponing.waits);
    return problem;
}

const struct buffer_rewrite postpone_wait = {"sync.unnecessary", propose, .turn = TURN_LAST};
