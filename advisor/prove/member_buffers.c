#include "advisor/prove/member_buffers.h"

#include "advisor/prove/buffer_family.h"
#include "advisor/tree/skipped_code.h"

struct member_search {
    struct arena *arena;
    const struct flow *flow;
    const struct node *copy;
    struct member_buffers *buffers;
    id_set cells; // of both buffers, in all objects
};

bool member_is_own(const struct node *member)
{
    const struct node *object = node_without_conversions(member->first_child);
    return object->kind == NODE_NAME && object->symbol == member->function->this_pointer;
}

static bool is_buffer(const struct member_search *search, const struct node *node)
{
    return node->kind == NODE_MEMBER &&
           (node->symbol == search->buffers->fields[0] || node->symbol == search->buffers->fields[1]);
}

// For `buffer`, `buffer.data()` and `&buffer[0]`.
static const struct node *member_at_start(const struct node *pointer)
{
    const struct node *node = node_without_conversions(pointer);
    const struct node *item = node->kind == NODE_ADDRESS ? node_without_conversions(node->first_child) : NULL;
    if (item &&
        (item->kind == NODE_DEREFERENCE ||
         (node_calls(item, CALL_ACCESSOR) && same_string(item->name, "operator[]"))) &&
        node_is_null(item->first_child->next))
        node = node_without_conversions(item->first_child);
    else if (node_calls(node, CALL_ACCESSOR) && same_string(node->name, "data"))
        node = node_without_conversions(node->first_child);
    if (node->kind != NODE_MEMBER || !member_is_own(node) || node->symbol->is_reference ||
        node->symbol->is_overlaid)
        return NULL;
    return node->type->kind == TYPE_POINTER || starts_with(node->type->name, "std::vector<") ? node : NULL;
}

// The member that an address or a place is worked out from, or NULL.
static struct node *member_behind(const struct member_search *search, const struct node *expression)
{
    struct node *node = node_without_conversions(expression);
    if (is_buffer(search, node))
        return node;
    bool loads_pointer = node_is_place(node) && node->flags & NODE_IS_POINTER;
    bool passes_on = node->kind == NODE_ADDRESS || node->kind == NODE_DEREFERENCE ||
                     node->kind == NODE_MEMBER || node_calls(node, CALL_ACCESSOR) ||
                     (node->kind == NODE_BINARY && matches_any(node->sign, "[+-]"));
    return passes_on && !loads_pointer && node->first_child ? member_behind(search, node->first_child) : NULL;
}

static bool is_destructor_of_owner(const struct member_search *search, const struct node *member)
{
    return member->function->special == SPECIAL_DESTROY &&
           member->function->owner == search->buffers->fields[0]->record && member_is_own(member) &&
           !(effect_flags(search->flow, member->function->body) & EFFECT_COPY);
}

static void add_change(struct member_search *search, struct node *member)
{
    if (!node_array_has(&search->buffers->changes, member) && !is_destructor_of_owner(search, member))
        array_push(&search->buffers->changes, member);
}

static bool is_new_memory(const struct node *value)
{
    value = node_without_conversions(value);
    bool is_literal = !value || (!value->symbol && !value->first_child && value->kind != NODE_CALL);
    return is_literal || node_is_null(value) || (value->kind == NODE_NEW && !value->condition) ||
           (node_calls(value, CALL_HEAP_ALLOCATE) && matches_any(value->name, "malloc calloc"));
}

static const struct node *outermost_conversion(const struct node *node)
{
    while (node->parent->kind == NODE_CONVERT)
        node = node->parent;
    return node;
}

// In a function that this program never calls, the flow shows no writes.
static bool only_reads(const struct node *member)
{
    const struct node *use = outermost_conversion(member);
    if (use->flags & NODE_IS_CONST_ARGUMENT)
        return true;
    const struct node *item = use->parent;
    if (item->kind != NODE_DEREFERENCE && !node_calls(item, CALL_ACCESSOR))
        return false;
    const struct node *value = outermost_conversion(item);
    bool is_assigned = value->parent->kind == NODE_ASSIGN && value->parent->first_child == value;
    return item->type->kind <= TYPE_WIDE_NUMBER && !is_assigned && value->parent->kind != NODE_ADDRESS &&
           !(value->flags & NODE_BINDS_REFERENCE);
}

