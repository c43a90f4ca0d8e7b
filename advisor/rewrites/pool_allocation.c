// Takes repeated device allocations from the stream-ordered pool. All of them go together: cudaMalloc is slow
// when it has to map a new block, and that cost would only move to an allocation that stayed.
#include "advisor/rewrites/pool_costs.h"
#include "advisor/rewrites/reuse.h"
#include "advisor/rewrites/thrust_storage.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "costs.h"

struct pooling {
    const struct rewrite_context *context;
    bool allows_doubt;
    uint64_t threshold_bytes;
    struct helper_options options;
    node_array allocations;
    node_array frees;
    node_array frees_without_wait;
    id_set events; // of the allocations
    struct proposal proposal;
};

static bool is_device_allocation(const struct node *node)
{
    return node_calls(node, CALL_ALLOCATE) &&
           matches_any(node->name, "cudaMalloc cudaMallocPitch cuMemAlloc_v2");
}

static bool has_managed_memory(const struct recording *recording)
{
    array_each (allocation, &recording->allocations) {
        if (allocation->kind == MEMORY_MANAGED)
            return true;
    }
    return false;
}

static const char *check_program(const struct rewrite_context *context)
{
    const struct recording *recording = context->analysis->recording;
    const struct node *call = program_find_call(
        context->flow->program, "cu*Ipc* cu*Peer* cu*BeginCapture* cu*MemPool* nvshmem* cuFile*");
    if (calibrated_ns(recording, COST_POOL_CALLS, 1, -1) < 0)
        return "the recording does not show that the device has a memory pool";
    if (recording_has_several_contexts(recording))
        return "the program uses several devices or contexts";
    array_each (event, &recording->events) {
        if (event->operation == OP_SHARE || event->operation == OP_CAPTURE_BEGIN)
            return "memory from a pool behaves differently when it is shared, and while a graph is captured";
    }
    return call ? arena_format(context->arena, "`%s` at %s may not work with memory from a pool", call->name,
                               node_place(context->arena, call))
                : NULL;
}

static void add_all(node_array *nodes, const node_array *more)
{
    array_each (node, more) {
        if (!node_array_has(nodes, *node))
            array_push(nodes, *node);
    }
}

// `objects` is NULL if they are not known. Whatever MPI or NCCL is given has escaped.
static const char *check_communication(const struct rewrite_context *context, const id_set *objects)
{
    const struct node *call = program_find_call(context->flow->program, "MPI_* nccl*");
    if (!call || (objects && !cells_have_escaped(context->flow->cells, objects)))
        return NULL;
    return arena_format(context->arena,
                        "the memory may be given to %s, which may not work with memory from a pool",
                        starts_with(call->name, "MPI") ? "MPI" : "NCCL");
}

static const char *add_family(struct pooling *pooling, const struct call_path *path)
{
    const struct rewrite_context *context = pooling->context;
    array_each (call, &pooling->allocations) {
        if (call_made_path(context->analysis, *call, path))
            return NULL;
    }
    struct buffer_family family = {0};
    const char *problem =
        family_of_path(context, path, &(struct family_rules){CALL_FREE, is_device_allocation}, &family);
    const char *unknown = family.frees_unknown ? "a free may also be given memory of another kind" : NULL;
    const char *reset =
        problem ? NULL
                : find_reset_between(context->arena, context->flow, &family.allocations, &family.allocations);
    const char *doubt = either(either(family.doubt, unknown),
                               reset ? "a reset of the device does not free memory from a pool" : NULL);
    problem = either(problem, check_communication(context, &family.objects));
    problem = either(problem, has_managed_memory(context->analysis->recording) ? unknown : NULL);
    problem = either(problem, pooling->allows_doubt ? NULL : doubt);
    if (!problem) {
        add_all(&pooling->allocations, &family.allocations);
        add_all(&pooling->frees, &family.frees);
        pooling->proposal.doubt = either(pooling->proposal.doubt, doubt);
    }
    buffer_family_free(&family);
    return problem;
}

