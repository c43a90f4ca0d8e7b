// Gives the std::vector members that a class copies from or to an allocator of pinned memory.
#include <string.h>

#include "advisor/rewrites/iterator_uses.h"
#include "advisor/rewrites/pinned_copies.h"
#include "advisor/tree/skipped_code.h"

#define SPACES " \t\r\n"
#define SIZING_METHODS "resize reserve assign"

struct members {
    symbol_array fields;
    node_array sizings; // the code that may allocate their items
};

static bool has_field(const struct members *members, const struct symbol *symbol)
{
    array_each (field, &members->fields) {
        if (*field == symbol)
            return true;
    }
    return false;
}

static bool is_plain_vector_field(const struct symbol *field)
{
    const int64_t beyond_mallocs_alignment = 32;
    const struct type *item = field ? field->type->item : NULL;
    return field && field->is_field && !field->initializer && field->declared_in && item &&
           starts_with(field->type->name, "std::vector<") &&
           !starts_with(field->type->name, "std::vector<bool") && !strchr(field->record->name, '<') &&
           type_is_trivial(item, SPECIAL_DESTROY) && item->bytes % beyond_mallocs_alignment != 0;
}

static const struct symbol *field_of_storage(const cell_array *cells, uint32_t cell)
{
    const struct cell *root = cell_root(cells, cell);
    return root->kind == ROOT_STORAGE ? cells->items[root->parent].symbol : NULL;
}

static bool swaps_members(const struct members *members, const struct node *call)
{
    return same_string(call->name, "swap") && call->argument_count == 2 &&
           has_field(members, node_without_conversions(call->first_child)->symbol) &&
           has_field(members, node_without_conversions(call->first_child->next)->symbol);
}

// With another allocator it is another type, so the vector must not be handed to anything.
static bool note_use(const struct program *program, struct members *members, struct node *use)
{
    if (use->kind == NODE_INITIALIZE) {
        if (node_without_conversions(use->first_child)->first_child)
            array_push(&members->sizings, use);
        return true;
    }
    if (is_range_of_loop(use))
        return true;
    struct node *user = user_of(use);
    if (user->kind != NODE_CALL || !user->library)
        return false;
    bool is_object = user->flags & NODE_IS_METHOD_CALL && node_without_conversions(user->first_child) == use;
    if (is_object && matches_any(user->name, SIZING_METHODS))
        array_push(&members->sizings, user);
    if (is_object && matches_any(user->name, "begin end"))
        return iterator_stays_in_library(program, user);
    return swaps_members(members, user) ||
           (is_object &&
            matches_any(user->name, SIZING_METHODS " data size empty at front back clear operator[[]]"));
}

static const char *check_uses(const struct rewrite_context *context, struct members *members)
{
    struct arena *arena = context->arena;
    const struct program *program = context->flow->program;
    const char *problem = program->lacks_units ? "not all of the program's sources could be read" : NULL;
    array_each (node, &program->nodes) {
        if (!problem && has_field(members, (*node)->symbol) && !note_use(program, members, *node))
            problem = arena_format(arena, "`%s` is used as a whole at %s", (*node)->symbol->name,
                                   node_place(arena, *node));
    }
    array_each (entry, &members->fields) {
        const struct symbol *field = *entry;
        const char *outside_user = field->declared_in->outside_user;
        problem = either(
            problem, either(field->declared_in->problem, find_skipped_use(arena, program, field->name, "*")));
        if (!problem && outside_user)
            problem =
                arena_format(arena, "the type of `%s` would change for %s too", field->name, outside_user);
    }
    return problem;
}

static bool only_names_members(struct arena *arena, const struct members *members, const char *names)
{
    for (names += strspn(names, SPACES ","); *names != ';'; names += strspn(names, SPACES ",")) {
        const char *name = arena_substring(arena, names, strspn(names, WORD_CHARACTERS));
        bool is_member = false;
        array_each (field, &members->fields)
            is_member = is_member || same_string((*field)->name, name);
        if (!is_member)
            return false;
        names += strlen(name);
    }
    return true;
}

// Of a line that starts `std::vector<ITEM> name, other;`
static bool edit_declaration(const struct rewrite_context *context, const struct members *members,
                             const struct symbol *field, struct proposal *proposal)
{
    struct arena *arena = context->arena;
    struct source *source = field->declared_in;
    uint32_t line_start = source_line_start(source, source_line_at(source, field->declared_at));
    const char *line = source->contents.items + line_start;
    const char *item = line + strcspn(line, "<\n") + 1;
    size_t length = strcspn(item, "<>,\n");
    if (!matches_any(
            arena_substring(arena, line + strspn(line, SPACES), (size_t)(item - line) - strspn(line, SPACES)),
            "std::vector< vector<") ||
        item[length] != '>' || !only_names_members(arena, members, item + length + 1))
        return false;
    struct function *scope = arena_allocate(arena, 1, sizeof *scope);
    *scope = (struct function){.source = source,
                               .room_above = line_start,
                               .is_included = !matches_any(source->path, "*.cu *.cpp *.cc *.cxx")};
    struct node *place = arena_allocate(arena, 1, sizeof *place);
    place->function = scope;
    const char *allocator = helper_add(
        arena, &proposal->helpers, place, "pinned_allocator",
        (struct helper_options){code_sees_cuda(context->flow->program, place) ? NULL : WITHOUT_CUDA_HEADERS});
    uint32_t end = line_start + (uint32_t)(item + length - line);
    edit_bytes(&proposal->edits, place, end, end,
               arena_format(arena, ", %s<%.*s>", allocator, (int)length, item));
    return true;
}

