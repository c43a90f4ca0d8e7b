#include "advisor/lower/lowering.h"

// The values of cudaStreamLegacy and cudaStreamPerThread.
enum {
    LEGACY_HANDLE = 1,
    PER_THREAD_HANDLE = 2
};

static bool is_record(const struct node *node)
{
    return node->type && node->type->kind == TYPE_RECORD;
}

static bool may_hold_pointer(const struct node *node)
{
    return !(node->flags & NODE_IS_PLAIN_NUMBER);
}

// A kernel has its own copy of what its lambda captures, but not of what a reference leads to.
static bool is_captured_name(const struct lowering *lowering, const struct node *place)
{
    return place->kind == NODE_NAME && place->symbol->is_captured &&
           place->symbol->owner != lowering->function;
}

static struct instruction *emit_use(struct lowering *lowering, enum instruction_kind kind,
                                    const struct node *cause, const struct node *place, value_id address)
{
    struct instruction *use = emit(lowering, kind, cause);
    place = node_without_conversions(place);
    use->address = address;
    use->effects = place->flags & NODE_IS_VOLATILE ? EFFECT_SIGNAL : 0;
    use->flags |= place->kind == NODE_DEREFERENCE || place->kind == NODE_MEMBER ? IS_THROUGH_POINTER : 0;
    use->flags |= is_captured_name(lowering, place) && !place->symbol->is_reference ? IS_ONLY_ON_HOST : 0;
    return use;
}

static value_id read_place(struct lowering *lowering, const struct node *node, value_id address)
{
    if (node->flags & NODE_IS_ARRAY || (node->type && node->type->kind == TYPE_FUNCTION))
        return address;
    emit_use(lowering, DO_READ, node, node, address);
    if (is_record(node))
        return address;
    return may_hold_pointer(node) ? derive(lowering, LOAD_POINTER, address) : 0;
}

// An object with a constructor may point into itself, and is made where the caller has it.
static value_id callers_object(const struct lowering *lowering, const struct symbol *variable)
{
    const symbol_array *parameters = &lowering->function->parameters;
    bool stays =
        variable->is_parameter && type_has_model(variable->type, CLASS_PLAIN) &&
        !(type_is_trivial(variable->type, SPECIAL_COPY) && type_is_trivial(variable->type, SPECIAL_DESTROY));
    for (size_t i = 0; stays && i < LESSER(parameters->count, lowering->graph->parameters.count); i++) {
        if (parameters->items[i] == variable)
            return lowering->graph->parameters.items[i].address;
    }
    return 0;
}

static value_id through_reference(struct lowering *lowering, const struct node *node, value_id address)
{
    if (!node->symbol->is_reference)
        return either_value(lowering, address, callers_object(lowering, node->symbol));
    emit_use(lowering, DO_READ, node, node, address)->flags |=
        is_captured_name(lowering, node) ? IS_ONLY_ON_HOST : 0;
    return derive(lowering, LOAD_POINTER, address);
}

// Such as optind, which the library changes unseen.
static bool is_librarys_state(const struct symbol *variable)
{
    return !variable->is_users && variable->is_global && !variable->is_constant &&
           !type_is_aggregate(variable->type) && !matches_any(variable->name, "stdin stdout stderr");
}

// A pointer of the library's, such as optarg, may lead into anything that the library was given.
static value_id lower_name(struct lowering *lowering, const struct node *name)
{
    value_id address = address_of_variable(lowering, name->symbol);
    if (is_librarys_state(name->symbol)) {
        emit_effect(lowering, name, EFFECT_LIBRARY_STATE);
        constrain(lowering, LET_ESCAPE, 0, name->flags & NODE_IS_POINTER ? address : 0);
    }
    return through_reference(lowering, name, address);
}

static value_id lower_base(struct lowering *lowering, const struct node *base)
{
    return base->flags & NODE_IS_POINTER ? lower_value(lowering, base) : lower_place(lowering, base);
}

