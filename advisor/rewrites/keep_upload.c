// Keeps a device buffer together with its contents, where each call allocates it, uploads the same data and
// frees it.
#include "advisor/prove/accesses.h"
#include "advisor/rewrites/kept_buffer.h"
#include "advisor/rewrites/repeated_copy.h"

static bool is_plain_upload(const struct node *call)
{
    return node_calls(call, CALL_COPY) && same_string(call->name, "cudaMemcpy") && copy_is_upload(call);
}

// Only a buffer of the last size is used again, and the pool would serve the others better.
static bool mostly_keeps_size(const struct analysis *analysis, const struct buffer_family *family)
{
    id_array events = allocations_made_by(analysis, &family->allocations);
    size_t changes = 0;
    uint64_t last_bytes = 0;
    array_each (event, &events) {
        uint64_t bytes =
            analysis->recording->allocations.items[analysis_event(analysis, *event)->object].bytes;
        changes += last_bytes != 0 && bytes != last_bytes;
        last_bytes = bytes;
    }
    bool is_steady = changes * 10 <= events.count;
    array_free(&events);
    return is_steady;
}

static const char *find_allocation(const struct rewrite_context *context, const id_set *destination,
                                   struct buffer_family *family)
{
    struct node *maker = destination->count > 0 ? allocation_of(context->flow, destination->items[0]) : NULL;
    array_each (cell, destination)
        maker = allocation_of(context->flow, *cell) == maker ? maker : NULL;
    if (!maker || maker->kind != NODE_CALL || !same_string(maker->name, "cudaMalloc"))
        return "the copy's destination is not from one call of cudaMalloc";
    array_push(&family->allocations, maker);
    return either(complete_kept_family(context, family), mostly_keeps_size(context->analysis, family)
                                                             ? NULL
                                                             : "the buffer's size changes from call to call");
}

// A buffer that is not the kept one is freed, and its address may come again: the helper forgets the copy
// then.
static void add_proposal(const struct rewrite_context *context, const struct finding *finding,
                         struct node *copy, const struct buffer_family *family, const char *doubt,
                         proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct proposal proposal = {
        .action =
            arena_format(arena, "keep `%s` between calls, and skip the upload if it repeats the last one",
                         name_stem(copy)),
        .doubt = doubt,
        .assumption = "the upload's source does not change between two uploads",
    };
    const char *variable = edit_kept_family(context, family, &proposal);
    edit_remembered_copy(context, copy, "copy_once", wait_like_copy(context, copy),
                         arena_format(arena, "&%s.contents", variable), &proposal);
    array_each (change, &finding->changes)
        array_push(&proposal.changes, (struct change){change->event, CHANGE_DROP | CHANGE_KEEP_WAIT});
    array_push(proposals, proposal);
}

static const char *propose_for_copy(const struct rewrite_context *context, const struct finding *finding,
                                    struct node *copy, proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct effects own = {0};
    struct buffer_family family = {0};
    effects_add_own(context->flow, copy, &own);
    const char *problem = either(check_can_rename(context, &(node_array){&copy, 1, 1}),
                                 find_allocation(context, &own.sets[DEVICE_WRITES], &family));
    if (!problem && (copy_has_other_writer(context, copy, &family.objects) || !wait_like_copy(context, copy)))
        problem = "the GPU may change the buffer after the upload";
    const char *doubt =
        problem ? NULL : check_unchanged_between(arena, context->flow, copy, &own.sets[DEVICE_READS]);
    doubt = either(doubt, find_captured_copy(context, &own.sets[DEVICE_READS]));
    problem = problem || !doubt ? problem : find_certain_change(arena, context->flow, statement_of(copy));
    if (!problem) {
        doubt = doubt ? doubt : check_copy_repeats(arena, context->flow, context->usage, statement_of(copy));
        add_proposal(context, finding, copy, &family, doubt, proposals);
    }
    buffer_family_free(&family);
    effects_free(&own);
    return problem;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    node_array copies = calls_of_path(context, finding->path, is_plain_upload);
    bool is_usable =
        copies.count == 1 && statement_of(copies.items[0]) && is_first_on_its_line(context, finding);
    const char *problem = is_usable ? propose_for_copy(context, finding, copies.items[0], proposals) : NULL;
    array_free(&copies);
    return problem;
}

const struct buffer_rewrite keep_upload = {"copy.reupload", propose, .turn = TURN_FIRST};