static const char *add_path(struct pooling *pooling, const struct call_path *path)
{
    const struct rewrite_context *context = pooling->context;
    const char *library = stack_library_call(context->arena, context->analysis->recording, path->stack);
    if (!library)
        return add_family(pooling, path);
    const char *problem = starts_with(library, "thrust::") ? check_communication(context, NULL) : library;
    if (!problem)
        problem = edit_thrust_storage(context, path, pooling->options, &pooling->proposal);
    for (size_t i = 0; !problem && i < path->count; i++)
        id_set_add(&pooling->events, path->events[i]);
    return problem;
}

static bool was_never_relied_on(const struct analysis *analysis, const struct node *call)
{
    id_array events = events_of_call(analysis, call, OP_FREE);
    bool is_needless = events.count > 0;
    array_each (event, &events)
        is_needless = is_needless && analysis_wait(analysis, *event)->state <= VERDICT_NEEDLESS;
    array_free(&events);
    return is_needless;
}

// Only the pool can use a buffer again whose free is still in the stream.
static const char *find_other_allocation(const struct pooling *pooling, const struct node *call)
{
    const struct rewrite_context *context = pooling->context;
    node_array others = {0};
    array_each (entry, &context->flow->program->calls) {
        struct node *other = *entry;
        bool is_followed = other->callee && (other->callee->body || other->callee->is_defaulted);
        bool allocates = node_calls(other, CALL_ALLOCATE)
                             ? !matches_any(other->name, "*Host*")
                             : node_calls(other, CALL_LIBRARY_SETUP) || other->flags & NODE_IS_THRUST ||
                                   (!is_followed && (other->callee || other->flags & NODE_MAY_USE_GPU));
        if (allocates && !node_array_has(&pooling->allocations, other) &&
            !node_array_has(&pooling->proposal.replaced, other))
            array_push(&others, other);
    }
    const char *way = others.count > 0 ? find_way_to(context->arena, context->flow, call, &others) : NULL;
    array_free(&others);
    return way ? arena_format(context->arena, "memory that the pool has yet to release may be needed when %s",
                              way)
               : NULL;
}

// A free in the legacy stream follows the work of all streams but the non-blocking ones.
static bool can_drop_wait(struct pooling *pooling, const struct node *call)
{
    const struct rewrite_context *context = pooling->context;
    const char *doubt = NULL;
    if (pooling->options.tags)
        return false;
    array_each (twin, &pooling->frees) {
        if (calls_share_name(*twin, call) && !was_never_relied_on(context->analysis, *twin))
            return false;
    }
    array_each (twin, &pooling->frees) {
        struct wait_question question = {*twin, .keeps_its_work = true};
        if (calls_share_name(*twin, call))
            doubt = either(doubt, either(check_wait(context->arena, context->flow, context->usage, &question),
                                         find_other_allocation(pooling, *twin)));
    }
    if (objection_is_final(doubt) || (doubt && !pooling->allows_doubt))
        return false;
    pooling->proposal.doubt = either(pooling->proposal.doubt, doubt);
    return true;
}

static const char *helper_for(const struct node *allocation)
{
    if (same_string(allocation->name, "cudaMallocPitch"))
        return "malloc_pitch_from_pool";
    return starts_with(allocation->name, "cuda") ? "malloc_from_pool" : "mem_alloc_from_pool";
}

static void write_calls(struct pooling *pooling)
{
    const struct rewrite_context *context = pooling->context;
    struct proposal *proposal = &pooling->proposal;
    array_each (call, &pooling->allocations)
        rename_to_helper(context, *call, helper_for(*call), pooling->options, proposal);
    array_each (entry, &pooling->frees) {
        struct node *call = *entry;
        bool is_runtimes = starts_with(call->name, "cuda");
        bool waits = !can_drop_wait(pooling, call);
        const char *helper = arena_format(context->arena, "%sfree_%s", is_runtimes ? "" : "mem_",
                                          waits ? "to_pool" : "in_stream");
        rename_to_helper(context, call, helper, pooling->options, proposal);
        if (!waits)
            array_push(&pooling->frees_without_wait, call);
    }
}

