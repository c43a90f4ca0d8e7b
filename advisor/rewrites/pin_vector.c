// Replaces a std::vector that is made again in every call with an array from the kept pinned buffers.
#include <string.h>

#include "advisor/rewrites/iterator_uses.h"
#include "advisor/rewrites/pinned_copies.h"
#include "advisor/tree/skipped_code.h"
#include "analyzer/findings/copy_costs.h"

#define SPACES " \t\r\n"

static bool is_plain_local_vector(const struct symbol *variable)
{
    const int64_t beyond_mallocs_alignment = 32;
    if (!variable->owner || !variable->declaration || variable->is_reference || variable->is_captured ||
        variable->is_registered || variable->is_constant ||
        !starts_with(variable->type->name, "std::vector<") ||
        starts_with(variable->type->name, "std::vector<bool") || !variable->type->item)
        return false;
    const struct type *item = variable->type->item;
    for (int special = SPECIAL_INITIALIZE; special < SPECIAL_COUNT; special++) {
        if (!type_is_trivial(item, special))
            return false;
    }
    return item->kind != TYPE_MEMBER_POINTER && item->bytes % beyond_mallocs_alignment != 0 &&
           (item->kind != TYPE_RECORD || (item->model == CLASS_PLAIN && !item->has_constructor));
}

static bool names(const struct node *node, const struct symbol *variable)
{
    return node->kind == NODE_NAME && node->symbol == variable;
}

// The new type has no other methods, and nothing else takes it.
static const char *check_uses(const struct rewrite_context *context, const struct symbol *variable)
{
    struct arena *arena = context->arena;
    each_node (node, variable->owner->body) {
        if (!names(node, variable) || is_range_of_loop(node))
            continue;
        const struct node *call = user_of(node);
        if (call->kind != NODE_CALL || !(call->flags & NODE_IS_METHOD_CALL) ||
            node_without_conversions(call->first_child) != node ||
            !(matches_any(call->name, "data size empty operator[[]]") ||
              (matches_any(call->name, "begin end") &&
               iterator_stays_in_library(context->flow->program, call))))
            return arena_format(arena, "`%s` is used as a whole at %s", variable->name,
                                node_place(arena, node));
    }
    if (strstr(node_text(arena, variable->owner->body), "decltype"))
        return "the function may name the vector's type";
    return find_skipped_use(arena, context->flow->program, variable->name, "*");
}

static bool is_start_of(const struct node *pointer, const struct symbol *variable)
{
    const struct node *call = node_without_conversions(pointer);
    bool is_first_item = call->kind == NODE_ADDRESS;
    call = is_first_item ? node_without_conversions(call->first_child) : call;
    return node_calls(call, CALL_ACCESSOR) && names(node_without_conversions(call->first_child), variable) &&
           (is_first_item ? same_string(call->name, "operator[]") && node_is_null(call->first_child->next)
                          : same_string(call->name, "data"));
}

// The copy that comes before any other use of the items, or NULL.
static struct node *find_filling_copy(const struct rewrite_context *context, const struct symbol *variable)
{
    const struct node *declarations = variable->declaration->parent;
    struct node *copy = NULL;
    for (const struct node *statement = declarations->next; statement; statement = statement->next) {
        each_node (node, statement) {
            if ((node->kind == NODE_LABEL && (node->name || node == statement)) ||
                node->kind == NODE_DIRECTIVE)
                return NULL;
        }
        struct node *first = copy ? NULL : statement_call(statement, CALL_COPY);
        bool fills = first && same_string(first->name, "cudaMemcpy") &&
                     is_start_of(first->first_child, variable) && runs_whenever(first, statement) &&
                     argument_text(context->arena, first, 0);
        each_node (node, copy ? NULL : statement) {
            bool is_harmless = !names(node, variable) || (fills && node_contains(first->first_child, node)) ||
                               (user_of(node)->kind == NODE_CALL && same_string(user_of(node)->name, "size"));
            if (!is_harmless)
                return NULL;
        }
        copy = fills ? first : copy;
    }
    return copy && !check_can_rename(context, &(node_array){&copy, 1, 1}) ? copy : NULL;
}

