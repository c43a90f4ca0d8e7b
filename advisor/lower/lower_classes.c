// The methods of the library's classes, by their models. An operator outside a class counts as a method of
// its first argument.
#include "advisor/lower/lowering.h"

#include <string.h>

struct method_use {
    const struct library_use *use;
    const struct node *call;
    struct type *type;
    value_id object;
    size_t first; // of the operands that follow the object
    bool is_changing;
};

static struct method_use describe(const struct library_use *use)
{
    const struct node *call = use->call;
    if (call->flags & NODE_IS_CONSTRUCTION)
        return (struct method_use){use, call, call->callee_class, use->into, 0, true};
    const struct operand *object = &use->operands.items[0];
    struct type *type =
        object->type->kind == TYPE_RECORD && !object->type->is_users ? object->type : call->callee_class;
    return (struct method_use){use,
                               call,
                               type ? type : object->type,
                               object->value | object->address,
                               1,
                               !(object->node->flags & NODE_IS_CONST_ARGUMENT) &&
                                   (call->callee_class || object->node->flags & NODE_BINDS_REFERENCE)};
}

// A stream or an event that is left out or moved away is null, and that is a stream too.
static void allow_null_handles(struct lowering *lowering, const struct type *type, value_id objects)
{
    bool holds_items =
        type->model == CLASS_INLINE || type->model == CLASS_OWNER || type->model == CLASS_CONTAINER;
    if (holds_items && matches_any(type->name, "*CUstream_st* *CUevent_st*"))
        constrain(lowering, STORE_POINTER,
                  type->model == CLASS_CONTAINER ? address_of_items(lowering, objects, type) : objects,
                  address_of_fixed(lowering, CELL_NOTHING));
}

static bool gives_itself(const struct method_use *method)
{
    return method->call->flags & NODE_RETURNS_REFERENCE && method->call->type->kind == TYPE_RECORD &&
           method->call->type->model == method->type->model &&
           matches_any(method->call->name, "operator*= operator++ operator-- append assign");
}

// As those of std::vector<bool>, std::optional and std::atomic do.
static bool gives_value_of_item(const struct method_use *method)
{
    const struct node *call = method->call;
    if (same_string(call->name, "operator bool"))
        return method->type->model != CLASS_OWNER;
    return !(call->flags & NODE_RETURNS_REFERENCE) && !type_leads_to_items(call->type) &&
           matches_any(call->name, "operator[[]] operator[*] front back at value");
}

// Only in a row of items can an accessor lead from one item to another.
static const struct type *item_reached_by(const struct method_use *method)
{
    bool is_row = matches_any(method->type->name, "std::vector<* std::array<* std::span<* std::*_ptr<*");
    return is_row ? method->type->item : method->type;
}

static value_id lower_accessor(struct lowering *lowering, const struct method_use *method)
{
    const struct node *call = method->call;
    value_id items = address_of_items(lowering, method->object, method->type);
    for (size_t i = method->first; i < method->use->operands.count; i++)
        emit_access(lowering, DO_READ, call, method->use->operands.items[i].address);
    if (type_leads_to_items(method->type))
        emit_access(lowering, DO_READ, call, method->object);
    if (method->type->model != CLASS_OWNER || same_string(call->name, "operator[]"))
        items = address_of_neighbour(lowering, items, item_reached_by(method));
    emit_effect(lowering, call, method->use->row->effects);
    return library_result(lowering, method->use, items, 0);
}

static void emit_device_work(struct lowering *lowering, const struct node *cause, value_id items)
{
    emit_library_work(lowering, cause, items, items, 0);
    emit_effect(lowering, cause, EFFECT_ALLOCATE | EFFECT_FREE | EFFECT_WAIT | EFFECT_THROW);
}

// A std::optional makes its item in an inherited constructor, which libclang does not show.
static bool hides_constructor(const struct method_use *method)
{
    const struct type *type = method->type;
    if (method->first > 0 || !starts_with(type->name, "std::optional<") || type->item->kind != TYPE_RECORD ||
        !type_brings_users_code(type))
        return false;
    array_each (operand, &method->use->operands) {
        if (operand->type != type && operand->type != type->item &&
            !same_string(operand->type->name, "std::nullopt_t"))
            return true;
    }
    return false;
}

