// Calls of the user's functions: by name, through a pointer, as virtual methods, and from within a library.
#include "advisor/lower/lowering.h"

#include <string.h>

// libclang does not show the arguments of a call that a library or the compiler makes: neither the defaults,
// nor the objects that are made for those that are passed by value.
static void lower_unshown_arguments(struct lowering *lowering, const struct node *cause, struct call *call)
{
    for (size_t i = call->arguments.count; call->callee && i < call->callee->parameters.count; i++) {
        struct type *type = call->callee->parameters.items[i]->type;
        if (type->kind == TYPE_RECORD && !call->callee->is_kernel) {
            value_id copy = address_of_temporary(lowering, cause);
            emit_special(lowering, cause, type, SPECIAL_COPY, copy, call->others.address);
            emit_special(lowering, cause, type, SPECIAL_DESTROY, copy, 0);
        }
        if (!call->callee->parameters.items[i]->has_computed_default)
            continue;
        emit_call(lowering, cause, (struct call){.callee = lowering->graphs->unshown});
        call->others.value = either_value(lowering, call->others.value, address_of_fixed(lowering, CELL_ANY));
        call->others.address =
            either_value(lowering, call->others.address, address_of_fixed(lowering, CELL_ANY));
    }
}

value_id emit_call(struct lowering *lowering, const struct node *cause, struct call call)
{
    lower_unshown_arguments(lowering, cause, &call);
    if (call.callee == lowering->graphs->unshown && !call.names_no_global)
        let_globals_escape(lowering);
    struct graph *graph = lowering->graph;
    uint32_t landing = call.place == RUNS_HERE ? current_landing(lowering) : NO_INSTRUCTION;
    struct instruction *instruction = emit(lowering, call.place == RUNS_HERE ? DO_CALL : DO_ENQUEUE, cause);
    call.instruction = lowering->last;
    call.result = new_value(lowering);
    array_push(&graph->calls, call);
    instruction->call = (uint32_t)graph->calls.count;
    instruction->other = landing;
    instruction->effects = call.place == RUNS_HERE ? 0 : EFFECT_GPU_WORK;
    array_push(&graph->constraints, (struct constraint){BIND_CALL, instruction->call, call.target});
    return call.result;
}

static bool is_trivial_copy(const struct node *node)
{
    return node->flags & NODE_IS_CONSTRUCTION && node->callee && node->callee->special == SPECIAL_COPY &&
           type_is_trivial(node->type, SPECIAL_COPY);
}

// A callee makes its own copy of a record, so a plain one need not be made here too.
static struct operand lower_operand(struct lowering *lowering, const struct node *argument)
{
    const struct node *plain = node_without_conversions(argument);
    struct operand operand = {
        argument, argument->type->kind == TYPE_RECORD && plain->type->kind == TYPE_RECORD ? plain->type
                                                                                          : argument->type};
    if (argument->flags & NODE_BINDS_REFERENCE)
        operand.address = lower_place(lowering, argument);
    else if (argument->type->kind == TYPE_RECORD)
        operand.address = lower_value(lowering, is_trivial_copy(plain) ? plain->first_child : argument);
    else
        operand.value = lower_value(lowering, argument);
    if ((operand.value | operand.address) != 0)
        map_put(&lowering->graphs->argument_values, hash_pair(argument->number, 0),
                operand.value | operand.address);
    return operand;
}

// The children of a call that follow its arguments.
struct call_rest {
    value_id target;
    value_id stream;
};

static operand_array lower_operands(struct lowering *lowering, const struct node *call,
                                    struct call_rest *rest)
{
    operand_array operands = {0};
    operand_order order = {0};
    const struct node *target =
        call->flags & NODE_IS_INDIRECT ? node_child(call, (int)call->argument_count) : NULL;
    each_child (part, call) {
        operand_order_mark(lowering, &order);
        if (operands.count < call->argument_count) {
            struct operand operand = lower_operand(lowering, part);
            array_push(&operands, operand);
        } else {
            *(part == target ? &rest->target : &rest->stream) = lower_value(lowering, part);
        }
    }
    operand_order_finish(lowering, &order);
    return operands;
}