static void edit_filling_copy(struct arena *arena, struct node *copy, const struct symbol *variable,
                              struct proposal *proposal)
{
    const char *text = copy->function->source->contents.items;
    uint32_t end = first_argument_start(copy) + (uint32_t)strlen(argument_text(arena, copy, 0));
    end += (uint32_t)strspn(text + end, SPACES ",");
    edit_bytes(&proposal->edits, copy, expression_start(copy), end,
               arena_format(arena, "%s.fill_from(", variable->name));
    array_push(&proposal->replaced, copy);
}

static void predict_no_clearing(const struct analysis *analysis, const struct node *copy,
                                change_list *changes)
{
    id_array downloads = events_of_call(analysis, copy, OP_COPY);
    array_each (download, &downloads)
        array_push(changes, uncleared_destination(analysis, *download));
    array_free(&downloads);
}

// Of `std::vector<ITEM> name(COUNT)`, perhaps with a value as well.
static bool edit_declaration(const struct rewrite_context *context, const struct symbol *variable,
                             struct proposal *proposal)
{
    struct arena *arena = context->arena;
    struct node *statement = variable->declaration->parent;
    const struct node *made = node_without_conversions(variable->declaration->first_child);
    const char *text = node_text(arena, statement);
    const char *close = strrchr(text, ')');
    const char *name = find_word(text, variable->name);
    if (statement->kind != NODE_DECLARATIONS || statement->first_child->next ||
        statement->parent->kind != NODE_BLOCK || statement->flags & (NODE_IN_MACRO | NODE_IS_MACRO) ||
        !matches_any(text, "std::vector<* vector<*") || !close || !name ||
        name[strlen(variable->name) + strspn(name + strlen(variable->name), SPACES)] != '(' ||
        memchr(text, ',', (size_t)(name - text)) || !made || !(made->flags & NODE_IS_CONSTRUCTION) ||
        !made->first_child || made->first_child->type->kind > TYPE_WIDE_NUMBER)
        return false;
    const char *type =
        helper_add(arena, &proposal->helpers, statement, "pinned_array", (struct helper_options){0});
    edit_bytes(&proposal->edits, statement, statement->start, statement->start + (uint32_t)strcspn(text, "<"),
               type);
    bool has_value = made->first_child->next && made->first_child->next->end != 0;
    struct node *copy = has_value ? NULL : find_filling_copy(context, variable);
    if (copy) {
        uint32_t end = statement->start + (uint32_t)(close - text);
        edit_bytes(&proposal->edits, statement, end, end, arena_format(arena, ", %s_unfilled()", type));
        edit_filling_copy(arena, copy, variable, proposal);
        predict_no_clearing(context->analysis, copy, &proposal->changes);
    }
    array_push(&proposal->replaced, statement);
    return true;
}

static const char *propose_for_vector(const struct rewrite_context *context, const id_set *objects,
                                      struct symbol *variable, proposal_list *proposals)
{
    struct arena *arena = context->arena;
    struct node *statement = variable->declaration->parent;
    struct buffer_family family = {{&statement, 1, 1}};
    const char *problem =
        either(check_helper_room(arena, context->flow->program, statement), check_uses(context, variable));
    problem = problem ? problem : check_can_keep(context, &family);
    if (problem || !function_is_readable(statement->function) || node_is_removed(statement))
        return problem;
    struct proposal proposal = {
        arena_format(arena, "take `%s` from pinned buffers that are kept", variable->name),
        .registered = variable};
    if (edit_declaration(context, variable, &proposal))
        return propose_pinning(context, &(struct pinning){objects, &family.allocations, 1}, &proposal,
                               proposals);
    proposal_free(&proposal);
    return arena_format(arena, "`%s` is not declared with just its size", variable->name);
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    const struct flow *flow = context->flow;
    id_set objects = host_objects_of_path(context, finding->path);
    const struct symbol *variable = objects.count > 0 ? cell_variable(flow->cells, objects.items[0]) : NULL;
    array_each (object, &objects)
        variable = cell_variable(flow->cells, *object) == variable ? variable : NULL;
    const char *problem = NULL;
    if (variable && is_plain_local_vector(variable) && node_most_runs(variable->declaration) >= MANY_RUNS &&
        !node_has_twin(flow->program, variable->declaration)) {
        add_items_of_variable(flow, variable, &objects);
        problem = propose_for_vector(context, &objects, (struct symbol *)variable, proposals);
    }
    array_free(&objects);
    return problem;
}

const struct buffer_rewrite pin_vector = {PINNABLE_KINDS, propose};
