// Allocates a host buffer pinned, in place of malloc, calloc or new[], and changes all its frees to match.
// One that is allocated again and again comes from the kept pinned buffers.
#include <string.h>

#include "advisor/rewrites/pinned_copies.h"
#include "analyzer/model/places.h"

#define SPACES " \t"

static bool is_heap_allocation(const struct node *node)
{
    return node->kind == NODE_NEW ||
           (node_calls(node, CALL_HEAP_ALLOCATE) && matches_any(node->name, "malloc calloc"));
}

static const char *expression_text(struct arena *arena, const struct node *node)
{
    return source_slice(arena, node->function->source, expression_start(node), expression_end(node));
}

// Of `new TYPE[COUNT]`, with nothing after it, for items that need no constructor.
static bool edit_new(const struct rewrite_context *context, struct node *node, const char *helper,
                     struct helper_options options, struct proposal *proposal)
{
    const char *text = expression_text(context->arena, node);
    const int64_t beyond_mallocs_alignment = 32;
    if (!(node->flags & NODE_HAS_PLAIN_ITEMS) || node->item_bytes % beyond_mallocs_alignment == 0 ||
        node->flags & NODE_IN_MACRO || !matches_any(text, "new[!(]*[[]*]") ||
        strchr(text, '[') != strrchr(text, '[') || strchr(text, '\n'))
        return false;
    const char *type = text + strlen("new") + strspn(text + strlen("new"), SPACES);
    const char *bracket = strchr(text, '[');
    int length = (int)(bracket - type);
    while (length > 0 && strchr(SPACES, type[length - 1]))
        length--;
    if (memchr(type, '(', (size_t)length))
        return false;
    const char *count = arena_substring(context->arena, bracket + 1, strlen(bracket + 1) - 1);
    const char *name = helper_add(context->arena, &proposal->helpers, node, helper, options);
    edit_bytes(&proposal->edits, node, expression_start(node), expression_end(node),
               arena_format(context->arena, "%s<%.*s>(%s)", name, length, type, count));
    return true;
}

static bool edit_delete(const struct rewrite_context *context, struct node *node, const char *helper,
                        struct helper_options options, struct proposal *proposal)
{
    const char *text = expression_text(context->arena, node);
    if (node->flags & NODE_IN_MACRO || !starts_with(text, "delete"))
        return false;
    const char *pointer = text + strlen("delete") + strspn(text + strlen("delete"), SPACES "[]");
    const char *name = helper_add(context->arena, &proposal->helpers, node, helper, options);
    edit_bytes(&proposal->edits, node, expression_start(node), expression_end(node),
               arena_format(context->arena, "%s(%s)", name, pointer));
    return true;
}

static const char *edit_call(const struct rewrite_context *context, struct node *node, bool is_kept,
                             struct helper_options options, struct proposal *proposal)
{
    bool is_delete = node->kind == NODE_CALL && same_string(node->name, "delete");
    const char *action = node->kind == NODE_NEW ? "new" : is_delete ? "free" : node->name;
    const char *helper = arena_format(context->arena, "%s_%s", action, is_kept ? "kept" : "pinned");
    if (node->kind != NODE_NEW && !is_delete) {
        rename_to_helper(context, node, helper, options, proposal);
        return NULL;
    }
    array_push(&proposal->replaced, node);
    bool can_edit = function_is_readable(node->function);
    if (can_edit && (is_delete ? edit_delete : edit_new)(context, node, helper, options, proposal))
        return NULL;
    return arena_format(context->arena, "the code at %s does more than allocate or free plain items",
                        node_place(context->arena, node));
}

static bool is_on_stack(const struct analysis *analysis, const struct call_path *path,
                        const struct node *allocation)
{
    return event_may_be_within(analysis, path->events[0], allocation->function->body);
}