// On its way through a library, an argument may be copied or converted, each time to the same address.
static value_id with_librarys_copy(struct lowering *lowering, const struct operand *operand, value_id address)
{
    if (operand->type->kind == TYPE_RECORD && !type_is_trivial(operand->type, SPECIAL_COPY))
        return address;
    value_id copy = address_of_temporary(lowering, operand->node);
    constrain(lowering, COPY_CONTENTS, copy, address);
    emit_access(lowering, DO_WRITE, operand->node, copy);
    return either_value(lowering, address, copy);
}

struct argument argument_of(struct lowering *lowering, const struct operand *operand)
{
    if (operand->address == 0) {
        value_id copy = address_of_temporary(lowering, operand->node);
        constrain(lowering, STORE_POINTER, copy, operand->value);
        emit_access(lowering, DO_WRITE, operand->node, copy);
        return (struct argument){operand->value, copy};
    }
    if (operand->node->flags & NODE_IS_ARRAY || operand->type->kind == TYPE_FUNCTION)
        return (struct argument){operand->address, operand->address};
    value_id address = operand->address;
    if (starts_with(operand->type->name, "std::reference_wrapper<"))
        address = either_value(lowering, address, derive(lowering, LOAD_POINTER, address));
    emit_access(lowering, DO_READ, operand->node, address);
    return (struct argument){derive(lowering, LOAD_POINTER, address), address};
}

struct argument passed_argument_of(struct lowering *lowering, const struct operand *operand)
{
    struct argument argument = argument_of(lowering, operand);
    if (operand->address != 0 && argument.value != argument.address)
        argument.address = with_librarys_copy(lowering, operand, argument.address);
    return argument;
}

struct argument any_argument_from(struct lowering *lowering, value_id pool)
{
    return (struct argument){either_value(lowering, pool, derive(lowering, LOAD_POINTER, pool)), pool};
}

static struct call call_with(const struct node *node, const operand_array *operands, value_id into)
{
    struct call call = {.callee = node->callee, .result_address = into};
    call.object = node->flags & NODE_IS_CONSTRUCTION ? into : 0;
    array_each (operand, operands) {
        if (operand == operands->items && node->flags & NODE_IS_METHOD_CALL)
            call.object = operand->value | operand->address;
        else
            array_push(&call.arguments, (struct argument){operand->value, operand->address});
    }
    return call;
}

static bool overrides(const struct function *method, const struct node *call)
{
    bool takes_as_many = !method->body || method->parameters.count + 1 == call->argument_count;
    return method->is_virtual && same_string(method->name, call->callee->name) && takes_as_many &&
           (method->body || !method->is_pure);
}

// With several bases, a class that does not derive from the method's own may supply it.
static void add_overriders(const struct type *type, const struct node *call, function_array *found,
                           bool *lacks_some)
{
    *lacks_some |= !type_shows_virtual_methods(type);
    array_each (method, &type->methods) {
        if (overrides(*method, call))
            array_push(found, *method);
    }
}

static value_id lower_virtual_call(struct lowering *lowering, const struct node *node,
                                   const operand_array *operands, value_id into)
{
    type_array types = {0};
    function_array overriders = {0};
    bool lacks_some = false;
    type_add_with_derived(&types, node->callee->owner);
    array_each (type, &types)
        add_overriders(*type, node, &overriders, &lacks_some);
    array_each (type, &lowering->graphs->program->types)
        lacks_some = lacks_some || ((*type)->unseen_bases > 0 && !(*type)->has_virtual_base);
    if (lacks_some)
        array_push(&overriders, lowering->graphs->unshown);
    else if (lowering->graphs->program->lacks_units || overriders.count == 0)
        array_push(&overriders, lowering->graphs->unknown);
    uint32_t end = new_label(lowering);
    value_id result = 0;
    array_each (overrider, &overriders) {
        uint32_t another = emit_branch(lowering, NULL);
        struct call call = call_with(node, operands, into);
        call.callee = *overrider;
        result = either_value(lowering, result, emit_call(lowering, node, call));
        jump_to(lowering, end);
        place_label(lowering, another);
    }
    struct call foreign = call_with(node, operands, into);
    foreign.callee = NULL;
    foreign.target = foreign.object;
    foreign.only_if_unknown = true;
    result = either_value(lowering, result, emit_call(lowering, node, foreign));
    place_label(lowering, end);
    array_free(&overriders);
    array_free(&types);
    return result;
}