static value_id lower_inline_method(struct lowering *lowering, const struct method_use *method)
{
    const struct library_use *use = method->use;
    value_id all = method->object;
    for (size_t i = method->first; i < use->operands.count; i++) {
        const struct operand *operand = &use->operands.items[i];
        value_id other = argument_of(lowering, operand).address;
        emit_access(lowering, DO_READ, method->call,
                    operand_targets(lowering, operand) != other && operand->type->kind == TYPE_RECORD
                        ? operand_targets(lowering, operand)
                        : 0);
        constrain(lowering, COPY_CONTENTS, method->is_changing ? method->object : 0, other);
        if (operand->node->flags & NODE_BINDS_REFERENCE && !(operand->node->flags & NODE_IS_CONST_ARGUMENT)) {
            constrain(lowering, COPY_CONTENTS, matches_any(method->call->name, "swap compare_*") ? other : 0,
                      method->object);
            emit_access(lowering, DO_WRITE, method->call, other);
        }
        all = either_value(lowering, all, other);
    }
    emit_access(lowering, DO_READ, method->call,
                method->first > 0 ? derive(lowering, SELECT_REACHED, method->is_changing ? 0 : method->object)
                                  : 0);
    constrain(lowering, COPY_CONTENTS, method->object,
              emit_hooks(lowering, method->call, &method->call->hooks, all));
    if (method->is_changing)
        emit_constructors(lowering, method->call, &method->call->hooks, method->object, all);
    keep_given_code(lowering, use, method->type, method->is_changing ? method->object : 0);
    if (hides_constructor(method))
        emit_call(lowering, method->call,
                  (struct call){.callee = lowering->graphs->unshown,
                                .names_no_global = !making_may_name_globals(method->type, method->call),
                                .object = all});
    array_each (argument, &method->type->arguments)
        emit_any_special(lowering, method->call, *argument, all);
    emit_access(lowering, DO_WRITE, method->call, method->is_changing ? method->object : 0);
    emit_effect(lowering, method->call, strstr(method->type->name, "atomic") ? EFFECT_SIGNAL : 0);
    if (use->operands.count == 0)
        constrain(lowering, STORE_POINTER, method->object, address_of_fixed(lowering, CELL_NOTHING));
    return library_result(lowering, use, 0,
                          same_string(method->call->name, "value_or") ? all : method->object);
}

// The operator of a template may not have been shown.
static void call_deleter(struct lowering *lowering, const struct node *cause, const struct type *deleter,
                         value_id object, value_id held)
{
    struct call call = {.callee = lowering->graphs->unshown, .object = object, .others = {held, object}};
    size_t count = 0;
    array_each (method, &deleter->methods) {
        if (same_string((*method)->name, "operator()"))
            call.callee = count++ == 0 ? *method : lowering->graphs->unshown;
    }
    emit_call(lowering, cause, call);
}

// A std::shared_ptr<void> remembers the type that it was made from.
static void delete_any_object(struct lowering *lowering, const struct node *cause, value_id held)
{
    array_each (type, &lowering->graphs->allocated_types)
        emit_delete(lowering, cause, *type, held);
}

// A deleter is a function that the pointer holds beside its target, or an object of its second argument's
// type.
static void release_owned(struct lowering *lowering, const struct node *cause, struct type *type,
                          value_id object)
{
    value_id held = either_value(lowering, derive(lowering, LOAD_POINTER, object),
                                 address_of_fixed(lowering, CELL_NOTHING));
    const struct type *deleter = type->arguments.count > 1 ? type->arguments.items[1] : NULL;
    emit_access(lowering, DO_READ, cause, object);
    uint32_t kept = emit_branch(lowering, NULL);
    emit_call(lowering, cause, (struct call){.target = held, .object = object, .others = {held, object}});
    if (deleter && deleter->is_users)
        call_deleter(lowering, cause, deleter, object, held);
    else if (!deleter || deleter->kind != TYPE_POINTER)
        emit_delete(lowering, cause, type->item, held);
    if (type->item && matches_any(type->item->name, "void const?void"))
        delete_any_object(lowering, cause, held);
    place_label(lowering, kept);
}

