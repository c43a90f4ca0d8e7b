#include "advisor/lower/lowering.h"

static void lower_full_expression(struct lowering *lowering, const struct node *node)
{
    size_t outer = lowering->cleanups.count;
    value_id value = lower_value(lowering, node);
    close_scope(lowering, outer, node);
    lowering->last_value = value;
}

static bool is_returned(const struct symbol *variable)
{
    each_node (node, variable->owner->body) {
        const struct node *value =
            node->kind == NODE_RETURN ? node_without_conversions(node->first_child) : NULL;
        if (value && value->flags & NODE_IS_CONSTRUCTION && value->first_child &&
            node_without_conversions(value->first_child)->symbol == variable)
            return true;
    }
    return false;
}

static bool has_reference_inside(const struct type *type)
{
    type = type_element((struct type *)type);
    bool has_one = type_has_model(type, CLASS_POINTER);
    for (size_t i = 0; type && i < type->fields.count; i++) {
        const struct symbol *field = type->fields.items[i];
        has_one = has_one || field->is_reference ||
                  (type_is_aggregate(field->type) && has_reference_inside(field->type));
    }
    for (size_t i = 0; type && i < type->bases.count; i++)
        has_one = has_one || has_reference_inside(type->bases.items[i]);
    return has_one;
}

static bool may_keep_temporaries(const struct type *type, const struct node *initializer)
{
    bool has_list = false;
    each_node (part, initializer)
        has_list = has_list || part->kind == NODE_LIST;
    return type_has_model(type, CLASS_POINTER) ||
           (has_list && type_is_aggregate(type) && has_reference_inside(type));
}

// A reference keeps some of its initializer's temporaries alive, so each may end at either place.
static void initialize_variable(struct lowering *lowering, const struct node *declaration, value_id address)
{
    const struct symbol *variable = declaration->symbol;
    size_t outer = lowering->cleanups.count;
    if (declaration->flags & NODE_IS_POINTER && declaration->first_child)
        constrain(lowering, STORE_POINTER, address, lower_value(lowering, declaration->first_child));
    else if (declaration->first_child)
        lower_into(lowering, declaration->first_child, address, variable->type);
    struct instruction *write = emit(lowering, DO_WRITE, declaration);
    write->address = address;
    write->variable = variable;
    write->operand = declaration->first_child;
    bool may_extend =
        variable->is_reference ||
        (declaration->first_child && may_keep_temporaries(variable->type, declaration->first_child));
    for (size_t i = outer; may_extend && !variable->owner && i < lowering->cleanups.count; i++) {
        constrain(lowering, LET_ESCAPE, 0, lowering->cleanups.items[i].address); // it may last until the exit
        let_methods_escape(lowering, lowering->cleanups.items[i].type, 0);
    }
    if (!may_extend || !variable->owner)
        close_scope(lowering, outer, declaration);
    for (size_t i = outer; i < lowering->cleanups.count; i++) {
        if (lowering->cleanups.items[i].declaration != node_without_conversions(declaration->first_child))
            run_cleanup(lowering, &lowering->cleanups.items[i], declaration);
    }
}

// The initializer of a thread_local global may run at any time, so it stands for the destructor too.
static void lower_threads_end(struct lowering *lowering, const struct node *declaration, value_id address)
{
    struct type *type = declaration->symbol->type;
    if (lowering->function->is_initializer) {
        emit_special(lowering, declaration, type, SPECIAL_DESTROY, address, 0);
    } else if (!type_is_trivial(type, SPECIAL_DESTROY) && type_brings_users_code(type)) {
        constrain(lowering, LET_ESCAPE, 0, address);
        let_methods_escape(lowering, type, 0);
    }
}