// The compiler may leave out the copy of a temporary, or of what is returned.
static bool may_be_elided(const struct node *node)
{
    const struct node *user = node->parent;
    while (user->kind == NODE_CONVERT)
        user = user->parent;
    return node->flags & NODE_IS_CONSTRUCTION && node->callee->special == SPECIAL_COPY &&
           (!node_is_place(node->first_child) || user->kind == NODE_RETURN || user->kind == NODE_THROW);
}

static value_id lower_users_call(struct lowering *lowering, const struct node *node,
                                 const operand_array *operands, struct call_rest rest, value_id into)
{
    bool is_virtual = node->callee && node->flags & NODE_IS_VIRTUAL;
    if (is_virtual && node->callee->special != SPECIAL_DESTROY)
        return lower_virtual_call(lowering, node, operands, into);
    struct call call = call_with(node, operands, into);
    if (is_virtual) {
        emit_delete(lowering, node, node->callee->owner, call.object);
        return 0;
    }
    call.target = rest.target;
    if (node->flags & NODE_IS_LAUNCH) {
        call.place = RUNS_ON_DEVICE;
        emit_call(lowering, node, call);
        array_last(&lowering->graph->instructions)->stream = rest.stream ? rest.stream : new_value(lowering);
        return 0;
    }
    bool is_optional = node->callee && operands->count > 0 && may_be_elided(node);
    uint32_t end = is_optional ? emit_branch(lowering, NULL) : new_label(lowering);
    constrain(lowering, COPY_CONTENTS, into, is_optional ? operands->items[0].address : 0);
    value_id result = emit_call(lowering, node, call);
    place_label(lowering, end);
    return result;
}

bool gives_place(const struct function *hook)
{
    return hook->result && hook->result->kind == TYPE_REFERENCE;
}

// The library may read what one of them returns a reference to, and give it to the next.
// The models of the library's classes and algorithms move their items' bytes themselves.
static bool only_moves_bytes(const struct function *hook)
{
    return hook->is_defaulted && hook->special != SPECIAL_NONE && type_is_trivial(hook->owner, hook->special);
}

value_id emit_hooks(struct lowering *lowering, const struct node *cause, const function_array *hooks,
                    value_id pool)
{
    if (hooks->count == 0)
        return 0;
    value_id scratch = address_of_temporary(lowering, cause);
    value_id results = 0;
    value_id places = new_value(lowering);
    pool = either_value(lowering, either_value(lowering, pool, scratch), places);
    struct argument any = any_argument_from(lowering, pool);
    emit_access(lowering, DO_READ, cause, pool);
    uint32_t head = begin_repetition(lowering);
    emit_access(lowering, DO_WRITE, cause, scratch); // a converted item
    array_each (hook, hooks) {
        if (only_moves_bytes(*hook))
            continue;
        uint32_t another = emit_branch(lowering, NULL);
        value_id object = (*hook)->is_constructor ? scratch : pool;
        value_id result = emit_call(
            lowering, cause,
            (struct call){.callee = *hook, .object = object, .others = any, .result_address = scratch});
        result = (*hook)->special == SPECIAL_NONE ? result : 0; // an assignment gives only its object
        results = either_value(lowering, results, result);
        constrain(lowering, MOVE_POINTER, places, gives_place(*hook) ? result : 0);
        if ((*hook)->result && (*hook)->result->kind == TYPE_RECORD)
            emit_any_special(lowering, cause, (*hook)->result, scratch);
        if ((*hook)->is_constructor)
            emit_special(lowering, cause, (*hook)->owner, SPECIAL_DESTROY, scratch, 0);
        place_label(lowering, another);
    }
    end_repetition(lowering, head);
    emit_access(lowering, DO_READ, cause, places);
    constrain(lowering, COPY_CONTENTS, scratch, places);
    constrain(lowering, STORE_POINTER, scratch, results);
    return scratch;
}

