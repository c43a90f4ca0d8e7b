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

// The library sees only the base, and the models only the class of the user's.
static bool extends_librarys_class(const struct type *type)
{
    array_each (base, &type->bases) {
        bool is_modelled = (*base)->model != CLASS_PLAIN && (*base)->model != CLASS_VALUE &&
                           !starts_with((*base)->name, "std::enable_shared_from_this<");
        if (is_modelled || extends_librarys_class(*base))
            return true;
    }
    return false;
}

static bool has_own_deleter(const struct type *type)
{
    return type_has_model(type, CLASS_OWNER) && type->arguments.count > 1 &&
           type->arguments.items[1]->is_users;
}

// Whether the call may make an object of such a type: as its result, or as an argument of a constructor.
static bool may_make(const struct node *call, bool (*matches)(const struct type *))
{
    bool does = is_or_has(call->type, matches);
    array_each (hook, &call->hooks) {
        for (size_t i = 0; (*hook)->is_constructor && i < (*hook)->parameters.count; i++)
            does = does || is_or_has(type_element((*hook)->parameters.items[i]->type), matches);
    }
    return does;
}

// Whether the library may take the operand for something else than its type says.
static bool is_taken_as_other_type(const struct library_use *use, const struct operand *operand)
{
    const struct node *call = use->call;
    const struct type *type = operand->type;
    bool is_object = operand == use->operands.items && call->flags & NODE_IS_METHOD_CALL;
    if (is_object || (use->row->class == CALL_IDENTITY && call->flags & NODE_RETURNS_REFERENCE))
        return false;
    if (type->kind == TYPE_MEMBER_POINTER || extends_librarys_class(type) ||
        (works_on_items(use) && has_inside(type, extends_librarys_class, 0)))
        return true;
    if (is_or_has(type, has_own_deleter))
        return may_make(call, keeps_code) ||
               (call->callee_class && is_or_has(call->callee_class, keeps_code));
    return false;
}

// A proxy is passed by value, and std::exchange may also copy or convert.
static bool is_only_swapped(const struct library_use *use, const struct operand *operand)
{
    const struct operand *first = use->operands.items;
    if (same_string(use->call->name, "swap") || operand == first)
        return operand->node->flags & NODE_BINDS_REFERENCE && !(operand->node->flags & NODE_IS_MOVED);
    if (first->type->kind != TYPE_RECORD)
        return operand->type->kind != TYPE_RECORD;
    return operand->type == first->type && operand->node->flags & NODE_IS_MOVED;
}

// A smart pointer that is made from another and a pointer owns an object of some other type.
static bool is_beyond_row(const struct library_use *use, const struct operand *operand)
{
    const struct node *call = use->call;
    const struct type *type = operand->type;
    bool looks_inside = works_on_items(use) && !type->is_on_device && use->row->class != CALL_THRUST;
    if (is_unknown_class(type) || (looks_inside && has_inside(type, is_unknown_class, 0)) ||
        is_taken_as_other_type(use, operand))
        return true;
    if (use->row->class == CALL_SWAP)
        return !is_only_swapped(use, operand);
    if (use->row->class == CALL_ALGORITHM)
        return is_or_has(type, is_callable);
    if (call->flags & NODE_IS_CONSTRUCTION && type_has_model(call->callee_class, CLASS_OWNER))
        return use->operands.count > 1 && type_has_model(type, CLASS_OWNER);
    return use->row->class == CALL_METHOD && same_string(call->name, "sort") && is_or_has(type, is_code);
}

static bool runs_hooks(enum call_class class)
{
    return class == CALL_PLAIN || (class > CALL_ACCESSOR && class <= CALL_THRUST);
}

// What a class without a model makes of the operands is not known.
static bool makes_unknown_object(const struct library_use *use)
{
    bool passes_operands_on = use->operands.count > 0 && !(use->call->flags & NODE_IS_THRUST) &&
                              (use->row->class == CALL_MAKE || works_on_items(use));
    return is_unknown_class(use->call->type) || (passes_operands_on && may_make(use->call, is_unknown_class));
}

static bool fits_row(const struct lowering *lowering, const struct library_use *use)
{
    array_each (operand, &use->operands) {
        if (is_beyond_row(use, operand))
            return false;
    }
    const struct node *call = use->call;
    if (starts_with(call->name, "operator") && !call->callee_class &&
        type_has_model(call->type, CLASS_POINTER) && use->operands.items[0].type->kind != TYPE_RECORD)
        return false; // a number plus an iterator
    if (lowering->graphs->lends_library_state && use->row->effects == EFFECT_LIBRARY_STATE)
        return false;
    return use->row->class != CALL_UNKNOWN && !(call->flags & NODE_IS_LAUNCH) &&
           (call->hooks.count == 0 || runs_hooks(use->row->class)) && !makes_unknown_object(use);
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
    if (!fits_row(lowering, use))
        return lower_unknown_call(lowering, use->call, &use->operands, use->into);
    if (class >= CALL_ERROR_QUERY)
        return lower_cuda_call(lowering, use);
    if (use->call->flags & NODE_IS_VIRTUAL)
        call_overriders(lowering, use);
    if (class == CALL_METHOD || class >= CALL_SWAP)
        add_decayed_forms(lowering, use);
    if (works_on_items(use) || class == CALL_PLAIN)
        read_nested_items(lowering, use);
    bool may_throw =
        class == CALL_METHOD || class >= CALL_MAKE || (class == CALL_PLAIN && use->call->callee_class);
    bool is_launch_shape = use->call->callee_class && same_string(use->call->callee_class->name, "dim3");
    emit_effect(lowering, use->call, may_throw && !is_launch_shape ? EFFECT_THROW : 0);
    return class >= CALL_ACCESSOR ? lower_cpp_call(lowering, use) : lower_c_call(lowering, use);
}
