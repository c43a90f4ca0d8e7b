// Keeps freed pinned buffers, and hands them out again. The free's wait stays.
#include "advisor/rewrites/reuse.h"

#include "analyzer/model/calls.h"

// These mirror the helper `kept_pinned`.
enum {
    LARGEST_EXCESS = 4,
    SMALL_BYTES = 64 << 10,
};

static bool is_pinned_allocation(const struct node *node)
{
    return node_calls(node, CALL_ALLOCATE) && matches_any(node->name, "cudaMallocHost cudaHostAlloc");
}

struct kept_buffer {
    uint64_t bytes;
    uint32_t freed;
};

static void predict(const struct analysis *analysis, const struct buffer_family *family, change_list *changes)
{
    ARRAY(struct kept_buffer) buffers = {0};
    id_array events = allocations_made_by(analysis, &family->allocations);
    array_each (event, &events) {
        uint32_t allocation = analysis_event(analysis, *event)->object;
        uint64_t bytes = analysis->recording->allocations.items[allocation].bytes;
        uint32_t freed = analysis->lifetimes[allocation].freed;
        struct kept_buffer *chosen = NULL;
        array_each (buffer, &buffers) {
            if (buffer->freed < *event && buffer->bytes >= bytes &&
                buffer->bytes / LARGEST_EXCESS <= bytes + SMALL_BYTES)
                chosen = buffer;
        }
        if (chosen) {
            chosen->freed = freed;
            array_push(changes, (struct change){*event, CHANGE_DROP});
        } else {
            array_push(&buffers, (struct kept_buffer){bytes + bytes / LARGEST_EXCESS, freed});
        }
        if (freed != NO_EVENT)
            array_push(changes, (struct change){freed, CHANGE_DROP | CHANGE_KEEP_WAIT});
    }
    array_free(&events);
    array_free(&buffers);
}

static void add_proposal(const struct rewrite_context *context, const struct buffer_family *family,
                         proposal_list *proposals)
{
    struct proposal proposal = {
        .action = "keep freed pinned buffers, and use them again",
        .doubt = either(family->doubt,
                        program_changes_device(context) ? "the program may use several devices" : NULL),
        .assumption = "one device is used, and the buffers are freed only where the patch changes the call",
        .may_wait_for_more = true,
    };
    array_each (call, &family->allocations) {
        rename_to_helper(context, *call, "host_alloc_kept", (struct helper_options){0}, &proposal);
        if ((*call)->function->is_c && same_string((*call)->name, "cudaMallocHost"))
            edit_add_last_argument(context->arena, &proposal.edits, *call, "cudaHostAllocDefault");
    }
    array_each (call, &family->frees)
        rename_to_helper(context, *call, "free_host_kept", (struct helper_options){0}, &proposal);
    predict(context->analysis, family, &proposal.changes);
    array_push(proposals, proposal);
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const struct recording *recording = context->analysis->recording;
    if (recording->allocations.items[analysis_event(context->analysis, finding->path->events[0])->object]
            .kind != MEMORY_PINNED)
        return NULL;
    if (recording_has_several_contexts(recording))
        return "the program uses several devices or contexts";
    struct buffer_family family = {0};
    const char *problem = family_of_path(context, finding->path,
                                         &(struct family_rules){CALL_FREE, is_pinned_allocation}, &family);
    problem = problem ? problem : check_can_keep(context, &family);
    array_each (call, &family.frees) {
        if (!problem && !same_string((*call)->name, "cudaFreeHost"))
            problem = arena_format(context->arena, "the call at %s may free the buffer",
                                   node_place(context->arena, *call));
    }
    array_each (call, &family.allocations) {
        if ((*call)->function->is_c && (*call)->flags & NODE_IN_MACRO)
            problem = either(problem, "a macro makes the allocation");
    }
    if (!problem)
        add_proposal(context, &family, proposals);
    buffer_family_free(&family);
    return problem;
}

const struct buffer_rewrite keep_allocation = {"alloc.repeated", propose};