// What has an index and no pointer is a vector of the compiler's.
static value_id lower_dereference(struct lowering *lowering, const struct node *node)
{
    value_id address = 0;
    bool has_pointer = false;
    operand_order order = {0};
    each_child (operand, node)
        has_pointer = has_pointer || operand->flags & (NODE_IS_POINTER | NODE_IS_ARRAY);
    each_child (operand, node) {
        bool is_base =
            has_pointer ? operand->flags & (NODE_IS_POINTER | NODE_IS_ARRAY) : operand == node->first_child;
        operand_order_mark(lowering, &order);
        value_id value =
            is_base && !has_pointer ? lower_place(lowering, operand) : lower_value(lowering, operand);
        address = is_base ? value : address;
    }
    operand_order_finish(lowering, &order);
    if (node->variant == VARIANT_ADVANCES)
        emit_access(lowering, DO_WRITE, node, address);
    return node->first_child->next ? address_of_neighbour(lowering, address, node->type) : address;
}

// A double holds an address exactly. All that become fractions are kept in one cell, and may come out of
// any wide number that is made from a fraction.
static value_id with_addresses_from_fractions(struct lowering *lowering, const struct node *node,
                                              value_id value)
{
    bool has_fraction = false;
    each_child (part, node)
        has_fraction = has_fraction || part->flags & NODE_IS_FRACTIONAL;
    if (!has_fraction || !node->type || node->type->kind != TYPE_WIDE_NUMBER ||
        node->flags & NODE_IS_CONSTANT)
        return value;
    return either_value(lowering, value,
                        derive(lowering, LOAD_POINTER, address_of_fixed(lowering, CELL_FRACTIONS)));
}

// A copy of bytes may carry a pointer, whatever their type. Returns the address of the target.
static value_id lower_assignment(struct lowering *lowering, const struct node *node, value_id *value)
{
    const struct node *target = node->first_child;
    const struct node *source = target->next;
    bool is_plain = node_has_sign(node, "=");
    const struct node *bytes = node_without_conversions(source);
    bool copies_bytes = bytes && bytes->kind == NODE_DEREFERENCE && bytes->type->bytes == 1 &&
                        target->kind == NODE_DEREFERENCE;
    operand_order order = {0};
    operand_order_mark(lowering, &order);
    value_id from = copies_bytes ? lower_place(lowering, bytes) : 0;
    *value = copies_bytes ? read_place(lowering, bytes, from) : source ? lower_value(lowering, source) : 0;
    operand_order_mark(lowering, &order);
    value_id address = lower_place(lowering, target);
    constrain(lowering, COPY_CONTENTS, address, is_record(target) ? *value : from);
    if (!is_plain && !is_record(target)) {
        value_id old = read_place(lowering, target, address);
        bool steps_pointer = target->flags & NODE_IS_POINTER && !node_has_sign(node, "");
        *value = address_of_neighbour(lowering, either_value(lowering, old, steps_pointer ? 0 : *value),
                                      target->type->item);
        *value = with_addresses_from_fractions(lowering, node, *value);
    }
    operand_order_finish(lowering, &order);
    if (may_hold_pointer(target) && !is_record(target))
        constrain(lowering, STORE_POINTER, address, *value);
    struct instruction *write = emit_use(lowering, DO_WRITE, node, target, address);
    write->variable =
        node_without_conversions(target)->kind == NODE_NAME ? node_without_conversions(target)->symbol : NULL;
    write->operand =
        is_plain && target->type->bytes == node_without_conversions(target)->type->bytes ? source : NULL;
    return address;
}

static value_id lower_choice(struct lowering *lowering, const struct node *node,
                             value_id (*lower)(struct lowering *, const struct node *))
{
    uint32_t end = node_is_assertion(node) ? emit_branch(lowering, NULL) : new_label(lowering);
    lower_value(lowering, node->first_child);
    uint32_t otherwise = emit_branch(lowering, node->first_child);
    value_id first = lower(lowering, node_child(node, 1));
    jump_to(lowering, end);
    place_label(lowering, otherwise);
    value_id second = lower(lowering, node_child(node, 2));
    place_label(lowering, end);
    return either_value(lowering, first, second);
}

