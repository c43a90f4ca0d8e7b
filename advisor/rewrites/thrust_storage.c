#include "advisor/rewrites/thrust_storage.h"

#include <string.h>

#include "advisor/prove/buffer_family.h"
#include "advisor/tree/skipped_code.h"
#include "analyzer/model/places.h"

// Those that take temporary storage, and whose iterators all have to be the device's.
static const char algorithms[] = "sort* stable_sort* reduce* transform_reduce *clusive_scan* unique* count "
                                 "count_if m??_element minmax_element copy_if remove* "
                                 "partition* stable_partition* inner_product merge* set_* find* equal "
                                 "mismatch all_of any_of none_of is_sorted* adjacent_difference";

static const char vector_methods[] = "begin end cbegin cend data size empty resize front back operator[[]]";

static bool only_calls_methods(const struct node *variable)
{
    each_node (node, variable->function->body) {
        if (node->kind != NODE_NAME || node->symbol != variable->symbol)
            continue;
        const struct node *use = node;
        while (use->parent->kind == NODE_CONVERT)
            use = use->parent;
        const struct node *call = use->parent;
        bool is_object = call->flags & NODE_IS_METHOD_CALL && call->first_child == use;
        if (!(call->flags & NODE_IS_THRUST) ||
            !matches_any(call->name, is_object ? vector_methods : "host_vector operator="))
            return false;
    }
    return variable->symbol->owner && !variable->symbol->is_captured;
}

static bool is_named_unseen(const struct rewrite_context *context, const struct node *variable)
{
    const char *as_type = arena_format(context->arena, "decltype(%s)", variable->symbol->name);
    return strstr(node_text(context->arena, variable->function->body), as_type) ||
           find_skipped_use(context->arena, context->flow->program, variable->symbol->name, "*");
}

// The length of the item's type in `device_vector<ITEM>`, or 0 if an allocator is named too.
static size_t item_type_length(const char *text)
{
    int depth = 0;
    for (size_t length = 0; text[length] && (depth > 0 || text[length] != ','); length++) {
        if (depth == 0 && text[length] == '>')
            return length;
        depth += (text[length] == '<') - (text[length] == '>');
    }
    return 0;
}

// With another allocator it is another type, so the vector must not be handed to anything.
static bool edit_vector(const struct rewrite_context *context, struct node *statement,
                        struct helper_options options, struct proposal *proposal)
{
    const char *text = node_text(context->arena, statement);
    if (statement->kind != NODE_DECLARATIONS || statement->flags & NODE_IN_MACRO || strchr(text, '=') ||
        strstr(text, "decltype") || !matches_any(text, "thrust::device_vector<* device_vector<*"))
        return false;
    const char *item = strchr(text, '<') + 1;
    size_t length = item_type_length(item);
    each_child (variable, statement)
        length = only_calls_methods(variable) && !is_named_unseen(context, variable) ? length : 0;
    if (length == 0)
        return false;
    const char *allocator =
        helper_add(context->arena, &proposal->helpers, statement, "pool_allocator", options);
    uint32_t end = statement->start + (uint32_t)(item + length - text);
    edit_bytes(&proposal->edits, statement, end, end,
               arena_format(context->arena, ", %s<%.*s>", allocator, (int)length, item));
    return true;
}

static bool edit_algorithm(const struct rewrite_context *context, struct node *call,
                           struct helper_options options, struct proposal *proposal)
{
    const char *first = argument_text(context->arena, call, 0);
    const char *type = first ? call->first_child->type->name : NULL;
    if (!type)
        return false;
    bool is_policy = matches_any(first, "thrust::device thrust::cuda::par thrust::cuda::par.on(*");
    if (!is_policy && !strstr(type, "device_ptr<"))
        return false;
    const char *allocator = helper_add(context->arena, &proposal->helpers, call, "pool_allocator", options);
    uint32_t start = first_argument_start(call);
    edit_bytes(
        &proposal->edits, call, start, start + (is_policy ? (uint32_t)strcspn(first, ".") : 0),
        arena_format(context->arena, "thrust::cuda::par(%s<char>())%s", allocator, is_policy ? "" : ", "));
    return true;
}

static bool edit_call(const struct rewrite_context *context, struct node *call, struct helper_options options,
                      struct proposal *proposal)
{
    if (!(call->flags & NODE_IS_THRUST) || call->flags & (NODE_IS_METHOD_CALL | NODE_IS_REPLACED) ||
        !function_is_readable(call->function) || !statement_of(call) ||
        check_helper_room(context->arena, context->flow->program, call))
        return false;
    if (same_string(call->name, "device_vector"))
        return edit_vector(context, statement_of(call), options, proposal);
    return matches_any(call->name, algorithms) && edit_algorithm(context, call, options, proposal);
}

// A template may have instances whose iterators are the host's, and one text serves them all.
static bool has_twin_on_host(const node_array *calls, const struct node *call)
{
    const char *type = call->first_child ? call->first_child->type->name : NULL;
    array_each (other, calls) {
        const char *other_type =
            node_is_twin(*other, call) && (*other)->first_child ? (*other)->first_child->type->name : NULL;
        if (type && other_type && !strstr(type, "device_ptr<") != !strstr(other_type, "device_ptr<"))
            return true;
    }
    return false;
}

// Memory from a pool cannot be shared with another process.
static const char *doubt_about_vector(const struct rewrite_context *context, const struct node *call)
{
    id_set storage = {0};
    for (const struct node *variable = statement_of(call)->first_child; variable; variable = variable->next) {
        if (variable->kind == NODE_DECLARE && call->flags & NODE_IS_CONSTRUCTION)
            flow_variable_memory(context->flow, variable->symbol, &storage);
    }
    points_to_close(&context->flow->points_to, &storage);
    const char *doubt = explain_escape(context->arena, context->flow, &storage);
    array_free(&storage);
    return doubt;
}

const char *edit_thrust_storage(const struct rewrite_context *context, const struct call_path *path,
                                struct helper_options options, struct proposal *proposal)
{
    const struct recording *recording = context->analysis->recording;
    const struct frame *frame = stack_site(recording, path->stack);
    const struct source *source = context->flow->program->sources->by_recorded_file[frame->file];
    if (!source || source->problem)
        return explain_missing_call(context->arena, context->flow->program, recording, frame);
    node_array calls = calls_at_frame(context->flow->program, frame);
    bool is_edited = false;
    array_each (call, &calls) {
        if (has_twin_on_host(&calls, *call) || !edit_call(context, *call, options, proposal))
            continue;
        array_push(&proposal->replaced, *call);
        proposal->doubt = either(proposal->doubt, doubt_about_vector(context, *call));
        is_edited = true;
    }
    array_free(&calls);
    return is_edited ? NULL
                     : "Thrust's storage is changed only for an algorithm, or for a local vector that is not "
                       "passed on";
}