// A std::unique_ptr makes, moves and destroys its deleter.
static void handle_deleter(struct lowering *lowering, const struct node *cause, const struct type *type,
                           value_id object)
{
    if (type->model == CLASS_OWNER && type->arguments.count > 1 && type->arguments.items[1]->is_users)
        emit_any_special(lowering, cause, type->arguments.items[1], object);
}

static void take_pointers(struct lowering *lowering, const struct method_use *method)
{
    const struct library_use *use = method->use;
    bool takes_container = method->first == 0 && matches_any(method->type->name, "std::*insert_iterator<*");
    bool holds_place = takes_container || starts_with(method->type->name, "std::reference_wrapper<");
    for (size_t i = method->first; i < use->operands.count; i++) {
        const struct operand *operand = &use->operands.items[i];
        emit_access(lowering, DO_READ, method->call, operand->address);
        if (!method->is_changing)
            continue;
        constrain(lowering, STORE_POINTER, method->object,
                  operand->type->is_closure ? 0 : operand_targets(lowering, operand));
        constrain(lowering, STORE_POINTER, method->object, holds_place ? operand->address : 0);
        constrain(lowering, COPY_CONTENTS, method->object, operand->type->is_users ? operand->address : 0);
        array_each (code, &operand->type->methods) {
            if (same_string((*code)->name, "operator()") && (*code)->body)
                constrain(lowering, STORE_POINTER, method->object, address_of_function(lowering, *code));
        }
        if (operand->node->flags & NODE_BINDS_REFERENCE && !(operand->node->flags & NODE_IS_CONST_ARGUMENT)) {
            constrain(lowering, COPY_CONTENTS, same_string(method->call->name, "swap") ? operand->address : 0,
                      method->object);
            emit_access(lowering, DO_WRITE, method->call, operand->address);
        }
    }
}

// It is also called if there is no memory for the count of references.
static void take_deleter(struct lowering *lowering, const struct method_use *method)
{
    keep_given_code(lowering, method->use, method->type, method->object);
    uint32_t landing = current_landing(lowering);
    uint32_t taken = emit_branch(lowering, NULL);
    release_owned(lowering, method->call, method->type, method->object);
    jump_to(lowering, landing);
    place_label(lowering, taken);
}

// A proxy such as thrust::device_reference, and an iterator that inserts, write through themselves.
static value_id lower_pointer_method(struct lowering *lowering, const struct method_use *method)
{
    const struct node *call = method->call;
    const char *name = method->type->name;
    value_id items = derive(lowering, LOAD_POINTER, method->object);
    bool is_proxy = matches_any(name, "thrust::*reference<* std::_Bit_reference std::*insert_iterator<*");
    bool sees_items = !(call->flags & NODE_IS_CONSTRUCTION) &&
                      (is_proxy || strstr(name, "string_view") || strstr(name, "reference_wrapper"));
    emit_access(lowering, DO_READ, call, method->first > 0 ? method->object : 0);
    if (method->type->model == CLASS_OWNER && matches_any(call->name, "reset operator= ~*"))
        release_owned(lowering, call, method->type, method->object);
    take_pointers(lowering, method);
    if (method->is_changing)
        handle_deleter(lowering, call, method->type, method->object);
    if (starts_with(name, "std::shared_ptr<") && method->use->operands.count > method->first + 1)
        take_deleter(lowering, method);
    if (sees_items) {
        value_id pool = either_value(lowering, pool_of_operands(lowering, method->use), items);
        emit_access(lowering, DO_READ, call, pool);
        emit_hooks(lowering, call, &call->hooks, pool);
        constrain(lowering, COPY_CONTENTS, is_proxy ? items : 0, pool);
        emit_access(lowering, DO_WRITE, call, is_proxy ? items : 0);
    }
    if (!sees_items && method->type->model == CLASS_POINTER &&
        call->hooks.count > 0) // a view of the user's range
        constrain(lowering, COPY_CONTENTS, method->is_changing ? method->object : 0,
                  emit_hooks(lowering, call, &call->hooks, pool_of_operands(lowering, method->use)));
    if (sees_items && method->type->is_on_device)
        emit_device_work(lowering, call, items);
    emit_access(lowering, DO_WRITE, call, method->is_changing ? method->object : 0);
    return gives_itself(method) ? method->object
                                : library_result(lowering, method->use, items, sees_items ? items : 0);
}

