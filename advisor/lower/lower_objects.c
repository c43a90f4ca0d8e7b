// What the compiler does by itself to make, copy and destroy an object.
#include "advisor/lower/lowering.h"

#include <string.h>

struct function *special_function(struct graphs *graphs, struct type *type, enum special_member special)
{
    array_each (method, &type->methods) {
        bool is_only_one = special == SPECIAL_DESTROY || special == SPECIAL_INITIALIZE;
        if (is_only_one && (*method)->owner == type && (*method)->special == special &&
            !(*method)->is_defaulted)
            return *method;
    }
    uint64_t key = hash_pair((uintptr_t)type, special);
    if (map_get(&graphs->special_functions, key) == 0) {
        struct function *function = program_add_function(graphs->program, type->name);
        function->owner = type;
        function->special = special;
        function->is_defaulted = true;
        function->stands_for_kind = true;
        map_put(&graphs->special_functions, key, function->number + 1);
    }
    return graphs->program->functions.items[map_get(&graphs->special_functions, key) - 1];
}

static void call_on(struct lowering *lowering, const struct node *cause, struct function *method,
                    value_id object, value_id other)
{
    emit_call(lowering, cause, (struct call){.callee = method, .object = object, .others = {other, other}});
}

void emit_special(struct lowering *lowering, const struct node *cause, struct type *type,
                  enum special_member special, value_id object, value_id other)
{
    if (type_is_trivial(type, special)) {
        constrain(lowering, COPY_CONTENTS, object, other);
    } else if (type->kind == TYPE_ARRAY) {
        uint32_t head = begin_repetition(lowering);
        emit_special(lowering, cause, type->item, special, object, other);
        end_repetition(lowering, head);
    } else {
        call_on(lowering, cause, special_function(lowering->graphs, type, special), object, other);
    }
}

void emit_any_special(struct lowering *lowering, const struct node *cause, struct type *type, value_id items)
{
    uint32_t head = begin_repetition(lowering);
    for (int special = SPECIAL_INITIALIZE; special < SPECIAL_COUNT; special++) {
        if (type_is_trivial(type, special))
            continue;
        uint32_t skipped = emit_branch(lowering, NULL);
        emit_special(lowering, cause, type, special, items,
                     special == SPECIAL_COPY || special == SPECIAL_ASSIGN ? items : 0);
        place_label(lowering, skipped);
    }
    end_repetition(lowering, head);
}

static void emit_unknown_on(struct lowering *lowering, const struct node *cause, value_id object,
                            value_id other)
{
    call_on(lowering, cause, lowering->graphs->unshown, object, other);
}

// It may be null, or an array.
void emit_delete(struct lowering *lowering, const struct node *cause, struct type *type, value_id object)
{
    type_array types = {0};
    bool has_allocator = lowering->graphs->program->has_own_allocator;
    type = type_element(type);
    if (type && type->kind == TYPE_RECORD)
        type_add_with_derived(&types, type);
    uint32_t head = begin_repetition(lowering);
    array_each (entry, &types) {
        uint32_t other_type = emit_branch(lowering, NULL);
        emit_special(lowering, cause, *entry, SPECIAL_DESTROY, object, 0);
        place_label(lowering, other_type);
        has_allocator = has_allocator || (*entry)->has_own_allocator;
    }
    if (types.count > 0 && !type_is_trivial(type, SPECIAL_DESTROY))
        emit_call(lowering, cause, (struct call){.target = object, .only_if_unknown = true});
    end_repetition(lowering, head);
    if (has_allocator || (types.count > 0 && !type->is_complete))
        emit_call(lowering, cause,
                  (struct call){.callee = lowering->graphs->unshown,
                                .names_no_global = !has_allocator,
                                .object = object});
    emit_access(lowering, DO_FREE, cause, object);
    array_free(&types);
}

static const struct node *written_initializer(const struct function *function, const struct symbol *field,
                                              const struct type *base)
{
    for (const struct node *part = function->body ? function->body->first_child : NULL; part;
         part = part->next) {
        if (part->kind == NODE_INITIALIZE && part->symbol == field && (field || part->type == base))
            return part;
    }
    return NULL;
}

static void lower_written(struct lowering *lowering, const struct node *initializer)
{
    value_id object = lowering->graph->object;
    value_id address = initializer->symbol ? address_of_field(lowering, object, initializer->symbol) : object;
    size_t outer = lowering->cleanups.count;
    lower_into(lowering, initializer->first_child, address, initializer->type);
    emit_access(lowering, DO_WRITE, initializer, address);
    close_scope(lowering, outer, initializer);
}

