#include "advisor/rewrites/late_scope.h"

#include "advisor/prove/early_exits.h"

typedef ARRAY(const struct node *) node_list;

static const struct rewrite_context *context_of(const struct late_scope *scope)
{
    return scope->work->row->context;
}

static bool is_within_any(const node_array *roots, const struct node *node)
{
    array_each (root, roots) {
        if (node_contains(*root, node))
            return true;
    }
    return false;
}

static bool is_captured(const struct late_scope *scope, const struct symbol *variable)
{
    array_each (entry, &scope->captured) {
        if (*entry == variable)
            return true;
    }
    return false;
}

// Only the work that is put off may use such a variable.
static bool is_late_variable(const struct late_scope *scope, const struct symbol *variable)
{
    return variable && variable->declaration &&
           (is_within_any(&scope->work->statements, variable->declaration) ||
            is_within_any(&scope->declarations, variable->declaration));
}

static bool is_written_late(const struct late_scope *scope, const struct symbol *variable)
{
    const struct flow *flow = context_of(scope)->flow;
    id_set cells = {0};
    const char *name;
    flow_variable_memory(flow, variable, &cells);
    bool is_written = cells_overlap(flow->cells, &cells, &scope->work->cells, &name);
    array_free(&cells);
    return is_written;
}

// For a variable whose address is never taken.
static bool is_assigned_in(const struct node *root, const struct symbol *variable)
{
    each_node (node, root) {
        const struct node *target =
            node->kind == NODE_ASSIGN ? node_without_conversions(node->first_child) : NULL;
        if (!target || target->kind == NODE_DEREFERENCE || target->kind == NODE_MEMBER ||
            target->kind == NODE_CALL)
            continue;
        each_node (part, target) {
            if (part->symbol == variable)
                return true;
        }
    }
    return false;
}

static void find_captures(struct late_scope *scope, const struct node *statement)
{
    each_node (node, statement) {
        struct symbol *variable = node->kind == NODE_NAME ? node->symbol : NULL;
        if (!variable || variable->owner != statement->function || variable->type == NULL ||
            variable->type->kind > TYPE_POINTER ||
            !graphs_track(&context_of(scope)->flow->graphs, variable) || is_late_variable(scope, variable) ||
            is_captured(scope, variable) || is_written_late(scope, variable))
            continue;
        if (node_contains(scope->loop, variable->declaration) || is_assigned_in(scope->loop, variable))
            array_push(&scope->captured, variable);
    }
}

// The values are taken at the last statement.
static const char *check_captures(const struct late_scope *scope)
{
    const node_array *late = &scope->work->statements;
    if (late->count == 0)
        return NULL;
    for (const struct node *next = late->items[0]; next != *array_last(late); next = next->next) {
        array_each (variable, &scope->captured) {
            if (is_assigned_in(next, *variable))
                return arena_format(context_of(scope)->arena, "`%s` changes between two uses of the value",
                                    (*variable)->name);
        }
    }
    return NULL;
}

static bool is_all_fetched(const struct late_scope *scope, const struct symbol *variable)
{
    array_each (fetch, &scope->work->row->fetches) {
        const struct node *place = node_without_conversions(fetch->destination);
        place = place->kind == NODE_ADDRESS ? node_without_conversions(place->first_child) : place;
        if (place->kind == NODE_NAME && place->symbol == variable &&
            fetch->bytes == GREATER(variable->type->bytes, variable->type->array_bytes) && fetch->bytes > 0)
            return true;
    }
    return false;
}

static bool has_initializer(const struct node *declaration)
{
    const struct node *value = declaration->first_child;
    return value && !(value->flags & NODE_IS_CONSTRUCTION && !value->first_child &&
                      value->start <= declaration->symbol->declared_at);
}

// Above the loop, an initializer runs only once.
static bool can_move_up(const struct late_scope *scope, const struct node *statement)
{
    bool can = statement->first_child && statement->parent->kind == NODE_BLOCK &&
               !(statement->flags & (NODE_IS_MACRO | NODE_IN_MACRO)) &&
               node_contains(statement->parent, scope->work->row->statements.items[0]);
    each_child (declaration, statement) {
        can = can && declaration->kind == NODE_DECLARE && declaration->symbol->owner &&
              declaration_is_idle(declaration) && is_written_late(scope, declaration->symbol) &&
              (!has_initializer(declaration) || is_all_fetched(scope, declaration->symbol));
    }
    return can && !check_names(context_of(scope)->arena, statement, scope->loop, NULL);
}