static bool is_item(const struct operand *operand, const struct type *container)
{
    if (operand->type != container->item && type_has_model(operand->type, CLASS_CONTAINER) &&
        matches_any(container->name, "std::stack<* std::*queue<*"))
        return false;
    if (operand->type->kind == TYPE_POINTER && !(operand->node->flags & NODE_BINDS_REFERENCE))
        return false; // the end of a range
    array_each (argument, &container->arguments) {
        if (operand->type == *argument ||
            (operand->type->kind == TYPE_POINTER && (*argument)->kind == TYPE_POINTER &&
             !(operand->type->item && operand->type->item->kind == TYPE_POINTER)))
            return true;
    }
    return !(operand->node->flags & (NODE_IS_POINTER | NODE_IS_ARRAY)) && !type_leads_to_items(operand->type);
}

// Returns what the operand has that the method reads.
static value_id take_items(struct lowering *lowering, const struct method_use *method,
                           const struct operand *operand, value_id items)
{
    value_id own = argument_of(lowering, operand).address;
    value_id targets = operand->type->kind == TYPE_RECORD || !is_item(operand, method->type)
                           ? operand_targets(lowering, operand)
                           : 0;
    bool is_taken = operand->node->flags & NODE_BINDS_REFERENCE &&
                    !(operand->node->flags & NODE_IS_CONST_ARGUMENT) && operand->type->kind == TYPE_RECORD;
    emit_access(lowering, DO_READ, method->call, type_has_model(operand->type, CLASS_OWNER) ? 0 : targets);
    if (!method->is_changing)
        return either_value(lowering, own, targets);
    constrain(lowering, COPY_CONTENTS, items, is_item(operand, method->type) ? own : targets);
    constrain(lowering, COPY_CONTENTS, items,
              operand->type->kind == TYPE_POINTER && method->type->item->kind == TYPE_POINTER ? own : 0);
    constrain(lowering, STORE_POINTER, type_has_view_inside(method->type->item) ? items : 0,
              either_value(lowering, operand->address, targets));
    if (is_taken && operand->type == method->type) {
        constrain(lowering, STORE_POINTER, method->object, targets);
        constrain(lowering, STORE_POINTER, own, matches_any(method->call->name, "swap") ? items : 0);
        emit_access(lowering, DO_FREE, method->call, targets);
    }
    emit_access(lowering, DO_WRITE, method->call, is_taken ? own : 0);
    if (operand->type == method->type &&
        method->type->arguments.count <= 2) // it has no comparison of its own
        return targets;
    bool is_one_item =
        operand->type == method->type->item && operand->type->kind == TYPE_RECORD; // what it leads to is none
    return is_one_item ? own : either_value(lowering, own, targets);
}

// Whatever changes a container may move its items to new storage.
static value_id lower_container_method(struct lowering *lowering, const struct method_use *method)
{
    const struct node *call = method->call;
    const struct library_use *use = method->use;
    value_id items = address_of_items(lowering, method->object, method->type);
    value_id pool = items;
    value_id objects = items; // what may be of the items' type
    emit_access(lowering, DO_READ, call,
                method->first > 0 ? either_value(lowering, method->object, items) : 0);
    if (starts_with(call->name, "emplace") || starts_with(call->name, "try_emplace")) {
        lowering->repetitions++;
        emit_construction(lowering, use, method->first, method->type->item, items);
        lowering->repetitions--;
    } else {
        for (size_t i = method->first; i < use->operands.count; i++) {
            const struct operand *operand = &use->operands.items[i];
            value_id taken = take_items(lowering, method, operand, items);
            pool = either_value(lowering, pool, taken);
            objects =
                either_value(lowering, objects, is_item(operand, method->type) ? operand->address : taken);
        }
        constrain(lowering, COPY_CONTENTS, items, emit_hooks(lowering, call, &call->hooks, pool));
        lowering->repetitions++;
        if (method->is_changing)
            emit_constructors(lowering, call, &call->hooks, items, pool);
        lowering->repetitions--;
    }
    if (method->is_changing && (method->first > 0 || use->operands.count > 0)) {
        keep_given_code(lowering, use, method->type, items);
        array_each (argument, &method->type->arguments)
            emit_any_special(lowering, call, *argument,
                             type_is_trivial(*argument, SPECIAL_COPY) ? items : objects);
        constrain(lowering, STORE_POINTER,
                  matches_any(call->name, "*vector deque list resize operator[[]]") ? items : 0,
                  address_of_fixed(lowering, CELL_NOTHING));
        emit_access(lowering, DO_WRITE, call, either_value(lowering, method->object, items));
        emit_access(lowering, DO_FREE, call, method->first > 0 ? items : 0);
    }
    bool involves_device = method->type->is_on_device;
    array_each (operand, &use->operands)
        involves_device = involves_device || operand->type->is_on_device;
    if (involves_device)
        emit_device_work(lowering, call, pool);
    if (gives_itself(method) || call->flags & NODE_IS_CONSTRUCTION)
        return method->object;
    if (!type_has_model(call->type, CLASS_CONTAINER) || call->flags & NODE_RETURNS_REFERENCE)
        return library_result(lowering, use, items, 0);
    constrain(lowering, COPY_CONTENTS, address_of_items(lowering, use->into, call->type), items);
    return use->into;
}