static void lower_declaration(struct lowering *lowering, const struct node *declaration)
{
    const struct symbol *variable = declaration->symbol;
    value_id address = address_of_variable(lowering, variable);
    if (!variable->owner) {
        bool is_conditional = !lowering->function->is_initializer;
        uint32_t done = is_conditional ? emit_branch(lowering, NULL) : new_label(lowering);
        if (declaration->first_child && !(declaration->first_child->flags & NODE_IS_CONSTANT))
            initialize_variable(lowering, declaration, address);
        if (variable->is_per_thread)
            lower_threads_end(lowering, declaration, address);
        place_label(lowering, done);
        return;
    }
    initialize_variable(lowering, declaration, address);
    const struct node *scope =
        declaration->parent->kind == NODE_DECLARATIONS ? declaration->parent->parent : declaration->parent;
    bool is_destroyed = !type_is_trivial(variable->type, SPECIAL_DESTROY);
    if (is_destroyed || !graphs_track(lowering->graphs, variable))
        push_cleanup(lowering, (struct cleanup){scope, declaration, address, variable->type,
                                                is_destroyed && is_returned(variable)});
}

static void lower_header_part(struct lowering *lowering, const struct node *part)
{
    if (part->kind == NODE_DECLARE) {
        lower_declaration(lowering, part);
    } else if (part->kind == NODE_DECLARATIONS) {
        each_child (declaration, part)
            lower_header_part(lowering, declaration);
    } else {
        lower_full_expression(lowering, part);
    }
}

static void lower_if(struct lowering *lowering, const struct node *node)
{
    for (const struct node *part = node->first_child; part != node->body; part = part->next)
        lower_header_part(lowering, part);
    uint32_t otherwise = emit_branch(lowering, node->condition);
    uint32_t end = new_label(lowering);
    lower_statement(lowering, node->body);
    jump_to(lowering, end);
    place_label(lowering, otherwise);
    if (node->body->next)
        lower_statement(lowering, node->body->next);
    place_label(lowering, end);
}

static void lower_loop_test(struct lowering *lowering, const struct node *loop, struct jump_target end)
{
    const struct node *condition = loop->condition;
    if (condition && loop->first_child->kind == NODE_DECLARE)
        lower_declaration(lowering, loop->first_child);
    if (!condition || (condition->flags & NODE_IS_CONSTANT && condition->value != 0 && !condition->symbol &&
                       !condition->first_child))
        return;
    lower_full_expression(lowering, condition);
    uint32_t done = emit_branch(lowering, condition);
    uint32_t goes_on = lowering->last;
    lowering->last = done;
    run_cleanups(lowering, end.cleanup_count, loop);
    jump_to(lowering, end.instruction);
    lowering->last = goes_on;
}

static void lower_rounds(struct lowering *lowering, const struct node *loop)
{
    uint32_t test = new_label(lowering);
    uint32_t body = new_label(lowering);
    size_t outer = lowering->cleanups.count;
    lowering->graph->instructions.items[test].flags |= loop->kind == NODE_LOOP ? IS_LOOP_HEAD : 0;
    jump_to(lowering, loop->flags & NODE_ALWAYS_RUNS ? body : test);
    place_label(lowering, test);
    if (loop->kind == NODE_LOOP)
        lower_loop_test(lowering, loop, lowering->break_target);
    else
        jump_to(lowering, lowering->break_target.instruction);
    place_label(lowering, body);
    if (loop->condition && loop->condition->flags & NODE_ADVANCES_RANGE)
        lower_header_part(lowering, loop->condition->next);
    lowering->continue_target = (struct jump_target){new_label(lowering), lowering->cleanups.count};
    uint32_t next_round = lowering->continue_target.instruction;
    lower_statement(lowering, loop->body);
    place_label(lowering, next_round);
    close_scope(lowering, outer, loop);
    if (loop->step)
        lower_full_expression(lowering, loop->step);
    jump_to(lowering, test);
}

static void lower_loop(struct lowering *lowering, const struct node *loop)
{
    const struct node *first = loop->first_child;
    struct jump_target outer_break = lowering->break_target;
    struct jump_target outer_continue = lowering->continue_target;
    if (first != loop->body && first != loop->condition && first != loop->step && first->kind != NODE_DECLARE)
        lower_header_part(lowering, first);
    lowering->break_target = (struct jump_target){new_label(lowering), lowering->cleanups.count};
    lowering->repetitions += loop->kind == NODE_LOOP;
    lower_rounds(lowering, loop);
    lowering->repetitions -= loop->kind == NODE_LOOP;
    place_label(lowering, lowering->break_target.instruction);
    lowering->break_target = outer_break;
    lowering->continue_target = outer_continue;
}