static void find_declarations(struct late_scope *scope)
{
    each_node (node, scope->loop->body) {
        if (node->kind == NODE_DECLARATIONS && !is_within_any(&scope->work->statements, node) &&
            can_move_up(scope, node))
            array_push(&scope->declarations, node);
    }
}

static const struct symbol *variable_around(const struct flow *flow, uint32_t cell)
{
    const struct cell *root = cell_root(flow->cells, cell);
    while (root->kind == ROOT_STORAGE)
        root = cell_root(flow->cells, root->parent);
    return root->kind == ROOT_VARIABLE ? root->symbol : NULL;
}

static const char *check_lasts(const struct late_scope *scope, const struct symbol *variable)
{
    if (!variable || !variable->owner || !node_contains(scope->loop, variable->declaration) ||
        is_late_variable(scope, variable) || is_captured(scope, variable))
        return NULL;
    return arena_format(context_of(scope)->arena, "`%s` does not outlive the loop at %s", variable->name,
                        node_place(context_of(scope)->arena, scope->loop));
}

static const char *check_lifetimes(const struct late_scope *scope)
{
    const struct flow *flow = context_of(scope)->flow;
    const char *problem = NULL;
    array_each (cell, &scope->work->cells)
        problem = either(problem, check_lasts(scope, variable_around(flow, *cell)));
    array_each (cell, &scope->work->effects.sets[HOST_READS])
        problem = either(problem, check_lasts(scope, variable_around(flow, *cell)));
    array_each (statement, &scope->work->statements) {
        each_node (node, node_array_has(&scope->work->dropped, *statement) ? NULL : *statement)
            problem = either(problem, check_lasts(scope, node->kind == NODE_NAME ? node->symbol : NULL));
    }
    return problem;
}

// All that no longer runs on the host in its round. It ends with NULL.
static node_list moved_code(const struct late_scope *scope)
{
    const struct late_work *work = scope->work;
    const node_array *parts[] = {&work->row->statements, &work->statements, &scope->declarations};
    node_list moved = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        array_each (statement, parts[i])
            array_push(&moved, *statement);
    }
    array_each (statement, &work->launches) {
        const struct node *launch = node_without_conversions(*statement);
        for (int i = 0; i < (int)launch->argument_count; i++) {
            if (late_work_is_read_by(work, node_child(launch, i)))
                array_push(&moved, node_child(launch, i));
        }
    }
    array_push(&moved, NULL);
    return moved;
}

static const char *check_late_names(const struct late_scope *scope, const node_list *moved)
{
    each_node (node, scope->loop) {
        bool stays = node->kind == NODE_NAME && is_late_variable(scope, node->symbol);
        array_each (root, moved)
            stays = stays && !(*root && node_contains(*root, node));
        if (stays)
            return arena_format(context_of(scope)->arena, "the loop needs `%s` at %s", node->symbol->name,
                                node_place(context_of(scope)->arena, node));
    }
    return NULL;
}

// Without the variables that each round's work has to itself, and without errno.
static id_set shared_cells(const struct late_scope *scope, const id_set *cells)
{
    const struct flow *flow = context_of(scope)->flow;
    id_set shared = {0};
    array_each (cell, cells) {
        const struct symbol *variable = variable_around(flow, *cell);
        if (!is_late_variable(scope, variable) && !is_captured(scope, variable) &&
            flow->cells->items[*cell].root != CELL_LIBRARY_STATE)
            id_set_add(&shared, *cell);
    }
    return shared;
}

// A failed call of CUDA that ends the program is left to late_scope_doubt.
static bool may_miss_end(const struct late_scope *scope)
{
    const struct flow *flow = context_of(scope)->flow;
    return may_leave_early(flow, scope->loop) || may_leave_and_go_on(flow, scope->loop);
}

// Even a function of mathematics may set it.
static bool may_share_errno(const struct late_scope *scope, const struct effects *rest)
{
    bool has_call = false;
    array_each (statement, &scope->work->statements) {
        each_node (node, *statement)
            has_call = has_call || node->kind == NODE_CALL;
    }
    return has_call && rest->flags & (EFFECT_LIBRARY_STATE | EFFECT_OUTPUT) &&
           program_find_call(context_of(scope)->flow->program, "__errno_location perror");
}

