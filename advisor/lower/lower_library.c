// Decides whether a library's function is used in a way that its row describes, and adds what all rows share.
#include "advisor/lower/lowering.h"

enum {
    DEEPEST_ARGUMENT = 6
};

static bool is_unknown_class(const struct type *type)
{
    return type_has_model(type, CLASS_UNKNOWN);
}

static bool is_callable(const struct type *type)
{
    return type_has_model(type, CLASS_CALLABLE);
}

static bool is_code(const struct type *type)
{
    return is_callable(type) || type->kind == TYPE_FUNCTION;
}

// Looks at what it points to, and at the arguments of a library's template.
static bool has_inside(const struct type *type, bool (*matches)(const struct type *), int depth)
{
    if (!type || type->is_users || depth > DEEPEST_ARGUMENT)
        return false;
    if (type->kind != TYPE_RECORD)
        return type->item && (matches(type->item) || has_inside(type->item, matches, depth + 1));
    array_each (argument, &type->arguments) {
        if (matches(*argument) || has_inside(*argument, matches, depth + 1))
            return true;
    }
    return false;
}

static bool is_or_has(const struct type *type, bool (*matches)(const struct type *))
{
    return matches(type) || has_inside(type, matches, 0);
}

static bool keeps_code(const struct type *type)
{
    return is_callable(type) ||
           (type_has_model(type, CLASS_OWNER) && starts_with(type->name, "std::shared_ptr<"));
}

static bool has_call_operator(const struct type *type)
{
    bool has_one = false;
    array_each (method, &type->methods)
        has_one = has_one || same_string((*method)->name, "operator()");
    array_each (base, &type->bases)
        has_one = has_one || has_call_operator(*base);
    return has_one;
}

void keep_given_code(struct lowering *lowering, const struct library_use *use, const struct type *type,
                     value_id object)
{
    if (!type || !is_or_has(type, keeps_code))
        return;
    array_each (hook, &use->call->hooks) {
        if (same_string((*hook)->name, "operator()"))
            constrain(lowering, STORE_POINTER, object, address_of_function(lowering, *hook));
    }
    array_each (operand, &use->operands) {
        if (!has_call_operator(operand->type))
            continue;
        constrain(lowering, COPY_CONTENTS, object, operand->address);
        if (!type_is_trivial(operand->type, SPECIAL_DESTROY))
            constrain(lowering, STORE_POINTER, object,
                      address_of_function(
                          lowering, special_function(lowering->graphs, operand->type, SPECIAL_DESTROY)));
    }
}

static bool works_on_items(const struct library_use *use)
{
    const struct type *owner = use->call->callee_class;
    if (use->row->class == CALL_METHOD)
        return !type_has_model(owner, CLASS_POINTER) && !type_has_model(owner, CLASS_OWNER) &&
               !is_callable(owner);
    return use->row->class == CALL_ALGORITHM || use->row->class == CALL_THRUST;
}

// A smart pointer that is made from another and a pointer owns an object of some other type.
static bool is_beyond_row(const struct library_use *use, const struct type *operand)
{
    const struct node *call = use->call;
    if (is_unknown_class(operand) || (works_on_items(use) && has_inside(operand, is_unknown_class, 0) &&
                                      !operand->is_on_device && use->row->class != CALL_THRUST))
        return true;
    if (use->row->class == CALL_ALGORITHM)
        return is_or_has(operand, is_callable);
    if (call->flags & NODE_IS_CONSTRUCTION && type_has_model(call->callee_class, CLASS_OWNER))
        return use->operands.count > 1 && type_has_model(operand, CLASS_OWNER);
    return use->row->class == CALL_METHOD && same_string(call->name, "sort") && is_or_has(operand, is_code);
}

static bool fits_row(const struct library_use *use)
{
    array_each (operand, &use->operands) {
        if (is_beyond_row(use, operand->type))
            return false;
    }
    const struct node *call = use->call;
    if (starts_with(call->name, "operator") && !call->callee_class &&
        type_has_model(call->type, CLASS_POINTER) && use->operands.items[0].type->kind != TYPE_RECORD)
        return false; // a number plus an iterator
    return use->row->class != CALL_UNKNOWN && !(use->call->flags & NODE_IS_LAUNCH) &&
           !is_unknown_class(use->call->type);
}

// A template that takes an array or a function by reference may turn it into a pointer, and std::iota takes
// its value as others take a reference.
static void add_decayed_forms(struct lowering *lowering, struct library_use *use)
{
    array_each (operand, &use->operands) {
        bool decays = operand->node->flags & NODE_IS_ARRAY || operand->type->kind == TYPE_FUNCTION;
        bool is_stored = operand == array_last(&use->operands) && same_string(use->call->name, "iota");
        if (!(decays && operand->address != 0) && !is_stored)
            continue;
        value_id pointer = address_of_temporary(lowering, operand->node);
        constrain(lowering, STORE_POINTER, pointer, operand->address | operand->value);
        operand->address = either_value(lowering, operand->address, pointer);
    }
}

// Items that lead to others, as strings and views do, are compared and converted by way of those.
static void read_nested_items(struct lowering *lowering, const struct library_use *use)
{
    array_each (operand, &use->operands) {
        const struct type *type = operand->type;
        bool is_iterator = type_has_model(type, CLASS_POINTER) && type->item;
        if (has_inside(is_iterator && type->item->kind == TYPE_POINTER ? type->item : type,
                       type_leads_to_items, 0))
            emit_access(lowering, DO_READ, use->call,
                        derive(lowering, SELECT_REACHED, operand->value | operand->address));
    }
}

static void call_overriders(struct lowering *lowering, const struct library_use *use)
{
    const function_array *functions = &lowering->graphs->program->functions;
    function_array overriders = {0};
    array_each (function, functions) {
        if ((*function)->is_virtual && (*function)->body && same_string((*function)->name, use->call->name))
            array_push(&overriders, *function);
    }
    emit_hooks(lowering, use->call, &overriders,
               use->operands.items[0].value | use->operands.items[0].address);
    array_free(&overriders);
}

value_id lower_library_call(struct lowering *lowering, struct library_use *use)
{
    enum call_class class = use->row->class;
    if (!fits_row(use))
        return lower_unknown_call(lowering, use->call, &use->operands, use->into);
    if (class >= CALL_ERROR_QUERY)
        return lower_cuda_call(lowering, use);
    if (use->call->flags & NODE_IS_VIRTUAL)
        call_overriders(lowering, use);
    if (class == CALL_METHOD || class >= CALL_SWAP)
        add_decayed_forms(lowering, use);
    if (works_on_items(use))
        read_nested_items(lowering, use);
    bool may_throw =
        class == CALL_METHOD || class >= CALL_MAKE || (class == CALL_PLAIN && use->call->callee_class);
    bool is_launch_shape = use->call->callee_class && same_string(use->call->callee_class->name, "dim3");
    emit_effect(lowering, use->call, may_throw && !is_launch_shape ? EFFECT_THROW : 0);
    return class >= CALL_ACCESSOR ? lower_cpp_call(lowering, use) : lower_c_call(lowering, use);
}