// No two objects may come to have one buffer.
static bool keeps_ownership(struct member_search *search, struct node *member)
{
    const struct node *use = outermost_conversion(member);
    const struct node *user = use->parent;
    bool is_first = user->first_child == use;
    if (user->kind == NODE_CALL && user->flags & NODE_IS_METHOD_CALL && is_first && user->library) {
        if (!node_calls(user, CALL_ACCESSOR) && !(use->flags & NODE_IS_CONST_ARGUMENT))
            add_change(search, member);
        return true;
    }
    if ((user->kind == NODE_ASSIGN && is_first) || user->kind == NODE_ADDRESS) {
        add_change(search, member);
        return user->kind == NODE_ADDRESS ? node_calls(outermost_conversion(user)->parent, CALL_ALLOCATE)
                                          : node_has_sign(user, "=") && is_new_memory(use->next);
    }
    bool binds = use->flags & NODE_BINDS_REFERENCE ||
                 (user->kind == NODE_DECLARE && user->symbol->is_reference) ||
                 (user->kind == NODE_RETURN && user->function->result &&
                  user->function->result->kind == TYPE_REFERENCE) ||
                 user->kind == NODE_CHOICE || user->kind == NODE_LIST || user->kind == NODE_INITIALIZE ||
                 user->kind == NODE_OPAQUE;
    return !binds || use->flags & NODE_IS_CONST_ARGUMENT;
}

static bool initializes_buffer(const struct member_search *search, const struct node *node)
{
    return node->kind == NODE_INITIALIZE &&
           (node->symbol == search->buffers->fields[0] || node->symbol == search->buffers->fields[1]);
}

static bool has_shared_default(const struct symbol *field)
{
    each_node (node,
               field->initializer && field->type->kind == TYPE_POINTER ? field->initializer->body : NULL) {
        if ((node->kind == NODE_NAME && node->symbol != node->function->this_pointer) || node->callee)
            return true;
    }
    return false;
}

static const char *check_ownership(struct member_search *search)
{
    const struct flow *flow = search->flow;
    const struct type *owner = search->buffers->fields[0]->record;
    bool may_be_shared = type_is_trivial(owner, SPECIAL_COPY) || type_is_trivial(owner, SPECIAL_ASSIGN) ||
                         !owner->has_constructor || has_shared_default(search->buffers->fields[0]) ||
                         has_shared_default(search->buffers->fields[1]);
    array_each (instance, &flow->instances) {
        const struct function *function = (*instance)->graph->function;
        may_be_shared = may_be_shared ||
                        (function->owner == owner && (function->is_defaulted || function->stands_for_kind) &&
                         (function->special == SPECIAL_COPY || function->special == SPECIAL_ASSIGN));
    }
    if (!may_be_shared && !owner->is_no_aggregate)
        return arena_format(search->arena, "a list may set the members of a `%s`, by their places",
                            owner->name);
    if (may_be_shared)
        return arena_format(search->arena, "a copy of a `%s` would have the same buffer", owner->name);
    array_each (entry, &flow->program->nodes) {
        struct node *node = *entry;
        bool is_lent = initializes_buffer(search, node) && node->symbol->type->kind == TYPE_POINTER &&
                       !is_new_memory(node->first_child);
        bool is_named_by_pointer = node->kind == NODE_NAME && (node->symbol == search->buffers->fields[0] ||
                                                               node->symbol == search->buffers->fields[1]);
        if (is_lent || is_named_by_pointer || (is_buffer(search, node) && !keeps_ownership(search, node)))
            return arena_format(search->arena, "`%s` may get another's buffer at %s", node->symbol->name,
                                node_place(search->arena, node));
        if (is_buffer(search, node) && !node->function->is_live && !only_reads(node))
            add_change(search, node);
    }
    return NULL;
}

static bool argument_leads_to(const struct flow *flow, const struct node *argument, const id_set *written,
                              bool only_through_pointers)
{
    id_set given = {0};
    id_set reached = {0};
    const char *name;
    flow_argument_memory(flow, argument, &given);
    array_each (cell, &given)
        points_to_memory(&flow->points_to, cell_root(flow->cells, *cell)->visible, &reached);
    points_to_close(&flow->points_to, &reached);
    bool leads = cells_overlap(flow->cells, only_through_pointers ? &reached : &given, written, &name);
    array_free(&given);
    array_free(&reached);
    return leads;
}

// What a closure leads to is not in its cell.
static bool may_hold_closure(const struct type *type, int depth)
{
    const int deepest = 4;
    if (!type || depth > deepest)
        return false;
    bool holds_one = type->is_closure || may_hold_closure(type->item, depth + 1);
    array_each (field, &type->fields)
        holds_one = holds_one || may_hold_closure((*field)->type, depth + 1);
    array_each (argument, &type->arguments)
        holds_one = holds_one || may_hold_closure(*argument, depth + 1);
    return holds_one;
}

static bool name_changed_arguments(struct member_search *search, const struct node *call,
                                   const id_set *written)
{
    bool has_one = false;
    each_child (argument, call) {
        if (call->flags & (NODE_IS_LAUNCH | NODE_IS_THRUST) && may_hold_closure(argument->type, 0))
            return false;
        struct node *member = member_behind(search, argument);
        bool is_only_read = call->library &&
                            (argument->flags & NODE_IS_CONST_ARGUMENT ||
                             (node_calls(call, CALL_COPY) && argument != call->first_child)) &&
                            argument->flags & NODE_IS_POINTER && argument->type->item &&
                            argument->type->item->kind != TYPE_POINTER && !call->library->is_described;
        bool is_given = argument_leads_to(search->flow, argument, written, false);
        bool leads_on = argument_leads_to(search->flow, argument, written, true);
        if (is_only_read || (!is_given && !leads_on))
            continue;
        if (!member || (leads_on && member != node_without_conversions(argument)))
            return false;
        add_change(search, member);
        has_one = true;
    }
    return has_one;
}

