// Moves the calls of threads that share the legacy stream to cudaStreamPerThread. That takes turns with the
// legacy stream, so a call that stays keeps its order with all others, and costs only time.
#include "advisor/prove/thread_memory.h"
#include "advisor/rewrites/own_stream_calls.h"
#include "analyzer/findings/shared_stream.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"

struct parting {
    const struct rewrite_context *context;
    const struct analysis *analysis;
    const struct finding *finding;
    enum path_fate *fates;
    node_array calls;     // that move
    const char *obstacle; // for the busiest path that has to stay
    size_t obstacle_calls;
};

static enum path_fate *fate_of(const struct parting *parting, const struct call_path *path)
{
    return &parting->fates[path - parting->analysis->paths.list.items];
}

static bool is_call_of_path(const struct parting *parting, const struct node *call,
                            const struct call_path *path)
{
    return call_is_in_default_stream(call, path->operation) && call_made_path(parting->analysis, call, path);
}

static void mark_paths_that_are_gone(const struct parting *parting)
{
    const unsigned takes_away = CHANGE_DROP | CHANGE_DEFER | CHANGE_NO_WAIT | CHANGE_NARROW | CHANGE_AWAIT;
    array_each (change, &parting->context->accepted->changes) {
        if (change->flags & takes_away)
            *fate_of(parting, analysis_path_of(parting->analysis, change->event)) = PATH_IS_GONE;
    }
}

// Returns NULL, or why the path has to stay.
static const char *add_calls_of_path(struct parting *parting, const struct call_path *path)
{
    const struct rewrite_context *context = parting->context;
    const char *problem = NULL;
    size_t known = parting->calls.count;
    bool is_found = false;
    array_each (call, &context->flow->program->calls) {
        if (!is_call_of_path(parting, *call, path))
            continue;
        is_found = true;
        problem = either(problem, add_own_stream_call(context, *call, &parting->calls));
    }
    if (!is_found)
        problem = arena_format(context->arena, "no call that names the default stream was found at %s",
                               event_place(context->arena, parting->analysis->recording, path->events[0]));
    parting->calls.count = problem ? known : parting->calls.count;
    return problem;
}

static void choose_calls(struct parting *parting)
{
    array_each (path, &parting->analysis->paths.list) {
        const char *problem = *fate_of(parting, path) == PATH_MOVES ? add_calls_of_path(parting, path) : NULL;
        if (!problem)
            continue;
        *fate_of(parting, path) = PATH_STAYS;
        if (path->count > parting->obstacle_calls) {
            parting->obstacle = problem;
            parting->obstacle_calls = path->count;
        }
    }
}

// A call that moves does so on every way to it. Returns whether all of those may change.
static bool mark_other_ways(const struct parting *parting)
{
    array_each (path, &parting->analysis->paths.list) {
        array_each (call, &parting->calls) {
            if (*fate_of(parting, path) == PATH_MOVES || !is_call_of_path(parting, *call, path))
                continue;
            if (*fate_of(parting, path) == PATH_IS_GONE)
                return false;
            *fate_of(parting, path) = PATH_MOVES;
        }
    }
    return true;
}

// A launch's touches are in the order of its arguments.
static bool only_reads(const struct parting *parting, const struct call_path *path, const struct event *event,
                       size_t position)
{
    array_each (call, &parting->calls) {
        if (is_call_of_path(parting, *call, path) &&
            (!((*call)->flags & NODE_IS_LAUNCH) || !launch_only_reads(*call, position, event->touch_count)))
            return false;
    }
    return !(event_touch_flags(parting->analysis->recording, event) & TOUCH_GUESSED);
}

static bool only_reads_what_is_shared(const struct parting *parting, const struct call_path *path,
                                      const bool *is_shared)
{
    struct map checked = {0};
    bool reads = true;
    for (size_t i = 0; reads && i < path->count; i++) {
        const struct event *event = analysis_event(parting->analysis, path->events[i]);
        for (size_t position = 0; reads && position < event->touch_count; position++) {
            uint64_t key = hash_pair(hash_pair(position, event->touch_count),
                                     event_touch_flags(parting->analysis->recording, event));
            if (!is_shared[event_touch(parting->analysis->recording, event, position)->allocation] ||
                map_get(&checked, key))
                continue;
            map_put(&checked, key, 1);
            reads = only_reads(parting, path, event, position);
        }
    }
    map_free(&checked);
    return reads;
}