// Each case hangs a test of its own on the last one. A default takes what the others leave.
static void lower_switch(struct lowering *lowering, const struct node *node)
{
    struct jump_target outer_break = lowering->break_target;
    uint32_t outer_test = lowering->last_case_test;
    bool has_default = false;
    for (const struct node *part = node->first_child; part != node->body; part = part->next)
        lower_header_part(lowering, part);
    lowering->break_target = (struct jump_target){new_label(lowering), lowering->cleanups.count};
    lowering->last_case_test = new_label(lowering);
    jump_to(lowering, lowering->last_case_test);
    lower_statement(lowering, node->body);
    each_child (statement, node->body)
        has_default = has_default || statement->flags & NODE_IS_DEFAULT_CASE;
    if (!has_default)
        lowering->graph->instructions.items[lowering->last_case_test].next =
            lowering->break_target.instruction;
    place_label(lowering, lowering->break_target.instruction);
    lowering->break_target = outer_break;
    lowering->last_case_test = outer_test;
}

static uint32_t label_named(struct lowering *lowering, const char *name)
{
    if (map_get(&lowering->labels, hash_string(name)) == 0)
        map_put(&lowering->labels, hash_string(name), new_label(lowering));
    return map_get(&lowering->labels, hash_string(name));
}

static void lower_label(struct lowering *lowering, const struct node *node)
{
    uint32_t label = node->name ? label_named(lowering, node->name) : new_label(lowering);
    jump_to(lowering, label);
    if (!node->name && lowering->last_case_test != NO_INSTRUCTION) {
        lowering->last = lowering->last_case_test;
        lowering->last_case_test = emit_branch(lowering, NULL);
    }
    place_label(lowering, label);
    each_child (child, node) {
        if (!child->next)
            lower_statement(lowering, child);
    }
}

static void lower_goto(struct lowering *lowering, const struct node *jump)
{
    const struct node *label = NULL;
    each_node (node, jump->function->body)
        label = node->kind == NODE_LABEL && node->name && same_string(node->name, jump->name) ? node : label;
    for (size_t i = lowering->cleanups.count; label && i-- > 0;) {
        const struct cleanup *cleanup = &lowering->cleanups.items[i];
        if (cleanup->address != 0 &&
            (!node_contains(cleanup->scope, label) || cleanup->declaration->number > label->number))
            run_cleanup(lowering, cleanup, jump);
    }
    emit(lowering, DO_NOTHING, jump)->flags |= label && label->number < jump->number ? IS_LOOP_HEAD : 0;
    jump_to(lowering, label_named(lowering, jump->name));
}

static void lower_computed_goto(struct lowering *lowering, const struct node *jump)
{
    each_node (label, jump->function->body) {
        if (label->kind != NODE_LABEL || !label->name)
            continue;
        uint32_t another = emit_branch(lowering, NULL);
        emit(lowering, DO_NOTHING, jump)->flags |= IS_LOOP_HEAD;
        jump_to(lowering, label_named(lowering, label->name));
        place_label(lowering, another);
    }
}

// A statement that is not understood may have no loop or switch around it.
void lower_jump(struct lowering *lowering, const struct node *jump, struct jump_target target)
{
    if (target.instruction == NO_INSTRUCTION)
        return;
    run_cleanups(lowering, target.cleanup_count, jump);
    jump_to(lowering, target.instruction);
}

// Of `status`, `!status`, `status != cudaSuccess` and their like, also with an assignment in its place.
static const struct symbol *tested_variable(const struct node *condition)
{
    const struct node *test = node_without_conversions(condition);
    if (test->kind == NODE_BINARY)
        return tested_variable(test->first_child->flags & NODE_IS_CONSTANT ? test->first_child->next
                                                                           : test->first_child);
    if (test->kind == NODE_ASSIGN || node_has_sign(test, "!"))
        return tested_variable(test->first_child);
    return test->kind == NODE_NAME ? test->symbol : NULL;
}