void emit_constructors(struct lowering *lowering, const struct node *cause, const function_array *hooks,
                       value_id object, value_id pool)
{
    array_each (hook, hooks) {
        if (!(*hook)->is_constructor || (*hook)->is_defaulted)
            continue;
        struct argument any = any_argument_from(lowering, pool);
        uint32_t skipped = emit_branch(lowering, NULL);
        emit_call(lowering, cause, (struct call){.callee = *hook, .object = object, .others = any});
        place_label(lowering, skipped);
    }
}

// Code out of sight may call the operators and the virtual methods of what it is given.
void let_methods_escape(struct lowering *lowering, struct type *type, int depth)
{
    const int deepest = 4;
    if (!type || depth > deepest)
        return;
    if (type->kind != TYPE_RECORD)
        let_methods_escape(lowering, type->item, depth + 1);
    array_each (argument, &type->arguments)
        let_methods_escape(lowering, *argument, depth + 1);
    type_array types = {0};
    type_add_with_derived(&types, type);
    array_each (entry, &types) {
        array_each (method, &(*entry)->methods) {
            bool is_called = (*method)->is_virtual || starts_with((*method)->name, "operator(") ||
                             (*method)->special == SPECIAL_DESTROY;
            if (is_called && (*method)->body)
                constrain(lowering, LET_ESCAPE, 0, address_of_function(lowering, *method));
        }
    }
    array_free(&types);
}

// MPI_IN_PLACE and MPI_STATUS_IGNORE are small numbers, and no addresses.
static bool is_mark_for_mpi(const struct node *call, const struct node *argument)
{
    const struct node *number = node_without_conversions(argument);
    return node_passes_message(call) && number->flags & NODE_IS_CONSTANT && llabs(number->value) == 1;
}

value_id lower_unknown_call(struct lowering *lowering, const struct node *call, const operand_array *operands,
                            value_id into)
{
    array_each (operand, operands) {
        if (!is_mark_for_mpi(call, operand->node))
            constrain(lowering, LET_ESCAPE, 0, operand->value | operand->address);
        let_methods_escape(lowering, operand->type, 0);
    }
    array_each (hook, &call->hooks)
        constrain(lowering, LET_ESCAPE, 0, address_of_function(lowering, *hook));
    constrain(lowering, LET_ESCAPE, 0, into);
    if (call->name &&
        matches_any(call->name, "cublas* cufft* curand* cusparse* cusolver* cudnn*")) // it may keep them
        constrain(lowering, STORE_POINTER, address_of_fixed(lowering, CELL_HANDLE_MEMORY),
                  address_of_fixed(lowering, CELL_UNKNOWN));
    struct instruction *unknown = emit(lowering, DO_UNKNOWN, call);
    unknown->effects = EFFECT_UNKNOWN | (call->library ? call->library->effects & EFFECT_HIDDEN : 0);
    unknown->flags |= call->flags & (NODE_MAY_USE_GPU | NODE_IS_THRUST | NODE_IS_LAUNCH) ||
                              (call->callee && call->callee->is_users)
                          ? MAY_USE_GPU
                          : 0;
    emit_possible_throw(lowering, call);
    return address_of_fixed(lowering, CELL_UNKNOWN);
}

static void add_methods_named(const struct type *type, const char *patterns, function_array *found)
{
    array_each (method, &type->methods) {
        if (matches_any((*method)->name, patterns))
            array_push(found, *method);
    }
    array_each (base, &type->bases)
        add_methods_named(*base, patterns, found);
}

// Whether it is passed with no conversion that could run code.
static bool passes_as(const struct type *given, const struct type *wanted)
{
    bool passes = given == wanted || (given->kind != TYPE_RECORD && wanted->kind != TYPE_RECORD);
    array_each (base, &given->bases)
        passes = passes || passes_as(*base, wanted);
    return passes;
}

static bool compares(const struct function *hook, const struct type *first, const struct type *second)
{
    const symbol_array *parameters = &hook->parameters;
    if (!matches_any(hook->name, "operator!= operator==") || parameters->count + (hook->owner != NULL) != 2)
        return false;
    return passes_as(first, hook->owner ? hook->owner : type_element(parameters->items[0]->type)) &&
           passes_as(second, type_element((*array_last(parameters))->type));
}