static value_id call_held(struct lowering *lowering, const struct method_use *method)
{
    struct call call = {.target = derive(lowering, LOAD_POINTER, method->object),
                        .object = method->object,
                        .result_address = method->use->into};
    for (size_t i = method->first; i < method->use->operands.count; i++) {
        struct argument argument = passed_argument_of(lowering, &method->use->operands.items[i]);
        array_push(&call.arguments, argument);
    }
    emit_access(lowering, DO_READ, method->call, method->object);
    value_id result = emit_call(lowering, method->call, call);
    constrain(lowering, STORE_POINTER, method->use->into, result); // the library may wrap a pointer
    if (method->call->flags & NODE_RETURNS_REFERENCE)
        return result;
    emit_access(lowering, DO_READ, method->call, result); // or read what a reference leads to
    constrain(lowering, COPY_CONTENTS, method->use->into, result);
    return either_value(lowering, result, derive(lowering, LOAD_POINTER, result));
}

// One with a destructor was given to code out of sight.
static void drop_held(struct lowering *lowering, const struct node *cause, value_id object)
{
    uint32_t kept = emit_branch(lowering, NULL);
    emit_call(lowering, cause,
              (struct call){.target = derive(lowering, LOAD_POINTER, object), .only_if_unknown = true});
    emit_access(lowering, DO_FREE, cause, object); // a large one lies on the heap
    place_label(lowering, kept);
}

// std::function holds a copy of the object, and the code that the library would call.
static value_id lower_callable_method(struct lowering *lowering, const struct method_use *method)
{
    const struct library_use *use = method->use;
    if (same_string(method->call->name, "operator()"))
        return call_held(lowering, method);
    if (same_string(method->call->name, "operator="))
        drop_held(lowering, method->call, method->object);
    for (size_t i = method->first; i < use->operands.count; i++) {
        const struct operand *operand = &use->operands.items[i];
        bool is_understood = operand->type->kind != TYPE_RECORD || operand->type->model == CLASS_CALLABLE ||
                             (operand->type->is_users && type_is_trivial(operand->type, SPECIAL_DESTROY) &&
                              type_is_trivial(operand->type, SPECIAL_COPY));
        if (!is_understood)
            return lower_unknown_call(lowering, method->call, &use->operands, use->into);
        struct argument held = argument_of(lowering, operand);
        constrain(lowering, operand->type->kind == TYPE_RECORD ? COPY_CONTENTS : STORE_POINTER,
                  method->object, operand->type->kind == TYPE_RECORD ? held.address : held.value);
    }
    array_each (hook, &method->call->hooks) {
        if (!(*hook)->is_defaulted)
            constrain(lowering, STORE_POINTER, method->object, address_of_function(lowering, *hook));
    }
    array_each (type, &method->call->temporaries)
        constrain(lowering, STORE_POINTER, method->object,
                  address_of_function(lowering, special_function(lowering->graphs, *type, SPECIAL_DESTROY)));
    emit_access(lowering, method->is_changing ? DO_WRITE : DO_READ, method->call, method->object);
    return method->object;
}