// A constant, or the variable in which a branch around it has found a failure.
static bool is_failing_status(const struct lowering *lowering, const struct node *status)
{
    const struct node *plain = node_without_conversions(status);
    if (status->flags & NODE_IS_CONSTANT)
        return status->value % 256 != 0;
    if (plain->kind != NODE_NAME ||
        !(plain->symbol->is_constant || graphs_track(lowering->graphs, plain->symbol)))
        return false;
    for (const struct node *branch = status; branch; branch = branch->parent) {
        if (branch->flags & NODE_HANDLES_FAILURE &&
            tested_variable(branch->parent->condition) == plain->symbol)
            return !node_assigns(branch, plain->symbol);
    }
    return false;
}

void lower_exit(struct lowering *lowering, const struct node *cause, const struct node *status,
                bool runs_handlers)
{
    if (runs_handlers)
        emit_call(lowering, cause, (struct call){.callee = lowering->graphs->at_exit});
    struct instruction *exit = emit(lowering, DO_EXIT, cause);
    exit->effects = EFFECT_EXIT;
    exit->operand = status;
    exit->flags |= (status ? is_failing_status(lowering, status) : !runs_handlers) ? IS_FAILURE : 0;
    lowering->last = NO_INSTRUCTION;
}

static void lower_return(struct lowering *lowering, const struct node *node)
{
    struct function *function = lowering->function;
    const struct node *value = node->first_child;
    size_t outer = lowering->cleanups.count;
    if (value && function->result && function->result->kind == TYPE_REFERENCE)
        constrain(lowering, MOVE_POINTER, lowering->graph->result, lower_place(lowering, value));
    else if (value && value->type->kind == TYPE_RECORD)
        lower_into(lowering, value, lowering->graph->result_address, value->type);
    else if (value)
        constrain(lowering, MOVE_POINTER, lowering->graph->result, lower_value(lowering, value));
    if (value && !function->is_main) {
        struct instruction *result = emit(lowering, DO_WRITE, node);
        result->variable = function;
        result->operand = value;
    }
    close_scope(lowering, outer, node);
    run_cleanups(lowering, 0, node);
    if (function->is_main)
        lower_exit(lowering, node, value, true);
    jump_to(lowering, RETURN_INSTRUCTION);
}

// The exception is destroyed when the handler is left.
static void lower_handler(struct lowering *lowering, const struct node *handler)
{
    size_t outer = lowering->cleanups.count;
    array_each (type, &lowering->graphs->thrown_types)
        push_cleanup(lowering, (struct cleanup){handler, handler, address_of_fixed(lowering, CELL_EXCEPTION),
                                                *type, true});
    each_child (part, handler) {
        if (part->kind != NODE_DECLARE) {
            lower_statement(lowering, part);
            continue;
        }
        value_id thrown = address_of_fixed(lowering, CELL_EXCEPTION);
        value_id variable = address_of_variable(lowering, part->symbol);
        constrain(lowering, part->symbol->is_reference ? STORE_POINTER : COPY_CONTENTS, variable, thrown);
        emit_access(lowering, DO_READ, part, thrown);
        emit_access(lowering, DO_WRITE, part, variable);
        emit_any_special(lowering, part, type_element(part->symbol->type),
                         either_value(lowering, variable, thrown));
    }
    close_scope(lowering, outer, handler);
}

bool statement_is_constructors_try(const struct node *statement)
{
    return statement->kind == NODE_TRY && statement->function->is_constructor &&
           statement->parent == statement->function->body;
}