// It may then be an instance of a template, or one that converts what it is given.
static bool lacks_comparison(const function_array *hooks, const struct type *iterator, const struct type *end)
{
    array_each (hook, hooks) {
        if (compares(*hook, iterator, end) || compares(*hook, end, iterator))
            return false;
    }
    return type_has_model(iterator, CLASS_PLAIN) || type_has_model(end, CLASS_PLAIN);
}

// If some `end` gives an iterator like `begin`, that is the one that is called.
static bool lacks_test(const function_array *hooks, const struct type *iterator)
{
    bool lacks_one = false;
    array_each (hook, hooks) {
        const struct type *end = same_string((*hook)->name, "end") ? type_element((*hook)->result) : NULL;
        if (end == iterator)
            return lacks_comparison(hooks, iterator, end);
        lacks_one = lacks_one || (end && lacks_comparison(hooks, iterator, end));
    }
    return lacks_one;
}

// libclang shows `begin` and `*` of a range-for, but not `end`, `++` and `!=`.
void lower_range_step(struct lowering *lowering, const struct node *node)
{
    const struct type *range = node->first_child->type;
    const struct type *iterator = node->first_child->next->type;
    value_id whole = lower_place(lowering, node->first_child);
    value_id position = lower_place(lowering, node->first_child->next);
    function_array hooks = {0};
    function_array steps = {0};
    add_methods_named(range, "end", &hooks);
    bool lacks_end = type_has_model(range, CLASS_PLAIN) && hooks.count == 0;
    array_each (end, &hooks)
        lacks_end = lacks_end || (iterator->is_users && strchr(iterator->name, '<') &&
                                  type_element((*end)->result) != iterator);
    for (size_t i = hooks.count; i-- > 0;) {
        const struct type *sentinel = type_element(hooks.items[i]->result);
        if (sentinel != iterator)
            add_methods_named(sentinel, "operator!= operator==", &hooks);
    }
    add_methods_named(iterator, "operator++", &steps);
    add_methods_named(iterator, "operator++ operator!= operator==", &hooks);
    bool converts = iterator->has_conversion;
    array_each (hook, &hooks)
        converts =
            converts || (ends_with((*hook)->name, "=") && type_is_aggregate(type_element((*hook)->result)));
    if (lacks_end || converts || lacks_test(&hooks, iterator) ||
        (type_has_model(iterator, CLASS_PLAIN) && steps.count == 0))
        emit_call(lowering, node,
                  (struct call){.callee = lowering->graphs->unshown,
                                .object = either_value(lowering, whole, position)});
    emit_hooks(lowering, node, &hooks, either_value(lowering, whole, position));
    if (iterator->kind == TYPE_POINTER)
        constrain(lowering, STORE_POINTER, position,
                  derive(lowering, SELECT_ITEM, derive(lowering, LOAD_POINTER, position)));
    emit_access(lowering, DO_WRITE, node, position);
    array_free(&hooks);
    array_free(&steps);
}

// A constructor of an array runs for each item.
value_id lower_call(struct lowering *lowering, const struct node *node, value_id into)
{
    bool is_for_array = node->flags & NODE_IS_CONSTRUCTION && node->flags & NODE_IS_ARRAY;
    uint32_t head = is_for_array ? begin_repetition(lowering) : 0;
    struct call_rest rest = {0};
    struct library_use use = {node, node->library, lower_operands(lowering, node, &rest), into};
    const struct function *callee = node->callee;
    value_id result = 0;
    if (node->library)
        result = lower_library_call(lowering, &use);
    else if (callee && !callee->body && !callee->is_defaulted && !(node->flags & NODE_IS_VIRTUAL))
        result = lower_unknown_call(lowering, node, &use.operands, into);
    else
        result = lower_users_call(lowering, node, &use.operands, rest, into);
    if (node_takes_long_jumps(node))
        place_long_jump_target(lowering);
    if (node->library && node->flags & NODE_IS_STATUS && node_value_is_used(node))
        emit(lowering, DO_STATUS, node);
    if (is_for_array) {
        end_repetition(lowering, head);
        emit_unfinished_making(lowering, node, node->type, into);
    }
    array_free(&use.operands);
    return node->flags & NODE_IS_PLAIN_NUMBER && !(node->flags & NODE_RETURNS_REFERENCE) ? 0 : result;
}