// The arguments go to one of the bases' constructors that takes as many.
static void lower_inherited(struct lowering *lowering, struct type *base)
{
    const struct graph *graph = lowering->graph;
    uint32_t end = new_label(lowering);
    bool has_one = false;
    array_each (method, &base->methods) {
        if (!(*method)->is_constructor || (*method)->is_defaulted ||
            (*method)->parameters.count != graph->parameters.count)
            continue;
        uint32_t other = emit_branch(lowering, NULL);
        struct call call = {.callee = *method, .object = graph->object};
        array_each (parameter, &graph->parameters)
            array_push(&call.arguments, *parameter);
        emit_call(lowering, NULL, call);
        jump_to(lowering, end);
        place_label(lowering, other);
        has_one = true;
    }
    value_id given = 0;
    array_each (parameter, &graph->parameters)
        given = either_value(lowering, given, parameter->value | parameter->address);
    if (!has_one || strchr(base->name, '<'))
        emit_unknown_on(lowering, NULL, graph->object, given);
    place_label(lowering, end);
}

static void initialize_base(struct lowering *lowering, struct type *base)
{
    const struct function *function = lowering->function;
    const struct node *written = written_initializer(function, NULL, base);
    if (written)
        lower_written(lowering, written);
    else if (function->is_inherited)
        lower_inherited(lowering, base);
    else
        emit_special(lowering, function->body, base, SPECIAL_INITIALIZE, lowering->graph->object, 0);
}

static void initialize_field(struct lowering *lowering, const struct symbol *field)
{
    const struct function *function = lowering->function;
    const struct node *written = written_initializer(function, field, NULL);
    value_id object = lowering->graph->object;
    if (written)
        lower_written(lowering, written);
    else if (field->initializer)
        call_on(lowering, function->body, field->initializer, object, 0);
    else if (!type_is_trivial(field->type, SPECIAL_INITIALIZE))
        emit_special(lowering, function->body, field->type, SPECIAL_INITIALIZE,
                     address_of_field(lowering, object, field), 0);
}

// Such as a field of an anonymous union.
static bool is_of_inner_field(const struct node *part, const struct type *type)
{
    bool is_own = false;
    array_each (field, &type->fields)
        is_own = is_own || *field == part->symbol;
    return part->kind == NODE_INITIALIZE && part->symbol && !is_own;
}

// The parse may show the bases and the fields of a template's instance in another order than they are
// declared in.
static bool is_order_known(const struct type *type)
{
    bool is_known = !type->has_virtual_base && (type->bases.count < 2 || !strchr(type->name, '<'));
    for (size_t i = 1; i < type->fields.count; i++)
        is_known = is_known && type->fields.items[i - 1]->declared_at <= type->fields.items[i]->declared_at;
    return is_known;
}

static void mark_part(struct lowering *lowering, operand_order *order, bool is_ordered)
{
    if (!is_ordered)
        operand_order_mark(lowering, order);
}

static void initialize_parts(struct lowering *lowering, struct type *type)
{
    const struct node *body = lowering->function->body;
    operand_order order = {0};
    bool is_ordered = is_order_known(type);
    for (const struct node *part = body ? body->first_child : NULL; part; part = part->next)
        is_ordered = is_ordered && !is_of_inner_field(part, type);
    if (type->unseen_bases > 0)
        emit_unknown_on(lowering, body, lowering->graph->object, 0);
    array_each (base, &type->bases) {
        mark_part(lowering, &order, is_ordered);
        initialize_base(lowering, *base);
    }
    array_each (field, &type->fields) {
        mark_part(lowering, &order, is_ordered);
        initialize_field(lowering, *field);
    }
    for (const struct node *part = body ? body->first_child : NULL; part; part = part->next) {
        if (!is_of_inner_field(part, type))
            continue;
        mark_part(lowering, &order, is_ordered);
        lower_written(lowering, part);
    }
    operand_order_finish(lowering, &order);
}