// No more often than any one of its calls of CUDA, if it has one; or else 0.
static size_t recorded_runs(const struct analysis *analysis, const struct function *function)
{
    size_t runs = 0;
    array_each (path, &analysis->paths.list) {
        if (path->count > 0 && path->operation == OP_ALLOCATE &&
            event_may_be_within(analysis, path->events[0], function->body))
            runs += path->count;
    }
    return runs;
}

static const char *count_runs(const struct rewrite_context *context, const struct members *members,
                              unsigned *runs)
{
    array_each (entry, &members->sizings) {
        const struct node *sizing = *entry;
        size_t own = sizing->function->is_live ? node_most_runs(sizing) : 0;
        size_t recorded = node_is_in_loop(sizing) ? 0 : recorded_runs(context->analysis, sizing->function);
        own = own >= MANY_RUNS && recorded > 0 ? recorded : own;
        array_each (instance, flow_instances(context->flow, sizing->function))
            own = (*instance)->entries != 0 ? MANY_RUNS : own;
        if (own >= MANY_RUNS)
            return arena_format(
                context->arena,
                "the code at %s may allocate many buffers, or run outside main, and pinning each is slow",
                node_place(context->arena, sizing));
        *runs = GREATER(*runs, (unsigned)own);
    }
    return NULL;
}

// The new type pins the items of every object of the class, wherever that lies.
static id_set items_of_members(const struct flow *flow, const struct members *members)
{
    id_set vectors = {0};
    id_set reached = {0};
    id_set items = {0};
    array_each (field, &members->fields)
        flow_field_memory(flow, *field, &vectors);
    array_each (vector, &vectors)
        points_to_memory(&flow->points_to, flow->cells->items[*vector].visible, &reached);
    array_each (cell, &reached) {
        if (*cell <= CELL_ANY || flow->cells->items[*cell].kind == ROOT_STORAGE)
            id_set_add(&items, *cell);
    }
    array_free(&vectors);
    array_free(&reached);
    return items;
}

static const char *propose_for_members(const struct rewrite_context *context, struct members *members,
                                       proposal_list *proposals)
{
    unsigned runs = 1;
    const char *problem = check_uses(context, members);
    problem = problem ? problem : count_runs(context, members, &runs);
    if (problem || context->flow->program->library_macro)
        return problem;
    struct proposal proposal = {
        arena_format(context->arena, "give the member `%s` pinned memory", members->fields.items[0]->name)};
    array_each (field, &members->fields) {
        if (!edit_declaration(context, members, *field, &proposal)) {
            proposal_free(&proposal);
            return arena_format(context->arena,
                                "`%s` is not declared as a plain std::vector, on a line of its own",
                                (*field)->name);
        }
    }
    id_set objects = items_of_members(context->flow, members);
    problem =
        propose_pinning(context, &(struct pinning){&objects, &members->sizings, runs}, &proposal, proposals);
    array_free(&objects);
    return problem;
}

// Those that are swapped with one of them have to keep its type.
static void add_swapped(const struct program *program, struct members *members)
{
    array_each (entry, &program->calls) {
        const struct node *call = *entry;
        if (!call->library || !same_string(call->name, "swap") || call->argument_count != 2)
            continue;
        struct symbol *first = node_without_conversions(call->first_child)->symbol;
        struct symbol *second = node_without_conversions(call->first_child->next)->symbol;
        if (has_field(members, first) != has_field(members, second) && is_plain_vector_field(first) &&
            is_plain_vector_field(second))
            array_push(&members->fields, has_field(members, first) ? second : first);
    }
}

static const char *propose(const struct rewrite_context *context, const struct finding *finding,
                           proposal_list *proposals)
{
    id_set objects = host_objects_of_path(context, finding->path);
    struct members members = {0};
    array_each (object, &objects) {
        const struct symbol *field = field_of_storage(context->flow->cells, *object);
        if (is_plain_vector_field(field) && !has_field(&members, field))
            array_push(&members.fields, (struct symbol *)field);
    }
    add_swapped(context->flow->program, &members);
    const char *problem = members.fields.count > 0 ? propose_for_members(context, &members, proposals) : NULL;
    array_free(&members.fields);
    array_free(&members.sizings);
    array_free(&objects);
    return problem;
}

const struct buffer_rewrite pin_member = {PINNABLE_KINDS, propose};