static bool may_be_comma(const struct node *node)
{
    return node_has_sign(node, ",") ||
           (node_has_sign(node, "") && node->type == node->first_child->next->type);
}

static value_id lower_binary(struct lowering *lowering, const struct node *node)
{
    const struct node *left = node->first_child;
    const struct node *right = left->next;
    operand_order order = {0};
    operand_order_mark(lowering, &order);
    value_id first = lower_value(lowering, left);
    if (!matches_any(node->sign, "&& || ,"))
        operand_order_mark(lowering, &order);
    bool may_skip = matches_any(node->sign, "&& ||") || (node_has_sign(node, "") && !may_hold_pointer(node));
    uint32_t end =
        may_skip ? emit_branch(lowering, node_has_sign(node, "&&") ? left : NULL) : new_label(lowering);
    value_id second = is_record(node) ? lower_place(lowering, right) : lower_value(lowering, right);
    place_label(lowering, end);
    operand_order_finish(lowering, &order);
    if (is_record(node) || !may_hold_pointer(node))
        return is_record(node) ? second : 0;
    const unsigned leads = NODE_IS_POINTER | NODE_IS_ARRAY;
    bool is_pointer = node->flags & leads;
    bool is_distance = !is_pointer && left->flags & leads && right->flags & leads && !may_be_comma(node);
    first = is_distance || (is_pointer && !(left->flags & leads)) ? 0 : first;
    second = is_distance || (is_pointer && !(right->flags & leads)) ? 0 : second;
    return address_of_neighbour(lowering, either_value(lowering, first, second), node->type->item);
}

static value_id lower_new(struct lowering *lowering, const struct node *node)
{
    struct type *made = node->type->item;
    value_id address = node->condition ? lower_value(lowering, node->condition)
                                       : address_of_new(lowering, node, MEMORY_OF_HOST);
    each_child (part, node) {
        if (part != node->condition && part != node->body)
            lower_value(lowering, part);
    }
    bool has_allocator = lowering->graphs->program->has_own_allocator;
    array_each (type, &lowering->graphs->program->types)
        has_allocator =
            has_allocator || ((*type)->has_own_allocator && types_are_related(*type, type_element(made)));
    if (has_allocator) {
        constrain(lowering, LET_ESCAPE, 0, address);
        let_globals_escape(lowering);
        emit(lowering, DO_UNKNOWN, node)->effects = EFFECTS_OF_UNSHOWN_CODE;
    }
    emit_possible_throw(lowering, node);
    if (node->body)
        lower_into(lowering, node->body, address,
                   node->body->flags & NODE_IS_ARRAY ? node->body->type : made);
    emit_access(lowering, DO_WRITE, node, address);
    return address;
}

static void lower_throw(struct lowering *lowering, const struct node *node)
{
    if (node->first_child)
        lower_into(lowering, node->first_child, address_of_fixed(lowering, CELL_EXCEPTION),
                   node->first_child->type);
    emit_access(lowering, DO_WRITE, node, address_of_fixed(lowering, CELL_EXCEPTION));
    emit(lowering, DO_NOTHING, node)->effects = EFFECT_THROW;
    jump_to(lowering, current_landing(lowering));
}

static value_id lower_other(struct lowering *lowering, const struct node *node)
{
    value_id value = 0;
    if (node->flags & NODE_ADVANCES_RANGE) {
        lower_range_step(lowering, node);
        return 0;
    }
    each_child (part, node) {
        if (node_is_statement(part) || !node->type)
            lower_statement(lowering, part);
        value = either_value(lowering, value,
                             node_is_statement(part) || !node->type ? lowering->last_value
                                                                    : lower_value(lowering, part));
    }
    bool is_literal = !node->first_child && node->flags & (NODE_IS_POINTER | NODE_IS_ARRAY);
    return is_literal ? address_of_fixed(lowering, CELL_NOTHING) : value;
}