// Any handler may be the one that fits.
static void lower_try(struct lowering *lowering, const struct node *node)
{
    uint32_t untaken = new_label(lowering);
    uint32_t end = new_label(lowering);
    size_t outer = lowering->cleanups.count;
    bool is_constructors = statement_is_constructors_try(node);
    push_cleanup(lowering, (struct cleanup){node, .landing = untaken});
    if (is_constructors)
        lower_initializers(lowering);
    lower_statement(lowering, node->first_child);
    lowering->cleanups.count = outer;
    for (const struct node *handler = node->first_child->next; handler; handler = handler->next) {
        jump_to(lowering, end);
        place_label(lowering, untaken);
        bool may_be_passed = handler->first_child->kind == NODE_DECLARE || lowering->graphs->has_long_jumps;
        untaken = may_be_passed ? emit_branch(lowering, NULL) : new_label(lowering);
        lower_handler(lowering, handler);
        if (node->parent == lowering->function->body) // that of a constructor or a destructor throws again
            emit_possible_throw(lowering, handler);
    }
    jump_to(lowering, end);
    place_label(lowering, untaken);
    jump_to(lowering, current_landing(lowering));
    place_label(lowering, end);
}

void lower_hidden(struct lowering *lowering, const struct node *node)
{
    const struct hidden_code *code = node->hidden;
    value_id reached = 0;
    array_each (variable, &code->variables)
        reached = either_value(lowering, reached, address_of_variable(lowering, *variable));
    array_each (function, &code->functions)
        reached = either_value(lowering, reached, address_of_function(lowering, *function));
    if (!code->is_only_on_device)
        constrain(lowering, LET_ESCAPE, 0, reached);
    struct instruction *unknown = emit(lowering, DO_UNKNOWN, node);
    unknown->effects = EFFECT_HIDDEN | (code->may_print ? EFFECT_OUTPUT : 0);
    unknown->flags |= MAY_USE_GPU | (code->is_only_on_device ? IS_ONLY_ON_DEVICE : 0);
    if (!code->is_only_on_device)
        constrain(lowering, MOVE_POINTER, lowering->graph->result, address_of_fixed(lowering, CELL_UNKNOWN));
}

static void lower_by_kind(struct lowering *lowering, const struct node *node)
{
    switch (node->kind) {
    case NODE_BLOCK:
        each_child (statement, node)
            lower_statement(lowering, statement);
        break;
    case NODE_IF:
        lower_if(lowering, node);
        break;
    case NODE_LOOP:
    case NODE_ONCE:
        lower_loop(lowering, node);
        break;
    case NODE_SWITCH:
        lower_switch(lowering, node);
        break;
    case NODE_LABEL:
        lower_label(lowering, node);
        break;
    case NODE_TRY:
        lower_try(lowering, node);
        break;
    case NODE_GOTO:
        lower_goto(lowering, node);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        lower_jump(lowering, node,
                   node->kind == NODE_BREAK ? lowering->break_target : lowering->continue_target);
        break;
    case NODE_RETURN:
        lower_return(lowering, node);
        break;
    case NODE_DIRECTIVE:
        break;
    default:
        lower_header_part(lowering, node);
        if (node->variant == VARIANT_ANY_LABEL)
            lower_computed_goto(lowering, node);
    }
}

// What a declaration makes outlives it, unless it is all of a branch.
void lower_statement(struct lowering *lowering, const struct node *statement)
{
    size_t outer = lowering->cleanups.count;
    bool declares = statement->kind == NODE_DECLARATIONS || statement->kind == NODE_DECLARE ||
                    statement->kind == NODE_LABEL;
    lowering->repetitions += (statement->flags & NODE_IS_PARALLEL) != 0;
    emit(lowering, DO_ENTER, statement);
    if (statement->hidden)
        lower_hidden(lowering, statement);
    lower_by_kind(lowering, statement);
    if (!declares || (statement->parent->kind != NODE_BLOCK && statement->parent->kind != NODE_LABEL))
        close_scope(lowering, outer, statement);
    if (statement->hidden && statement->kind != NODE_DIRECTIVE)
        lower_hidden(lowering, statement);
    emit(lowering, DO_LEAVE, statement);
    lowering->repetitions -= (statement->flags & NODE_IS_PARALLEL) != 0;
}