value_id lower_method(struct lowering *lowering, const struct library_use *use)
{
    if (use->operands.count == 0 && !(use->call->flags & NODE_IS_CONSTRUCTION))
        return lower_unknown_call(lowering, use->call, &use->operands, use->into);
    struct method_use method = describe(use);
    if (use->call->flags & NODE_IS_CONSTRUCTION)
        allow_null_handles(lowering, method.type, method.object);
    if (use->row->class == CALL_ACCESSOR && !gives_value_of_item(&method))
        return lower_accessor(lowering, &method);
    if (use->row->class == CALL_ACCESSOR) {
        emit_access(lowering, DO_READ, use->call, derive(lowering, SELECT_REACHED, method.object));
        emit_effect(lowering, use->call, use->row->effects);
    }
    switch (method.type->model) {
    case CLASS_POINTER:
    case CLASS_OWNER:
        return lower_pointer_method(lowering, &method);
    case CLASS_CONTAINER:
        return lower_container_method(lowering, &method);
    case CLASS_CALLABLE:
        return lower_callable_method(lowering, &method);
    case CLASS_INLINE:
        return lower_inline_method(lowering, &method);
    default:
        return lower_plain_call(lowering, use);
    }
}

// A copy may be a move, which hands the storage over.
static void lower_container_special(struct lowering *lowering, value_id other)
{
    struct type *type = lowering->function->owner;
    value_id items = address_of_items(lowering, lowering->graph->object, type);
    value_id others = address_of_items(lowering, other, type);
    constrain(lowering, STORE_POINTER, lowering->graph->object, others);
    emit_access(lowering, DO_READ, NULL, others);
    uint32_t head = begin_repetition(lowering);
    array_each (argument, &type->arguments) {
        if (other != 0)
            emit_any_special(lowering, NULL, *argument, items);
        else
            emit_special(lowering, NULL, *argument, SPECIAL_DESTROY, items, 0);
    }
    end_repetition(lowering, head);
    emit_access(lowering, DO_FREE, NULL, items);
    if (type->is_on_device)
        emit_device_work(lowering, NULL, other != 0 ? items : 0);
}

// A closure's own code does not run when it is copied or destroyed.
static bool holds_users_code(const struct type *type)
{
    bool holds_some = !type->is_closure && type_brings_users_code(type);
    array_each (capture, &type->arguments)
        holds_some = holds_some || type_brings_users_code(*capture);
    return holds_some;
}

void lower_library_special(struct lowering *lowering, value_id other)
{
    const struct function *function = lowering->function;
    struct type *type = function->owner;
    value_id object = lowering->graph->object;
    allow_null_handles(lowering, type, object);
    emit_access(lowering, DO_READ, NULL, other);
    constrain(lowering, COPY_CONTENTS, object, other);
    if (type->model == CLASS_UNKNOWN) {
        constrain(lowering, LET_ESCAPE, 0, either_value(lowering, object, other));
        emit(lowering, DO_UNKNOWN, NULL)->effects =
            holds_users_code(type) ? EFFECTS_OF_UNSHOWN_CODE : EFFECT_UNKNOWN;
    } else if (type->model == CLASS_CONTAINER) {
        lower_container_special(lowering, other);
    } else if (type->model == CLASS_OWNER && function->special != SPECIAL_COPY) {
        release_owned(lowering, NULL, type, object);
    } else if (type->model == CLASS_INLINE && function->special == SPECIAL_INITIALIZE) {
        constrain(lowering, STORE_POINTER, object, address_of_fixed(lowering, CELL_NOTHING));
    } else if (type->model == CLASS_CALLABLE) {
        drop_held(lowering, NULL, object);
    } else if (type->model == CLASS_STREAM) {
        emit_effect(lowering, NULL, EFFECT_OUTPUT | EFFECT_SIGNAL);
    }
    handle_deleter(lowering, NULL, type, object);
    array_each (argument, &type->arguments) {
        if (type->model == CLASS_INLINE || (type->model == CLASS_UNKNOWN && !type->is_closure))
            emit_any_special(lowering, NULL, *argument, object);
    }
    emit_access(lowering, DO_WRITE, NULL, object);
}