// Neither narrow pieces nor fractions carry an address.
static bool may_remake_address(const struct node *number)
{
    each_node (part, number) {
        bool joins_bits = part->kind == NODE_BINARY && node_has_sign(part, "<<");
        if ((joins_bits || part->flags & NODE_IS_FRACTIONAL) && !(part->flags & NODE_IS_CONSTANT))
            return true;
    }
    return false;
}

static bool is_stream_or_event(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->item &&
           matches_any(type->item->name, "*CUstream_st *CUevent_st");
}

// A number that holds a handle may also be 0, 1 or 2, which point nowhere and are streams all the same.
static value_id with_numbered_handles(struct lowering *lowering, const struct node *conversion,
                                      value_id value)
{
    bool has_handle = false;
    bool has_number = false;
    for (const struct node *node = conversion; node;
         node = node->kind == NODE_CONVERT ? node->first_child : NULL) {
        has_handle = has_handle || is_stream_or_event(node->type);
        has_number =
            has_number || (node->type->kind == TYPE_WIDE_NUMBER && !(node->flags & NODE_IS_CONSTANT));
    }
    if (!has_handle || !has_number || value == 0)
        return value;
    const enum fixed_cell numbered[] = {CELL_NOTHING, CELL_LEGACY_STREAM, CELL_THREAD_STREAM};
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        value = either_value(lowering, value, address_of_fixed(lowering, numbered[i]));
    return value;
}

// A pointer to a field that is cast to one to something larger covers the field's neighbours.
static value_id lower_conversion(struct lowering *lowering, const struct node *node)
{
    const struct node *operand = node->first_child;
    value_id value = node->variant == VARIANT_REINTERPRETS
                         ? read_place(lowering, node, lower_place(lowering, node))
                         : lower_value(lowering, operand);
    if (node->variant == VARIANT_REINTERPRETS && type_is_aggregate(node->type))
        return value;
    if (node->flags & NODE_IS_POINTER && operand->flags & NODE_IS_CONSTANT &&
        !(operand->flags & NODE_IS_POINTER)) {
        if (operand->value == LEGACY_HANDLE || operand->value == PER_THREAD_HANDLE)
            return address_of_fixed(lowering, operand->value == LEGACY_HANDLE ? CELL_LEGACY_STREAM
                                                                              : CELL_THREAD_STREAM);
        return address_of_fixed(lowering, operand->value == 0 ? CELL_NOTHING : CELL_ANY);
    }
    if (node->flags & NODE_IS_POINTER && operand->type->kind <= TYPE_WIDE_NUMBER &&
        (operand->type->kind == TYPE_NUMBER || may_remake_address(operand)))
        return address_of_fixed(lowering, CELL_ANY);
    if (node->flags & NODE_IS_POINTER && operand->flags & NODE_IS_POINTER && operand->item_bytes > 0 &&
        node->item_bytes != operand->item_bytes && node->item_bytes > 0)
        return derive(lowering, SELECT_WHOLE, value);
    if (node->flags & NODE_IS_FRACTIONAL && value != 0)
        constrain(lowering, STORE_POINTER, address_of_fixed(lowering, CELL_FRACTIONS), value);
    value = with_addresses_from_fractions(lowering, node, value);
    return may_hold_pointer(node) ? with_numbered_handles(lowering, node, value) : 0;
}

static bool makes_object(const struct node *node)
{
    return node->kind == NODE_LIST || node->kind == NODE_LAMBDA ||
           (node->kind == NODE_CALL && type_is_aggregate(node->type) &&
            !(node->flags & NODE_RETURNS_REFERENCE));
}

// std::initializer_list is made by a conversion.
static bool wraps_array(const struct node *node)
{
    return node->kind == NODE_CONVERT && is_record(node) && node->first_child->flags & NODE_IS_ARRAY;
}