static void predict(struct pooling *pooling)
{
    const struct analysis *analysis = pooling->context->analysis;
    id_array events = allocations_made_by(analysis, &pooling->allocations);
    id_set_add_all(&events, &pooling->events);
    predict_pool(analysis, &events, pooling->threshold_bytes, pooling->options.tags != NULL,
                 &pooling->proposal.changes);
    array_each (event, &events) {
        uint32_t freed = analysis->lifetimes[analysis_event(analysis, *event)->object].freed;
        if (freed == NO_EVENT)
            continue;
        struct change change = {freed, CHANGE_OWN, .own_ns = 2 * analysis->timing.idle_wait_ns}; // two waits
        array_each (call, &pooling->frees_without_wait)
            change.flags = call_made_path(analysis, *call, analysis_path_of(analysis, freed)) ? CHANGE_DROP
                                                                                              : change.flags;
        array_push(&pooling->proposal.changes, change);
    }
    array_free(&events);
}

static const char *doubt_about_program(const struct rewrite_context *context)
{
    const struct node *call =
        program_find_call(context->flow->program, FREE_MEMORY_QUERIES " cu*GetAddressRange*");
    if (call)
        return arena_format(context->arena, "`%s` at %s may give other values", call->name,
                            node_place(context->arena, call));
    return program_changes_device(context) ? "the program may use several devices" : NULL;
}

static const char *add_proposal(struct pooling pooling, const struct call_path *own_path,
                                proposal_list *proposals)
{
    const struct rewrite_context *context = pooling.context;
    const struct analysis *analysis = context->analysis;
    const char *problem = add_path(&pooling, own_path);
    for (size_t i = 0; !problem && i < analysis->paths.list.count; i++) {
        const struct call_path *path = &analysis->paths.list.items[i];
        if (path != own_path && !context->is_unwanted[i] && path_repeats_device_allocation(analysis, path))
            add_path(&pooling, path);
    }
    if (!problem) {
        write_calls(&pooling);
        predict(&pooling);
        array_push(proposals, pooling.proposal);
    }
    array_free(&pooling.allocations);
    array_free(&pooling.frees);
    array_free(&pooling.frees_without_wait);
    array_free(&pooling.events);
    return problem;
}

static bool ran_in_legacy_stream_only(const struct recording *recording)
{
    array_each (stream, &recording->streams) {
        if (stream->kind != STREAM_LEGACY)
            return false;
    }
    return true;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    if (!path_repeats_device_allocation(context->analysis, finding->path))
        return NULL;
    const char *problem = check_program(context);
    if (problem)
        return problem;
    uint64_t threshold_bytes = pool_threshold_bytes(context->analysis);
    const char *megabytes = arena_format(context->arena, "%llu", (unsigned long long)threshold_bytes >> 20);
    bool must_be_ready = context->usage->stream_kinds & MAY_BE_NON_BLOCKING ||
                         context->flow->program->may_have_per_thread_streams ||
                         context->flow->all.flags & EFFECT_GPU_QUERY;
    struct pooling pooling = {context, .threshold_bytes = threshold_bytes,
                              .options = {must_be_ready ? "waits" : NULL, megabytes}};
    pooling.proposal = (struct proposal){
        .action = arena_format(
            context->arena, "take repeated allocations from the device's pool, which keeps %s MB", megabytes),
        .doubt = doubt_about_program(context),
        .assumption = "no other device or stream is used, the patch changes every free of these buffers, and "
                      "nothing relies "
                      "on the waiting of those that no longer wait",
        .held_bytes = threshold_bytes,
        .may_wait_for_more = true,
    };
    add_proposal(pooling, finding->path, proposals);
    pooling.allows_doubt = true;
    if (pooling.options.tags && ran_in_legacy_stream_only(context->analysis->recording)) {
        pooling.options.tags = NULL;
        pooling.proposal.doubt =
            either(pooling.proposal.doubt, "code that cannot be followed may use other streams");
    }
    return add_proposal(pooling, finding->path, proposals);
}

const struct buffer_rewrite pool_allocation = {"alloc.repeated", propose};
