#include "advisor/prove/operands.h"

#include <string.h>

#include "advisor/flow/effects.h"

#define NUMBER_TYPES "bool char short int long long?long signed?char unsigned?* float double"

const char *without_const(const char *type)
{
    return type + (starts_with(type, "const ") ? strlen("const ") : 0);
}

bool type_is_device_number(const struct type *type)
{
    return type && type->kind <= TYPE_WIDE_NUMBER && matches_any(without_const(type->name), NUMBER_TYPES) &&
           type->bytes <= (int64_t)sizeof(double);
}

bool types_are_alike(const struct type *first, const struct type *second)
{
    return first == second || (type_is_device_number(first) && type_is_device_number(second) &&
                               same_string(without_const(first->name), without_const(second->name)));
}

static bool is_same_text(const char *first, const char *second)
{
    return same_string(first ? first : "", second ? second : "");
}

static bool only_reads(const struct node *node)
{
    if (node->flags & NODE_IS_VOLATILE)
        return false;
    if (node->kind == NODE_CALL)
        return node_calls(node, CALL_ACCESSOR) && matches_any(node->name, "data size get operator[[]]") &&
               node->hooks.count == 0;
    return node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_DEREFERENCE ||
           node->kind == NODE_ADDRESS || node->kind == NODE_CONVERT ||
           (node->kind == NODE_BINARY && node->sign[0] != '\0');
}

static bool is_whole_constant(const struct node *node)
{
    return node->flags & NODE_IS_CONSTANT && !(node->flags & NODE_IS_FRACTIONAL);
}

bool operands_are_same(const struct node *first, const struct node *second)
{
    if (!first || !second)
        return node_is_null(first) && node_is_null(second);
    if (is_whole_constant(first) && is_whole_constant(second))
        return first->value == second->value;
    if (!only_reads(first) || !only_reads(second) || first->kind != second->kind ||
        first->symbol != second->symbol || !types_are_alike(first->type, second->type) ||
        !is_same_text(first->sign, second->sign) || !is_same_text(first->name, second->name))
        return false;
    const struct node *other = second->first_child;
    each_child (operand, first) {
        if (!other || !operands_are_same(operand, other))
            return false;
        other = other->next;
    }
    return other == NULL;
}

bool is_address_of(const struct node *address, const struct node *place)
{
    address = node_without_conversions(address);
    if (address->kind == NODE_ADDRESS)
        return operands_are_same(node_without_conversions(address->first_child), place);
    if (place->kind != NODE_DEREFERENCE)
        return false;
    const struct node *base = node_without_conversions(place->first_child);
    if (address->kind == NODE_BINARY && node_has_sign(address, "+"))
        return operands_are_same(node_without_conversions(address->first_child), base) &&
               operands_are_same(address->first_child->next, place->first_child->next);
    return operands_are_same(address, base) && node_is_null(place->first_child->next);
}

static bool passes_place_up(const struct node *node)
{
    return node->parent->kind == NODE_CONVERT ||
           (node->parent->kind == NODE_CHOICE && node != node->parent->first_child);
}

// A place may be read only further up, as a side of a `?:` is.
id_set cells_of_value(const struct flow *flow, const struct node *operand)
{
    struct effects own = {0};
    id_set cells = {0};
    const struct node *plain = node_without_conversions(operand);
    effects_add(flow, operand, NULL, &own);
    each_node (node, operand) {
        if (node->kind == NODE_NAME)
            flow_variable_memory(flow, node->symbol, &cells);
        if (node->flags & NODE_BINDS_REFERENCE && type_is_device_number(node->type))
            flow_argument_memory(flow, node, &cells);
    }
    bool is_settled = !node_is_place(operand) || (plain->kind == NODE_NAME && !plain->symbol->is_reference);
    for (const struct node *outer = operand; !is_settled && passes_place_up(outer); outer = outer->parent) {
        effects_add_own(flow, outer->parent, &own);
        if (outer->parent->flags & NODE_BINDS_REFERENCE)
            flow_argument_memory(flow, outer->parent, &cells);
    }
    id_set_add_all(&cells, &own.sets[HOST_READS]);
    effects_free(&own);
    return cells;
}
