// The functions of the C++ library and of Thrust, other than methods.
#include "advisor/lower/lowering.h"

#include <string.h>

#define READING_ALGORITHMS                                                                              \
    "min max clamp minmax make_pair make_tuple to_string accumulate reduce inner_product count* find* " \
    "all_of any_of "                                                                                    \
    "none_of equal mismatch m*_element is_sorted *_bound binary_search bsearch"
#define COUNTS_AND_POSITIONS "size length capacity max_size count count_if distance find* rfind"

value_id library_result(struct lowering *lowering, const struct library_use *use, value_id targets,
                        value_id contents)
{
    if (use->call->flags & NODE_RETURNS_REFERENCE)
        return either_value(lowering, targets, contents);
    if (use->call->type->kind == TYPE_WIDE_NUMBER && matches_any(use->call->name, COUNTS_AND_POSITIONS))
        return 0;
    if (use->into == 0)
        return either_value(lowering, targets, derive(lowering, LOAD_POINTER, contents));
    constrain(lowering, STORE_POINTER, use->into, targets);
    constrain(lowering, COPY_CONTENTS, use->into, contents);
    return use->into;
}

static value_id all_targets(struct lowering *lowering, const struct library_use *use)
{
    value_id targets = 0;
    array_each (operand, &use->operands)
        targets = either_value(lowering, targets, operand_targets(lowering, operand));
    return targets;
}

static value_id all_addresses(struct lowering *lowering, const struct library_use *use)
{
    value_id addresses = 0;
    array_each (operand, &use->operands)
        addresses = either_value(lowering, addresses, operand->address);
    return addresses;
}

value_id pool_of_operands(struct lowering *lowering, const struct library_use *use)
{
    return either_value(lowering, all_targets(lowering, use), all_addresses(lowering, use));
}

// The type of what a pointer or an iterator leads to, or else its own.
static struct type *item_type_of(struct type *type)
{
    while (type_has_model(type, CLASS_POINTER) && type->item)
        type = type->item;
    return type->kind == TYPE_POINTER && type->item ? type->item : type;
}

static void lower_thrust_work(struct lowering *lowering, const struct library_use *use, value_id pool)
{
    value_id reached = derive(lowering, SELECT_REACHED, pool);
    emit_library_work(lowering, use->call, reached, reached, 0);
    emit_effect(lowering, use->call, EFFECT_ALLOCATE | EFFECT_FREE | EFFECT_WAIT | EFFECT_THROW);
}

// A value such as a random engine is no range, and does not lead to its neighbours.
static value_id all_ranges(struct lowering *lowering, const struct library_use *use)
{
    value_id targets = 0;
    array_each (operand, &use->operands) {
        if (!type_has_model(operand->type, CLASS_VALUE))
            targets = either_value(lowering, targets, operand_targets(lowering, operand));
    }
    return derive(lowering, SELECT_ITEM, targets);
}

// A row becomes a pointer when it is copied, and a string or a vector may become a view.
static bool may_take_items_places(const struct library_use *use)
{
    array_each (operand, &use->operands) {
        const struct type *item = item_type_of(operand->type);
        if (type_has_model(item, CLASS_CONTAINER) && item->item) // that of an iterator which inserts
            item = item->item;
        if (item->kind == TYPE_ARRAY || type_has_view_inside(item))
            return true;
    }
    return false;
}

