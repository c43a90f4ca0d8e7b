#include "advisor/rewrites/late_work.h"

#include <string.h>

#include "advisor/prove/early_exits.h"
#include "advisor/prove/function_names.h"

static const struct flow *flow_of(const struct late_work *work)
{
    return work->row->context->flow;
}

static struct arena *arena_of(const struct late_work *work)
{
    return work->row->context->arena;
}

static bool touches(const struct flow *flow, const struct effects *effects, const id_set *cells,
                    const char **name)
{
    return effects_read(flow, effects, cells, name) || effects_change(flow, effects, cells, name);
}

bool late_work_is_read_by(const struct late_work *work, const struct node *expression)
{
    struct effects own = {0};
    const char *name;
    effects_add(flow_of(work), expression, NULL, &own);
    bool reads = touches(flow_of(work), &own, &work->cells, &name);
    effects_free(&own);
    return reads;
}

bool declaration_is_idle(const struct node *declaration)
{
    const struct type *type = type_element(declaration->symbol->type);
    bool is_plain = type->kind <= TYPE_WIDE_NUMBER ||
                    (type_has_model(type, CLASS_PLAIN) && !type->has_constructor &&
                     type_is_trivial(type, SPECIAL_INITIALIZE) && type_is_trivial(type, SPECIAL_DESTROY));
    each_node (part, declaration->first_child) {
        is_plain =
            is_plain && (part->kind == NODE_OTHER || part->kind == NODE_CONVERT || part->kind == NODE_LIST ||
                         part->flags & (NODE_IS_CONSTANT | NODE_IS_CONSTRUCTION));
    }
    return is_plain && !declaration->symbol->is_reference && !declaration->symbol->has_cleanup;
}

// Clang lets a lambda capture such an array, or a pointer to one, and nvcc may not.
static bool has_variable_length(const struct symbol *variable)
{
    const struct type *type = variable->is_parameter ? variable->type->item : variable->type;
    for (; type && type->kind != TYPE_RECORD; type = type->item) {
        if (type->kind == TYPE_ARRAY && type->array_bytes == 0)
            return true;
    }
    return false;
}

static bool can_stand_in_lambda(struct arena *arena, const struct node *statement)
{
    each_node (node, statement) {
        bool has_destructor = node->kind == NODE_DECLARE && node->parent == statement &&
                              (node->symbol->type->kind > TYPE_POINTER || node->symbol->has_cleanup);
        if (node->kind == NODE_RETURN || node->kind == NODE_GOTO || node->kind == NODE_DIRECTIVE ||
            (node->kind == NODE_LABEL && node->name) || has_destructor || node->hidden ||
            (node->kind == NODE_DECLARE && !node->symbol->owner) ||
            (node->kind == NODE_NAME && node->symbol->owner && node->symbol->type &&
             has_variable_length(node->symbol)) ||
            node->flags & (NODE_IS_VOLATILE | NODE_IS_PARALLEL | NODE_IS_REMOVED | NODE_IS_REPLACED))
            return false;
    }
    const char *text = node_text(arena, statement);
    return statement_has_own_text(statement) && statement->kind != NODE_LABEL &&
           !follows_pragma(arena, statement) && !strstr(text, "__") && !strstr(text, "\\\n") &&
           !strstr(text, "R\"");
}

static const char *check_host_statement(const struct late_work *work, const struct node *statement,
                                        const struct effects *own)
{
    struct arena *arena = arena_of(work);
    const char *place = node_place(arena, statement);
    if (own->flags & (EFFECT_UNKNOWN | EFFECT_HIDDEN))
        return explain_unknown(arena, own->unknown);
    if (find_jump_out(statement) || may_leave_early(flow_of(work), statement))
        return arena_format(arena, "the value may decide at %s whether the loop goes on", place);
    unsigned allowed =
        own->flags & EFFECT_OUTPUT ? EFFECT_OUTPUT | EFFECT_SIGNAL | EFFECT_THROW : EFFECT_THROW;
    if (own->flags & ~allowed)
        return arena_format(arena, "the code at %s needs the value, and does more than compute and print",
                            place);
    if (!can_stand_in_lambda(arena, statement) || may_name_function(arena, statement))
        return arena_format(arena, "the statement at %s cannot be moved into a lambda", place);
    return NULL;
}

