// Gives a Thrust algorithm the policy par_nosync, so that it returns without waiting for its kernel.
#include <string.h>

#include "advisor/prove/pending.h"
#include "advisor/rewrites/rewrites.h"
#include "analyzer/model/places.h"

// Their result does not come from the device, and they take no temporary storage.
static const char algorithms[] =
    "transform transform_if fill fill_n for_each for_each_n generate generate_n sequence "
    "tabulate gather gather_if scatter scatter_if replace replace_if reverse copy copy_n";

bool thrust_can_skip_wait(const char *name)
{
    return matches_any(name, algorithms);
}

static bool is_algorithm(const struct node *call)
{
    return call->flags & NODE_IS_THRUST && !(call->flags & NODE_IS_METHOD_CALL) &&
           thrust_can_skip_wait(call->name);
}

// With a policy, Thrust takes every iterator for the device's.
static bool has_only_device_iterators(const struct node *call)
{
    bool has_one = false;
    each_child (argument, call) {
        const char *type = argument->type->name;
        bool is_devices = strstr(type, "device_ptr<") != NULL;
        bool is_computed = matches_any(type, "*thrust::*counting_iterator<* *thrust::*constant_iterator<*");
        if (!is_devices && !is_computed &&
            (strstr(type, "iterator") || argument->flags & (NODE_IS_POINTER | NODE_IS_ARRAY)))
            return false;
        has_one = has_one || is_devices;
    }
    return has_one;
}

static bool edit_policy(struct arena *arena, const struct node *call, text_edit_list *edits)
{
    const char *first = argument_text(arena, call, 0);
    bool is_policy = first && matches_any(first, "thrust::device thrust::cuda::par thrust::cuda::par.on(*");
    if (!first || !(is_policy || has_only_device_iterators(call)))
        return false;
    uint32_t start = first_argument_start(call);
    edit_bytes(edits, call, start, start + (is_policy ? (uint32_t)strcspn(first, ".") : 0),
               is_policy ? "thrust::cuda::par_nosync" : "thrust::cuda::par_nosync, ");
    return true;
}

static bool predict(const struct analysis *analysis, const struct node *call, change_list *changes)
{
    id_array waits = events_of_call(analysis, call, OP_STREAM_WAIT);
    bool is_needless = true;
    array_each (wait, &waits) {
        is_needless = is_needless && analysis_wait(analysis, *wait)->state <= VERDICT_NEEDLESS;
        array_push(changes, (struct change){*wait, CHANGE_DROP});
    }
    array_free(&waits);
    return is_needless;
}

static bool is_changed(const change_list *changes, uint32_t event)
{
    array_each (change, changes) {
        if (change->event == event)
            return true;
    }
    return false;
}

// Any wait of Thrust's throws after a kernel's failure.
static bool thrust_waited_later(const struct rewrite_context *context, uint32_t event)
{
    array_each (path, &context->analysis->paths.list) {
        uint32_t last = path->count > 0 ? path->events[path->count - 1] : 0;
        if (path->operation != OP_STREAM_WAIT || last <= event ||
            is_changed(&context->accepted->changes, last))
            continue;
        const char *library = stack_library_call(context->arena, context->analysis->recording, path->stack);
        if (library && starts_with(library, "thrust::"))
            return true;
    }
    return false;
}

static const char *edit_calls(const struct rewrite_context *context, const node_array *calls,
                              struct proposal *proposal)
{
    if (!predict(context->analysis, calls->items[0], &proposal->changes) || proposal->changes.count == 0)
        return "some of the algorithm's waits are needed";
    bool is_reported = thrust_waited_later(context, array_last(&proposal->changes)->event);
    array_each (entry, calls) {
        struct node *call = *entry;
        if (!function_is_readable(call->function) || node_is_removed(call) ||
            call->flags & NODE_IS_REPLACED || !edit_policy(context->arena, call, &proposal->edits))
            return "the algorithm's iterators are not certain to be the device's";
        const char *doubt = check_wait(context->arena, context->flow, context->usage,
                                       &(struct wait_question){call, .keeps_its_work = true});
        if (objection_is_final(doubt) && (strstr(doubt, UNSEEN_CLOCK) || !is_reported))
            return doubt;
        array_push(&proposal->replaced, call);
    }
    return NULL;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    node_array calls = calls_of_path(context, finding->path, is_algorithm);
    struct proposal proposal = {
        "let the algorithm return without waiting, through par_nosync",
        "the source does not show what relies on a wait inside Thrust",
        .assumption = "no kernel fails, and nothing needs the algorithm's results before the next wait"};
    bool is_found = calls.count > 0 && is_first_on_its_line(context, finding);
    const char *problem = is_found ? edit_calls(context, &calls, &proposal) : NULL;
    if (is_found && !problem)
        array_push(proposals, proposal);
    else
        proposal_free(&proposal);
    array_free(&calls);
    return problem;
}

const struct buffer_rewrite skip_thrust_wait = {"sync.unnecessary", propose};