static const char *check_hazards(const struct parting *parting, const struct thread_hazards *hazards)
{
    const struct rewrite_context *context = parting->context;
    if (hazards->sharing > SHARING_BY_KERNELS)
        return hazards->reason;
    array_each (path, &parting->analysis->paths.list) {
        if (*fate_of(parting, path) == PATH_MOVES && path->operation == OP_LAUNCH &&
            !only_reads_what_is_shared(parting, path, hazards->is_shared))
            return arena_format(context->arena, "%s, and the kernel at %s may write what they share",
                                hazards->reason,
                                event_place(context->arena, parting->analysis->recording, path->events[0]));
    }
    if (program_captures(context) || recording_has_several_contexts(parting->analysis->recording))
        return "the program captures graphs, or uses several devices";
    return find_unrecorded_sharing(context->arena, context->flow, context->usage, &parting->calls,
                                   hazards->saw_output);
}

static const char *find_doubt(const struct parting *parting, const struct thread_hazards *hazards)
{
    const struct rewrite_context *context = parting->context;
    if (hazards->leaves_work)
        return "a thread ends without waiting for its work";
    if (program_changes_device(context))
        return "the program may change its device";
    if (context->accepted->edits.count > 0)
        return "other edits were proven for one shared stream";
    return doubt_threads_are_apart(context->arena, context->flow, context->usage, &parting->calls);
}

// A later proof would take the work that has moved for the legacy stream's, which any copy waits for.
static void keep_other_waits(const struct parting *parting, struct proposal *proposal)
{
    array_each (call, &parting->context->flow->program->calls) {
        if (node_calls(*call, CALL_DEVICE_WAIT) && statement_of(*call) && !node_is_removed(*call))
            array_push(&proposal->replaced, statement_of(*call));
    }
}

// Beside what the finding promises. The call that stays is then what the user has to know of.
static bool saves_little(const struct parting *parting, const change_list *changes)
{
    const int64_t one_in = 10;
    return analysis_saving_ns(parting->analysis, changes) < parting->finding->saving_ns / one_in;
}

static const char *add_proposal(struct parting *parting, proposal_list *proposals)
{
    const struct rewrite_context *context = parting->context;
    if (parting->calls.count == 0 || !mark_other_ways(parting))
        return either(parting->obstacle, "another edit changes the same lines");
    struct thread_hazards hazards = thread_hazards_find(context->arena, parting->analysis, parting->fates);
    const char *problem = check_hazards(parting, &hazards);
    if (problem)
        return either(parting->obstacle, problem);
    struct proposal proposal = {
        .action = "put each thread's work into its own stream, cudaStreamPerThread",
        .doubt = find_doubt(parting, &hazards),
        .assumption = "no thread's GPU work uses what another's writes, and none waits on another's behalf",
    };
    shared_stream_add_changes(parting->analysis, parting->fates, &proposal.changes);
    if (parting->obstacle && saves_little(parting, &proposal.changes)) {
        proposal_free(&proposal);
        return parting->obstacle;
    }
    array_each (call, &parting->calls)
        write_own_stream_call(context, *call, &proposal);
    if (hazards.leaves_work)
        keep_other_waits(parting, &proposal);
    array_push(proposals, proposal);
    return NULL;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const struct analysis *analysis = context->analysis;
    if (finding->path != analysis->shared_stream->lead)
        return arena_format(
            context->arena, "its edit is that of the finding at %s",
            event_place(context->arena, analysis->recording, analysis->shared_stream->lead->events[0]));
    struct parting parting = {context, analysis, finding,
                              allocate(analysis->paths.list.count, sizeof *parting.fates)};
    for (size_t i = 0; i < analysis->paths.list.count; i++)
        parting.fates[i] = analysis->shared_stream->fates[i];
    mark_paths_that_are_gone(&parting);
    choose_calls(&parting);
    const char *problem = add_proposal(&parting, proposals);
    array_free(&parting.calls);
    free(parting.fates);
    return problem;
}

// An edit of one of the threads' statements would keep that call in the legacy stream, so it has to save
// more.
static const char *propose_if_best(const struct rewrite_context *context, const struct finding *finding,
                                   proposal_list *proposals)
{
    const struct analysis *analysis = context->analysis;
    array_each (other, &analysis->findings) {
        if (other->saving_ns > finding->saving_ns &&
            analysis->shared_stream->fates[other->path - analysis->paths.list.items] == PATH_MOVES)
            return NULL;
    }
    return propose(context, finding, proposals);
}

const struct buffer_rewrite part_streams_early = {"sync.shared_stream", propose_if_best, TURN_BEFORE_ALL};
const struct buffer_rewrite part_streams = {"sync.shared_stream", propose, TURN_FIRST};