static void add_written_cells(struct late_work *work, const struct effects *own)
{
    const cell_array *cells = flow_of(work)->cells;
    array_each (cell, &own->sets[HOST_WRITES]) {
        if (cells->items[*cell].root != CELL_LIBRARY_STATE)
            id_set_add(&work->cells, *cell);
    }
    id_set_add_all(&work->cells, &own->sets[FREED]);
}

// What prints has to stay in order with the other output.
static const char *classify(struct late_work *work, struct node *statement)
{
    struct effects own = {0};
    const char *name;
    const char *problem = NULL;
    effects_add(flow_of(work), statement, NULL, &own);
    bool depends =
        touches(flow_of(work), &own, &work->cells, &name) || own.flags & work->effects.flags & EFFECT_OUTPUT;
    if (depends && node_without_conversions(statement)->flags & NODE_IS_LAUNCH) {
        array_push(&work->launches, statement);
    } else if (depends) {
        problem = check_host_statement(work, statement, &own);
        array_push(&work->statements, statement);
        effects_merge(&work->effects, &own);
        add_written_cells(work, &own);
    }
    effects_free(&own);
    return problem;
}

static const char *classify_block(struct late_work *work)
{
    const char *problem = NULL;
    work->statements.count = 0;
    work->launches.count = 0;
    for (struct node *next = (*array_last(&work->row->statements))->next; next && !problem; next = next->next)
        problem = classify(work, next);
    return problem;
}

// Before the first use, a failed call may leave: the original then made none of them either.
static bool may_interrupt(const struct late_work *work, const struct node *statement, bool follows_use)
{
    return statement->kind == NODE_DIRECTIVE || statement->kind == NODE_LABEL ||
           may_leave_early(flow_of(work), statement) ||
           (follows_use && may_leave_and_go_on(flow_of(work), statement));
}

// All the statements are put off at the place of the last, so every path has to come that far.
static const char *check_statements_between(const struct late_work *work)
{
    size_t left = work->statements.count + work->launches.count;
    bool follows_use = false;
    for (struct node *next = work->row->statements.items[0]; left > 0; next = next->next) {
        bool is_late = node_array_has(&work->statements, next);
        left -= is_late || node_array_has(&work->launches, next);
        follows_use = follows_use || is_late;
        if (!is_late && !node_array_has(&work->row->statements, next) &&
            may_interrupt(work, next, follows_use))
            return arena_format(arena_of(work), "the code at %s may come between the download and its use",
                                node_place(arena_of(work), next));
    }
    return NULL;
}

const char *late_work_find(struct late_work *work, const struct fetch_row *row)
{
    *work = (struct late_work){row};
    array_each (fetch, &row->fetches)
        id_set_add_all(&work->cells, &fetch->host_cells);
    const char *problem = classify_block(work);
    for (size_t known = 0; !problem && known < work->statements.count;) {
        known = work->statements.count;
        problem = classify_block(work);
    }
    return problem ? problem : check_statements_between(work);
}

void late_work_drop(struct late_work *work, node_array dropped)
{
    work->dropped = dropped;
    effects_free(&work->effects);
    work->effects = (struct effects){0};
    array_each (statement, &work->statements) {
        if (!node_array_has(&dropped, *statement))
            effects_add(flow_of(work), *statement, NULL, &work->effects);
    }
}

void late_work_free(struct late_work *work)
{
    array_free(&work->dropped);
    array_free(&work->statements);
    array_free(&work->launches);
    array_free(&work->cells);
    effects_free(&work->effects);
}