// Any item may end up in any of the ranges, as may what the user's functions give.
static value_id lower_algorithm(struct lowering *lowering, const struct library_use *use)
{
    const struct node *call = use->call;
    value_id targets = all_ranges(lowering, use);
    value_id addresses = all_addresses(lowering, use);
    value_id pool = either_value(lowering, targets, addresses);
    bool only_picks = call->flags & NODE_RETURNS_REFERENCE || matches_any(call->name, "make_*");
    emit_access(lowering, DO_READ, call, only_picks ? addresses : pool);
    value_id made = emit_hooks(lowering, call, &call->hooks, pool);
    uint32_t head = begin_repetition(lowering);
    array_each (operand, &use->operands) {
        struct type *item = item_type_of(operand->type);
        if (item->kind == TYPE_FUNCTION) {
            struct argument any = any_argument_from(lowering, pool);
            constrain(lowering, STORE_POINTER, targets,
                      emit_call(lowering, call,
                                (struct call){.target = operand_targets(lowering, operand),
                                              .others = any,
                                              .result_address = targets}));
        }
        if (starts_with(item->name, "std::default_delete<"))
            emit_delete(lowering, call, type_element(item->item), derive(lowering, LOAD_POINTER, targets));
        emit_any_special(lowering, call, item, either_value(lowering, pool, use->into));
        if (operand->node->flags & NODE_BINDS_REFERENCE && !(operand->node->flags & NODE_IS_CONST_ARGUMENT))
            emit_access(lowering, DO_WRITE, call, operand->address);
    }
    bool only_reads = matches_any(call->name, READING_ALGORITHMS);
    value_id outputs = either_value(lowering, only_reads ? 0 : targets, use->into);
    emit_constructors(lowering, call, &call->hooks, outputs, pool);
    end_repetition(lowering, head);
    if (!only_reads) {
        constrain(lowering, STORE_POINTER, may_take_items_places(use) ? targets : 0, pool);
        array_each (hook, &call->hooks)
            targets = either_value(lowering, targets,
                                   gives_place(*hook) ? derive(lowering, LOAD_POINTER, made) : 0);
        constrain(lowering, COPY_CONTENTS, targets, either_value(lowering, pool, made));
        emit_access(lowering, DO_WRITE, call, targets);
    }
    if (use->row->class == CALL_THRUST)
        lower_thrust_work(lowering, use, pool);
    if (only_picks)
        return library_result(lowering, use, 0, addresses);
    return library_result(lowering, use, ends_with(call->name, "inserter") ? pool : targets,
                          either_value(lowering, pool, made));
}

static value_id lower_identity(struct lowering *lowering, const struct library_use *use)
{
    const struct node *call = use->call;
    const size_t arguments_of_algorithm = 3;
    if (same_string(call->name, "move") && use->operands.count >= arguments_of_algorithm)
        return lower_algorithm(lowering, use);
    if (same_string(call->name, "move") && !type_is_trivial(call->type, SPECIAL_COPY))
        emit_access(lowering, DO_WRITE, call,
                    use->operands.items[0].address); // whoever takes it may empty it
    if (call->flags & NODE_RETURNS_REFERENCE)
        return library_result(lowering, use, use->operands.items[0].address, 0);
    if (matches_any(call->name, "addressof ref cref")) // a wrapper is not wrapped again, but copied
        return library_result(
            lowering, use, use->operands.items[0].address,
            type_has_model(use->operands.items[0].type, CLASS_POINTER) ? all_addresses(lowering, use) : 0);
    emit_access(lowering, DO_READ, call, all_addresses(lowering, use));
    value_id made = emit_hooks(lowering, call, &call->hooks, all_addresses(lowering, use));
    bool wraps = use->into != 0 && starts_with(call->name, "make_");
    return library_result(lowering, use, all_targets(lowering, use),
                          either_value(lowering, made, wraps ? all_addresses(lowering, use) : 0));
}

// Containers hand their storage over, so that has to exist first.
static value_id lower_swap(struct lowering *lowering, const struct library_use *use)
{
    value_id both = all_addresses(lowering, use);
    value_id items = all_targets(lowering, use);
    bool may_swap_items =
        strstr(use->operands.items[0].type->name, "basic_string<"); // a short one holds them itself
    emit_access(lowering, DO_READ, use->call, both);
    emit_access(lowering, DO_READ, use->call, may_swap_items ? items : 0);
    emit_access(lowering, DO_WRITE, use->call, may_swap_items ? items : 0);
    constrain(lowering, COPY_CONTENTS, both, both);
    emit_hooks(lowering, use->call, &use->call->hooks, both);
    if (use->operands.items[0].type->is_users)
        emit_any_special(lowering, use->call, use->operands.items[0].type, both);
    emit_access(lowering, DO_WRITE, use->call, both);
    return library_result(lowering, use, 0, both);
}