static bool is_part_of_making(const struct member_search *search, const struct node *node)
{
    while (node && !initializes_buffer(search, node))
        node = node->parent;
    return node != NULL;
}

static bool name_change(struct member_search *search, struct step step, const id_set *written)
{
    const struct node *node = instruction_at(step)->node;
    if (!node)
        return step.instance->graph->function->special == SPECIAL_DESTROY &&
               instruction_at(step)->kind == DO_FREE;
    if (is_part_of_making(search, node) || (node->kind == NODE_NEW && is_new_memory(node)))
        return true;
    if (node->kind == NODE_CALL)
        return name_changed_arguments(search, node, written);
    struct node *member = node->kind == NODE_ASSIGN ? member_behind(search, node->first_child) : NULL;
    if (member)
        add_change(search, member);
    return member != NULL;
}

static const char *check_step(struct member_search *search, struct step step)
{
    const struct flow *flow = search->flow;
    struct effects own = {0};
    id_set written = {0};
    const char *name;
    if (instruction_at(step)->kind != DO_CALL && instruction_at(step)->node != search->copy)
        effects_add_all_of_step(flow, step, &own);
    array_each (cell, &search->cells) {
        if (effects_change(flow, &own, &(id_set){cell, 1, 1}, &name))
            array_push(&written, *cell);
    }
    bool is_named = written.count == 0 || name_change(search, step, &written);
    array_free(&written);
    effects_free(&own);
    return is_named
               ? NULL
               : arena_format(search->arena, "the code at %s may change the buffer without naming its object",
                              step_place(search->arena, step));
}

// A kernel or a library could then write it through that address.
static bool address_is_kept_for_gpu(const struct member_search *search)
{
    const struct flow *flow = search->flow;
    id_set held = {0};
    const char *name;
    for (uint32_t cell = CELL_NOTHING + 1; cell < flow->cells->count; cell++) {
        const struct cell *own = &flow->cells->items[cell];
        if (own->root == cell && (cell == CELL_HANDLE_MEMORY || (own->symbol && own->symbol->is_on_device)))
            points_to_memory(&flow->points_to, own->visible, &held);
    }
    points_to_close(&flow->points_to, &held);
    bool is_kept = cells_overlap(flow->cells, &held, &search->cells, &name);
    array_free(&held);
    return is_kept;
}

static const char *find_doubt(const struct member_search *search)
{
    const struct flow *flow = search->flow;
    const char *doubt = explain_escape(search->arena, flow, &search->cells);
    if (!doubt && flow->all.flags & EFFECT_HIDDEN)
        doubt = "a part of the program may have been built from other code than was parsed";
    doubt = doubt ? doubt : find_concurrent_use(search->arena, flow, search->copy, &search->cells, false);
    for (size_t i = 0; !doubt && i < COUNT_OF(search->buffers->fields); i++)
        doubt = find_skipped_use(search->arena, flow->program, search->buffers->fields[i]->name, "*");
    return doubt;
}

bool copy_is_between_members(const struct node *copy)
{
    const struct node *destination = member_at_start(copy->first_child);
    const struct node *source = member_at_start(copy->first_child->next);
    return destination && source && destination->symbol->record == source->symbol->record &&
           destination->symbol != source->symbol;
}

const char *member_buffers_find(struct arena *arena, const struct flow *flow, const struct node *copy,
                                struct member_buffers *buffers)
{
    *buffers = (struct member_buffers){
        {member_at_start(copy->first_child)->symbol, member_at_start(copy->first_child->next)->symbol}};
    struct member_search search = {arena, flow, copy, buffers};
    flow_argument_memory(flow, copy->first_child, &search.cells);
    flow_argument_memory(flow, copy->first_child->next, &search.cells);
    array_each (cell, flow->cells) {
        if (cell->symbol == buffers->fields[0] || cell->symbol == buffers->fields[1])
            points_to_memory(&flow->points_to, cell->visible, &search.cells);
    }
    const char *problem = check_ownership(&search);
    array_each (instance, &flow->instances) {
        for (uint32_t i = 0;
             !problem && !(*instance)->is_on_device && i < (*instance)->graph->instructions.count; i++)
            problem = check_step(&search, (struct step){*instance, i});
    }
    if (!problem && address_is_kept_for_gpu(&search))
        problem = "the buffer's address is kept where any kernel may find it";
    buffers->doubt = problem ? NULL : find_doubt(&search);
    array_free(&search.cells);
    return problem;
}