// An exception that leaves a constructor destroys the members that have been made.
static void destroy_members_on_unwinding(struct lowering *lowering)
{
    uint32_t resumed = lowering->last;
    uint32_t outer = current_landing(lowering);
    uint32_t landing = new_label(lowering);
    lowering->last = landing;
    uint32_t none_made = emit_branch(lowering, NULL);
    lower_member_destruction(lowering);
    place_label(lowering, none_made);
    jump_to(lowering, outer);
    lowering->last = resumed;
    push_cleanup(lowering, (struct cleanup){lowering->function->body, .landing = landing});
}

void lower_initializers(struct lowering *lowering)
{
    const struct function *function = lowering->function;
    if (function->is_constructor && !type_is_trivial(function->owner, SPECIAL_DESTROY))
        destroy_members_on_unwinding(lowering);
    if (function->is_constructor && !written_initializer(function, NULL, function->owner)) {
        initialize_parts(lowering, function->owner);
        return;
    }
    each_child (part, function->body) { // a field's own initializer, or the call of another constructor
        if (part->kind == NODE_INITIALIZE)
            lower_written(lowering, part);
    }
}

// Of a class's bases and then its fields.
static void run_on_part(struct lowering *lowering, size_t position, enum special_member special,
                        value_id other)
{
    const struct function *function = lowering->function;
    const struct type *type = function->owner;
    value_id object = lowering->graph->object;
    if (position < type->bases.count) {
        emit_special(lowering, function->body, type->bases.items[position], special, object, other);
        return;
    }
    const struct symbol *field = type->fields.items[position - type->bases.count];
    if (!type_is_trivial(field->type, special) || other != 0)
        emit_special(lowering, function->body, field->type, special,
                     address_of_field(lowering, object, field), address_of_field(lowering, other, field));
}

static void run_on_parts(struct lowering *lowering, enum special_member special, value_id other)
{
    const struct function *function = lowering->function;
    const struct type *type = function->owner;
    size_t count = type->bases.count + type->fields.count;
    operand_order order = {0};
    if (type->unseen_bases > 0)
        emit_unknown_on(lowering, function->body, lowering->graph->object, other);
    for (size_t i = 0; i < count; i++) {
        mark_part(lowering, &order, is_order_known(type));
        run_on_part(lowering, special == SPECIAL_DESTROY ? count - 1 - i : i, special, other);
    }
    operand_order_finish(lowering, &order);
    if (type->unseen_bases > 0 && special == SPECIAL_DESTROY)
        emit_unknown_on(lowering, function->body, lowering->graph->object, other);
}

void lower_member_destruction(struct lowering *lowering)
{
    run_on_parts(lowering, SPECIAL_DESTROY, 0);
}

static void call_users_own(struct lowering *lowering, value_id other)
{
    const struct function *function = lowering->function;
    struct type *type = function->owner;
    if (!type_shows_all(type, function->special))
        emit_unknown_on(lowering, NULL, lowering->graph->object, other);
    array_each (method, &type->methods) {
        if ((*method)->owner != type || (*method)->special != function->special || (*method)->is_defaulted)
            continue;
        uint32_t another = emit_branch(lowering, NULL);
        call_on(lowering, NULL, *method, lowering->graph->object, other);
        jump_to(lowering, RETURN_INSTRUCTION);
        place_label(lowering, another);
    }
}

// `T()` also zeroes an object without a constructor of the user's.
void lower_defaulted(struct lowering *lowering)
{
    const struct function *function = lowering->function;
    enum special_member special = function->special;
    value_id object = lowering->graph->object;
    value_id other = special == SPECIAL_DESTROY || special == SPECIAL_INITIALIZE
                         ? 0
                         : lowering->graph->parameters.items[0].address;
    constrain(lowering, MOVE_POINTER, lowering->graph->result, object);
    if (function->owner->model != CLASS_PLAIN) {
        lower_library_special(lowering, other);
        return;
    }
    if (function->stands_for_kind)
        call_users_own(lowering, other);
    emit_access(lowering, DO_READ, NULL, other);
    if (special == SPECIAL_INITIALIZE) {
        constrain(lowering, STORE_POINTER, object, address_of_fixed(lowering, CELL_NOTHING));
        initialize_parts(lowering, function->owner);
    } else if (special == SPECIAL_NONE) {
        emit_unknown_on(lowering, NULL, object, other); // a comparison
    } else if (type_is_trivial(function->owner, special)) {
        constrain(lowering, COPY_CONTENTS, object, other);
    } else {
        run_on_parts(lowering, special, other);
    }
    emit_access(lowering, DO_WRITE, NULL, other != 0 ? object : 0);
}