static void call_constructor(struct lowering *lowering, const struct library_use *use, size_t first,
                             struct function *constructor, value_id object, value_id converted)
{
    struct call call = {.callee = constructor,
                        .object = object,
                        .others = {address_of_fixed(lowering, CELL_NOTHING), converted}};
    for (size_t i = first; i < use->operands.count; i++) {
        struct argument argument = passed_argument_of(lowering, &use->operands.items[i]);
        const struct type *wanted = i - first < constructor->parameters.count
                                        ? type_element(constructor->parameters.items[i - first]->type)
                                        : NULL;
        if (wanted && wanted->kind == TYPE_RECORD && wanted != use->operands.items[i].type) {
            value_id made = address_of_temporary(lowering, use->call);
            constrain(lowering, STORE_POINTER, made, operand_targets(lowering, &use->operands.items[i]));
            emit_access(lowering, DO_WRITE, use->call, made);
            keep_given_code(lowering, use, wanted, made);
            emit_access(lowering, DO_READ, use->call, operand_targets(lowering, &use->operands.items[i]));
            argument.address =
                either_value(lowering, either_value(lowering, argument.address, made), converted);
        }
        array_push(&call.arguments, argument);
    }
    emit_call(lowering, use->call, call);
}

// The hooks hold the constructor, unless the compiler or a library writes it.
void emit_construction(struct lowering *lowering, const struct library_use *use, size_t first,
                       struct type *type, value_id object)
{
    function_array constructors = {0};
    function_array others = {0};
    array_each (hook, &use->call->hooks)
        array_push((*hook)->is_constructor && (*hook)->owner == type ? &constructors : &others, *hook);
    value_id pool = others.count > 0 || constructors.count == 0 ? pool_of_operands(lowering, use) : 0;
    value_id converted = emit_hooks(lowering, use->call, &others, either_value(lowering, pool, object));
    constrain(lowering, COPY_CONTENTS, object, converted);
    emit_constructors(lowering, use->call, &others, object, pool);
    array_each (constructor, &constructors) {
        uint32_t skipped = constructors.count > 1 ? emit_branch(lowering, NULL) : new_label(lowering);
        call_constructor(lowering, use, first, *constructor, object, converted);
        place_label(lowering, skipped);
    }
    if (constructors.count == 0) {
        emit_any_special(lowering, use->call, type, object);
        keep_given_code(lowering, use, type, object);
        constrain(lowering, STORE_POINTER, object, address_of_fixed(lowering, CELL_NOTHING));
        for (size_t i = first; i < use->operands.count; i++) {
            const struct operand *operand = &use->operands.items[i];
            value_id targets = operand_targets(lowering, operand);
            constrain(lowering, COPY_CONTENTS, object, argument_of(lowering, operand).address);
            constrain(lowering, STORE_POINTER, object,
                      type_has_view_inside(type) ? either_value(lowering, operand->address, targets) : 0);
            emit_access(lowering, DO_READ, use->call, type_is_aggregate(type) ? targets : 0);
            constrain(lowering, COPY_CONTENTS,
                      type_leads_to_items(type) ? address_of_items(lowering, object, type) : 0, targets);
        }
    }
    emit_access(lowering, DO_WRITE, use->call, object);
    array_free(&constructors);
    array_free(&others);
}

static value_id lower_make(struct lowering *lowering, const struct library_use *use)
{
    struct type *made = use->call->type->item;
    bool has_allocator = lowering->graphs->program->has_own_allocator;
    array_each (type, &lowering->graphs->program->types)
        has_allocator =
            has_allocator || ((*type)->has_own_allocator && types_are_related(*type, type_element(made)));
    if (has_allocator) {
        let_globals_escape(lowering);
        emit(lowering, DO_UNKNOWN, use->call)->effects = EFFECTS_OF_UNSHOWN_CODE;
        return lower_unknown_call(lowering, use->call, &use->operands, use->into);
    }
    value_id object = address_of_new(lowering, use->call, MEMORY_OF_HOST);
    uint32_t head = made->kind == TYPE_ARRAY ? begin_repetition(lowering) : 0;
    emit_construction(lowering, use, made->kind == TYPE_ARRAY ? use->operands.count : 0, type_element(made),
                      object);
    if (made->kind == TYPE_ARRAY)
        end_repetition(lowering, head);
    return library_result(lowering, use, object, 0);
}

value_id lower_cpp_call(struct lowering *lowering, const struct library_use *use)
{
    switch (use->row->class) {
    case CALL_IDENTITY:
        return lower_identity(lowering, use);
    case CALL_SWAP:
        return lower_swap(lowering, use);
    case CALL_MAKE:
        return lower_make(lowering, use);
    case CALL_ALGORITHM:
    case CALL_THRUST:
        return lower_algorithm(lowering, use);
    default:
        return lower_method(lowering, use);
    }
}