// A call that allocates for all and sundry would pin far more than this buffer.
static const char *count_runs(const struct rewrite_context *context, const struct call_path *path,
                              const struct buffer_family *family, unsigned *runs)
{
    array_each (entry, &family->allocations) {
        const struct node *allocation = *entry;
        unsigned own_runs = node_most_runs(allocation);
        *runs = GREATER(*runs, own_runs);
        if (own_runs >= MANY_RUNS &&
            (family->frees.count == 0 || !is_on_stack(context->analysis, path, allocation)))
            return arena_format(context->arena,
                                "the call at %s may allocate many buffers, and pinning each is slow",
                                node_place(context->arena, allocation));
    }
    return *runs >= MANY_RUNS ? check_can_keep(context, family) : NULL;
}

static const char *check_family(const struct rewrite_context *context, struct buffer_family *family)
{
    const struct family_rules rules = {CALL_HEAP_FREE, is_heap_allocation, .takes_in_others = true};
    const char *problem = buffer_family_complete(context->arena, context->flow, &rules, family);
    problem =
        either(problem, family->frees_unknown ? "a free of the buffer may also be given other memory" : NULL);
    problem = problem ? problem : check_can_rename_without_cuda(context, &family->allocations);
    problem = problem ? problem : check_can_rename_without_cuda(context, &family->frees);
    return either(problem, family->doubt); // no tier risks a plain free() of pinned memory
}

// Returns NULL, or why not.
static const char *check_all_see_cuda(const struct rewrite_context *context, const node_array *calls)
{
    const char *problem = NULL;
    array_each (call, calls)
        problem = either(problem, check_helper_room(context->arena, context->flow->program, *call));
    return problem;
}

// A weak reference may be null in one module and not in another, so one file has to make all the calls.
static bool is_in_one_file(const struct buffer_family *family)
{
    const struct source *source = family->allocations.items[0]->function->source;
    bool is_in_one = true;
    array_each (call, &family->allocations)
        is_in_one = is_in_one && (*call)->function->source == source;
    array_each (call, &family->frees)
        is_in_one = is_in_one && (*call)->function->source == source;
    return is_in_one;
}

static const char *propose_for_family(const struct rewrite_context *context, const struct finding *finding,
                                      struct buffer_family *family, proposal_list *proposals)
{
    unsigned runs = 1;
    const char *problem = check_family(context, family);
    problem = problem ? problem : count_runs(context, finding->path, family, &runs);
    if (problem)
        return problem;
    bool is_kept = runs >= MANY_RUNS;
    const char *without_cuda = either(check_all_see_cuda(context, &family->allocations),
                                      check_all_see_cuda(context, &family->frees));
    if (without_cuda && (is_kept || !is_in_one_file(family)))
        return without_cuda;
    struct helper_options options = {without_cuda ? WITHOUT_CUDA_HEADERS : NULL};
    struct proposal proposal = {arena_format(context->arena,
                                             "pin the host's buffer where it is allocated, at %s",
                                             node_place(context->arena, family->allocations.items[0]))};
    array_each (call, &family->allocations)
        problem = either(problem, edit_call(context, *call, is_kept, options, &proposal));
    array_each (call, &family->frees)
        problem = either(problem, edit_call(context, *call, is_kept, options, &proposal));
    if (!problem)
        return propose_pinning(context,
                               &(struct pinning){&family->objects, &family->allocations, is_kept ? 1 : runs},
                               &proposal, proposals);
    proposal_free(&proposal);
    return problem;
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    id_set objects = host_objects_of_path(context, finding->path);
    struct buffer_family family = {0};
    array_each (object, &objects) {
        struct node *maker = allocation_of(context->flow, *object);
        if (maker && is_heap_allocation(maker) && !node_array_has(&family.allocations, maker))
            array_push(&family.allocations, maker);
    }
    const char *problem =
        family.allocations.count > 0 ? propose_for_family(context, finding, &family, proposals) : NULL;
    array_free(&objects);
    buffer_family_free(&family);
    return problem;
}

const struct buffer_rewrite pin_allocation = {PINNABLE_KINDS, propose};