static void lower_choice_into(struct lowering *lowering, const struct node *choice, value_id address)
{
    lower_value(lowering, choice->first_child);
    uint32_t otherwise = emit_branch(lowering, choice->first_child);
    uint32_t end = new_label(lowering);
    lower_into(lowering, node_child(choice, 1), address, choice->type);
    jump_to(lowering, end);
    place_label(lowering, otherwise);
    lower_into(lowering, node_child(choice, 2), address, choice->type);
    place_label(lowering, end);
}

void lower_into(struct lowering *lowering, const struct node *node, value_id address, const struct type *type)
{
    while (node->kind == NODE_CONVERT && !wraps_array(node) && type_is_aggregate(type))
        node = node->first_child;
    if (type->kind == TYPE_REFERENCE) {
        constrain(lowering, STORE_POINTER, address, lower_place(lowering, node));
    } else if (node->kind == NODE_LIST) {
        lower_list(lowering, node, address);
    } else if (node->kind == NODE_CHOICE && is_record(node)) {
        lower_choice_into(lowering, node, address);
    } else if (node->kind == NODE_LAMBDA) {
        lower_lambda(lowering, node);
    } else if (makes_object(node)) {
        lower_call(lowering, node, address);
    } else if (wraps_array(node)) {
        constrain(lowering, STORE_POINTER, address, lower_place(lowering, node->first_child));
    } else if (node->kind == NODE_OTHER && !node->first_child) {
        constrain(lowering, STORE_POINTER, address,
                  may_hold_pointer(node) ? address_of_fixed(lowering, CELL_NOTHING) : 0);
    } else {
        constrain(lowering,
                  type_is_aggregate(type) && !(node->flags & NODE_IS_POINTER) ? COPY_CONTENTS : STORE_POINTER,
                  address, lower_value(lowering, node));
    }
}

static value_id lower_temporary(struct lowering *lowering, const struct node *node)
{
    value_id address = address_of_temporary(lowering, node);
    lower_into(lowering, node, address, node->type);
    emit_access(lowering, DO_WRITE, node, address);
    const struct node *scope = statement_of(node) ? statement_of(node)->parent : node->function->body;
    push_cleanup(lowering, (struct cleanup){scope, node, address, node->type, .may_be_left_out = true});
    return address;
}

static bool is_bound_to_reference(const struct node *place)
{
    while (!(place->flags & NODE_BINDS_REFERENCE) && place->parent->kind == NODE_CONVERT)
        place = place->parent;
    enum node_kind user = place->parent->kind;
    return place->flags & NODE_BINDS_REFERENCE || user == NODE_DECLARE || user == NODE_INITIALIZE ||
           user == NODE_LIST || user == NODE_CHOICE;
}

static value_id place_or_copy(struct lowering *lowering, const struct node *node, value_id address)
{
    bool may_be_copied =
        !type_is_aggregate(node->type) && node->variant != VARIANT_REINTERPRETS &&
        is_bound_to_reference(node) &&
        (node->type->kind <= TYPE_WIDE_NUMBER || node->type->kind != node->first_child->type->kind);
    if (!may_be_copied)
        return address;
    value_id copy = address_of_temporary(lowering, node);
    constrain(lowering, COPY_CONTENTS, copy, address);
    emit_use(lowering, DO_READ, node, node->first_child, address);
    emit_access(lowering, DO_WRITE, node, copy);
    return either_value(lowering, address, copy);
}