static const char *check_flags(const struct late_scope *scope, const struct effects *rest)
{
    const struct rewrite_context *context = context_of(scope);
    const unsigned tells = EFFECT_OUTPUT | EFFECT_DEVICE_OUTPUT | EFFECT_SIGNAL | EFFECT_UNKNOWN;
    if (rest->flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN))
        return explain_unknown(context->arena, rest->unknown);
    if (rest->flags & EFFECT_DEVICE_CHANGE)
        return "the loop may go on to another device, or reset this one";
    if (may_share_errno(scope, rest))
        return "the loop may read an `errno` that the work with the value sets";
    if (effects_expose(context->flow, rest, &scope->work->cells, true))
        return explain_unknown(context->arena, rest->unknown);
    if (scope->work->effects.flags & EFFECT_OUTPUT && (rest->flags | context->flow->threads.flags) & tells)
        return "other input or output would change places with the lines that show the value";
    if (scope->work->effects.flags & EFFECT_OUTPUT && may_miss_end(scope))
        return "the loop may be left before the lines that show the value are printed";
    return NULL;
}

static const char *check_memory(const struct late_scope *scope, const struct effects *rest)
{
    const struct rewrite_context *context = context_of(scope);
    id_set written = shared_cells(scope, &scope->work->cells);
    id_set read = shared_cells(scope, &scope->work->effects.sets[HOST_READS]);
    const char *name = NULL;
    const char *problem = NULL;
    if (effects_read(context->flow, rest, &scope->work->cells, &name) ||
        effects_change(context->flow, rest, &written, &name) ||
        effects_change(context->flow, rest, &read, &name))
        problem = arena_format(context->arena, "the rest of the loop at %s uses %s%s%s too",
                               node_place(context->arena, scope->loop), name ? "`" : "",
                               either(name, "the same memory"), name ? "`" : "");
    if (!problem)
        problem = either(find_concurrent_use(context->arena, context->flow, scope->loop, &written, true),
                         find_concurrent_use(context->arena, context->flow, scope->loop, &read, false));
    if (!problem && written.count > 0 && may_miss_end(scope))
        problem = find_use_after_leaving(context->arena, context->flow, scope->loop, &written);
    array_free(&written);
    array_free(&read);
    return problem;
}

// The arguments of the downloads are still worked out in their round.
static const char *check_rest(const struct late_scope *scope)
{
    const struct flow *flow = context_of(scope)->flow;
    node_list moved = moved_code(scope);
    struct effects rest = {0};
    effects_add(flow, scope->loop, moved.items, &rest);
    array_each (fetch, &scope->work->row->fetches) {
        each_child (argument, fetch->destination->parent)
            effects_add(flow, argument, NULL, &rest);
    }
    const char *problem = either(check_flags(scope, &rest), check_late_names(scope, &moved));
    problem = problem ? problem : check_memory(scope, &rest);
    effects_free(&rest);
    array_free(&moved);
    return problem;
}

const char *late_scope_find(struct late_scope *scope, const struct late_work *work, struct node *loop)
{
    *scope = (struct late_scope){work, loop};
    if (work->row->stream && !is_constant_within(context_of(scope)->flow, work->row->stream, loop))
        return "the download's stream may change in the loop";
    find_declarations(scope);
    array_each (statement, &work->statements) {
        if (!node_array_has(&work->dropped, *statement))
            find_captures(scope, *statement);
    }
    const char *problem = either(check_captures(scope), check_lifetimes(scope));
    return problem ? problem : check_rest(scope);
}

// After a fault on the GPU, the log cannot be fetched, so the work that was put off is never done.
const char *late_scope_doubt(const struct late_scope *scope)
{
    const struct rewrite_context *context = context_of(scope);
    if (scope->work->effects.flags & EFFECT_OUTPUT)
        return "the lines that show the value come later, and are lost if a call of CUDA fails before that";
    if (!fetch_row_failure_ends_program(scope->work->row))
        return "the program may go on after a failed download, with results that lack the last values";
    id_set written = shared_cells(scope, &scope->work->cells);
    bool is_seen = failing_exit_may_read(context->flow, scope->loop, &written);
    array_free(&written);
    return is_seen ? "after a failed call of CUDA, the program may use results that lack the last values"
                   : NULL;
}

void late_scope_free(struct late_scope *scope)
{
    array_free(&scope->captured);
    array_free(&scope->declarations);
}