// libclang does not say whether a conversion keeps the place, or reads it into a temporary. It does both.
static value_id place_of_conversion(struct lowering *lowering, const struct node *node)
{
    const struct node *operand = node->first_child;
    bool decays = operand->flags & NODE_IS_ARRAY && !(node->flags & NODE_IS_ARRAY);
    bool is_function = operand->type->kind == TYPE_FUNCTION && node->type->kind != TYPE_FUNCTION;
    if (wraps_array(node) || decays || is_function ||
        (!is_record(node) && !(node->flags & NODE_IS_ARRAY) && !node_is_place(node)))
        return lower_temporary(lowering, node);
    value_id address = lower_place(lowering, operand);
    if (node->variant == VARIANT_REINTERPRETS ||
        (node->type->kind != TYPE_RECORD && node->type->bytes != operand->type->bytes)) {
        emit_use(lowering, DO_READ, node, operand, address);
        address = derive(lowering, SELECT_WHOLE, address);
    }
    return place_or_copy(lowering, node, address);
}

// Braces around one place bind a reference to it, or make an object from it.
static value_id place_of_list(struct lowering *lowering, const struct node *list)
{
    const struct node *item = list->first_child;
    if (!item || item->next || !node_is_place(item))
        return lower_temporary(lowering, list);
    value_id place = lower_place(lowering, item);
    return item->type == list->type && type_is_aggregate(list->type)
               ? place
               : either_value(lowering, place, lower_temporary(lowering, list));
}

value_id lower_place(struct lowering *lowering, const struct node *node)
{
    value_id value = 0;
    switch (node->kind) {
    case NODE_LIST:
        return place_of_list(lowering, node);
    case NODE_NAME:
        return lower_name(lowering, node);
    case NODE_MEMBER:
        return through_reference(
            lowering, node,
            address_of_field(lowering, lower_base(lowering, node->first_child), node->symbol));
    case NODE_SOME_MEMBER:
        if (node->first_child->next)
            lower_value(lowering, node->first_child->next);
        return lower_base(lowering, node->first_child);
    case NODE_DEREFERENCE:
        return lower_dereference(lowering, node);
    case NODE_ASSIGN:
        return lower_assignment(lowering, node, &value);
    case NODE_CONVERT:
        return place_of_conversion(lowering, node);
    case NODE_CHOICE:
        return lower_choice(lowering, node, lower_place);
    case NODE_OPAQUE:
    case NODE_FUNCTION:
        return lower_value(lowering, node);
    default:
        break;
    }
    if (node->kind == NODE_BINARY && may_be_comma(node) && node_is_place(node->first_child->next)) {
        lower_value(lowering, node->first_child);
        return lower_place(lowering, node->first_child->next);
    }
    if (node->kind == NODE_OTHER && node->flags & NODE_IS_ARRAY)
        return lower_other(lowering, node);
    return node->flags & NODE_RETURNS_REFERENCE ? lower_call(lowering, node, 0)
                                                : lower_temporary(lowering, node);
}

value_id lower_value(struct lowering *lowering, const struct node *node)
{
    value_id value = 0;
    if (makes_object(node) || wraps_array(node))
        return type_is_aggregate(node->type)
                   ? lower_temporary(lowering, node)
                   : derive(lowering, LOAD_POINTER, lower_temporary(lowering, node));
    switch (node->kind) {
    case NODE_CONVERT:
        return lower_conversion(lowering, node);
    case NODE_ASSIGN:
        lower_assignment(lowering, node, &value);
        return value;
    case NODE_ADDRESS:
        return lower_place(lowering, node->first_child);
    case NODE_FUNCTION:
        return address_of_function(lowering, node->callee);
    case NODE_BINARY:
        return lower_binary(lowering, node);
    case NODE_CHOICE:
        return lower_choice(lowering, node, lower_value);
    case NODE_NEW:
        return lower_new(lowering, node);
    case NODE_THROW:
        lower_throw(lowering, node);
        return 0;
    case NODE_OTHER:
        return lower_other(lowering, node);
    default:
        break;
    }
    if (node_is_place(node))
        return read_place(lowering, node, lower_place(lowering, node));
    if (node->kind != NODE_CALL)
        return lower_opaque(lowering, node);
    value = lower_call(lowering, node, 0);
    return node->library ? with_addresses_from_fractions(lowering, node, value) : value;
}
