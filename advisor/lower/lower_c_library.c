// The classes of library calls that work on plain memory.
#include "advisor/lower/lowering.h"

#include <string.h>

value_id operand_targets(struct lowering *lowering, const struct operand *operand)
{
    if (operand->address == 0 || operand->node->flags & NODE_IS_PLAIN_NUMBER)
        return operand->value;
    if (operand->node->flags & NODE_IS_ARRAY || operand->type->kind == TYPE_FUNCTION ||
        operand->type->kind == TYPE_RECORD)
        return address_of_items(lowering, operand->address, operand->type);
    return derive(lowering, LOAD_POINTER, operand->address);
}

static const struct operand *operand_at(const struct library_use *use, int position)
{
    return position > 0 && (size_t)position <= use->operands.count ? &use->operands.items[position - 1]
                                                                   : NULL;
}

value_id targets_at(struct lowering *lowering, const struct library_use *use, int position)
{
    return operand_at(use, position) ? operand_targets(lowering, operand_at(use, position)) : 0;
}

static bool holds_items_in_place(const struct node *node)
{
    return node->flags & NODE_IS_ARRAY || type_has_model(node->type, CLASS_INLINE);
}

// The array or the std::array that a pointer is taken from, if that is a member. Otherwise NULL.
static const struct node *member_array_of(const struct node *pointer)
{
    const struct node *place =
        pointer->kind == NODE_ADDRESS ? node_without_conversions(pointer->first_child) : pointer;
    while ((place->kind == NODE_DEREFERENCE || node_calls(place, CALL_ACCESSOR)) &&
           holds_items_in_place(node_without_conversions(place->first_child)))
        place = node_without_conversions(place->first_child);
    return place->kind == NODE_MEMBER && holds_items_in_place(place) ? place : NULL;
}

// It starts like `&bodies[0].position[0]`, and may run on through all the bodies.
static bool may_leave_member_array(const struct node *pointer)
{
    const struct node *array = member_array_of(pointer);
    if (!array)
        return false;
    const struct node *object = node_without_conversions(array->first_child);
    return object->kind == NODE_DEREFERENCE || node_calls(object, CALL_ACCESSOR);
}

static int64_t times_constant_factors(int64_t product, const struct node *size)
{
    if (size->flags & NODE_IS_CONSTANT)
        return __builtin_mul_overflow(product, GREATER(size->value, (int64_t)1), &product) ? INT64_MAX
                                                                                           : product;
    bool has_factors = size->kind == NODE_CONVERT || (size->kind == NODE_BINARY && node_has_sign(size, "*"));
    for (const struct node *factor = has_factors ? size->first_child : NULL; factor; factor = factor->next)
        product = times_constant_factors(product, factor);
    return product;
}

// As far as constants tell. Where the row names no size, any wide number may be a factor of it.
static int64_t bytes_of_call(const struct library_use *use)
{
    const struct operand *size = operand_at(use, use->row->size);
    int64_t bytes = 1;
    array_each (operand, &use->operands) {
        if (size ? operand == size : operand->type->kind == TYPE_WIDE_NUMBER)
            bytes = times_constant_factors(bytes, operand->node);
    }
    return bytes;
}

static value_id bytes_from(struct lowering *lowering, const struct library_use *use,
                           const struct operand *operand, value_id start)
{
    bool has_size = false;
    array_each (other, &use->operands)
        has_size = has_size || other->type->kind == TYPE_WIDE_NUMBER;
    if (has_size && may_leave_member_array(node_without_conversions(operand->node)))
        return derive(lowering, SELECT_ROOT, start);
    return address_of_bytes(lowering, start, bytes_of_call(use));
}

// A symbol is passed by reference, and stands for itself.
value_id bytes_at(struct lowering *lowering, const struct library_use *use, int position)
{
    const struct operand *operand = operand_at(use, position);
    const struct operand *size = operand_at(use, use->row->size);
    if (!operand)
        return 0;
    const struct node *pointer = node_without_conversions(operand->node);
    bool fits = size && size->node->flags & NODE_IS_CONSTANT && size->node->value <= pointer->item_bytes;
    value_id start = operand->value | operand->address;
    return fits ? start : bytes_from(lowering, use, operand, start);
}

static bool is_handle(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->item && type->item->kind == TYPE_RECORD &&
           (!type->item->is_complete || same_string(type->item->name, "_IO_FILE") ||
            same_string(type->item->name, "struct _IO_FILE"));
}

static void write_through(struct lowering *lowering, const struct node *cause, value_id pointer)
{
    emit_access(lowering, DO_WRITE, cause, pointer);
    if (pointer != 0)
        array_last(&lowering->graph->instructions)->flags |= IS_THROUGH_POINTER;
}

static void touch_operand(struct lowering *lowering, const struct library_use *use,
                          const struct operand *operand)
{
    const struct node *argument = operand->node;
    const struct type *item = operand->type->kind == TYPE_POINTER ? operand->type->item : NULL;
    bool may_take_count = ends_with(use->call->name, "printf") && item && item->kind <= TYPE_WIDE_NUMBER &&
                          matches_any(item->name, "*int *long *short signed?char"); // for %n
    bool is_written = !(argument->flags & NODE_IS_CONST_ARGUMENT) || may_take_count;
    emit_access(lowering, DO_READ, use->call, operand->address);
    if (is_written && argument->flags & NODE_BINDS_REFERENCE)
        emit_access(lowering, DO_WRITE, use->call, operand->address);
    if (is_handle(operand->type) ||
        (operand->type->kind == TYPE_RECORD && !type_leads_to_items(operand->type)))
        return;
    value_id targets = operand_targets(lowering, operand);
    if (item && item->bytes <= 1)
        targets = bytes_from(lowering, use, operand, targets);
    emit_access(lowering, DO_READ, use->call,
                strstr(operand->type->name, "va_list") ? derive(lowering, SELECT_REACHED, targets) : targets);
    if (is_written && item && item->kind != TYPE_FUNCTION)
        write_through(lowering, use->call, targets);
    else if (is_written && operand->type->kind != TYPE_WIDE_NUMBER && argument->flags & NODE_BINDS_REFERENCE)
        emit_access(lowering, DO_WRITE, use->call, targets);
}

// The address of a pointer that is filled in from text, or 0.
static value_id pointer_read_from_text(const struct library_use *use, const struct operand *operand)
{
    const struct type *type = operand->type;
    if (type->kind != TYPE_POINTER)
        return 0;
    if (use->row->class == CALL_SCAN)
        return type->item && type->item->kind == TYPE_POINTER ? operand->value : 0;
    return same_string(use->call->name, "operator>>") ? operand->address : 0;
}

// Bytes and wide numbers may carry addresses, also by way of a stream.
static void carry_addresses(struct lowering *lowering, const struct library_use *use)
{
    bool moves_bytes = use->call->callee_class && matches_any(use->call->name, "read write copy move");
    value_id bytes = moves_bytes ? address_of_fixed(lowering, CELL_FILES) : 0;
    value_id numbers = 0;
    array_each (operand, &use->operands) {
        if (moves_bytes && operand->type->kind == TYPE_POINTER)
            bytes = either_value(lowering, bytes, bytes_from(lowering, use, operand, operand->value));
        if (operand->type->kind == TYPE_WIDE_NUMBER)
            numbers = either_value(lowering, numbers, operand->value);
        else if (operand->type->kind == TYPE_POINTER && operand->type->item &&
                 operand->type->item->kind == TYPE_WIDE_NUMBER)
            constrain(lowering, STORE_POINTER, operand->value, numbers);
    }
    constrain(lowering, COPY_CONTENTS, bytes, bytes);
}

// strtok goes on in the text of an earlier call.
static value_id lower_kept_text(struct lowering *lowering, const struct node *call, value_id given)
{
    value_id keeper = address_of_fixed(lowering, CELL_LIBRARY_STATE);
    constrain(lowering, STORE_POINTER, keeper, given);
    value_id text = derive(lowering, LOAD_POINTER, keeper);
    emit_access(lowering, DO_READ, call, text);
    emit_access(lowering, DO_WRITE, call, text);
    return text;
}

// A wide number that it gives may be made from an address that it was given.
static value_id wide_result(struct lowering *lowering, const struct library_use *use)
{
    value_id numbers = 0;
    array_each (operand, &use->operands) {
        if (operand->type->kind == TYPE_WIDE_NUMBER || starts_with(use->call->name, "__cvta"))
            numbers = either_value(lowering, numbers, operand_targets(lowering, operand));
        else if (type_has_model(operand->type, CLASS_VALUE))
            numbers = either_value(lowering, numbers, derive(lowering, LOAD_POINTER, operand->address));
    }
    return numbers;
}

// Where it gives a pointer, that leads into an argument or to the library's own data. It may also clear one.
value_id lower_plain_call(struct lowering *lowering, const struct library_use *use)
{
    value_id given = 0;
    array_each (operand, &use->operands) {
        touch_operand(lowering, use, operand);
        given = either_value(lowering, given, operand->value | operand->address);
    }
    if (same_string(use->call->name, "strtok"))
        given = lower_kept_text(lowering, use->call, given);
    enum fixed_cell own_data = use->row->effects & EFFECT_LIBRARY_STATE ? CELL_LIBRARY_STATE : CELL_LIBRARY;
    value_id pointers = either_value(lowering, given, address_of_fixed(lowering, own_data));
    array_each (operand, &use->operands) {
        const struct type *item = operand->type->kind == TYPE_POINTER ? operand->type->item : NULL;
        constrain(lowering, STORE_POINTER, pointer_read_from_text(use, operand),
                  address_of_fixed(lowering, CELL_ANY));
        if (item && item->kind == TYPE_POINTER && !(operand->node->flags & NODE_IS_CONST_ARGUMENT))
            constrain(lowering, STORE_POINTER, operand->value,
                      either_value(lowering, use->operands.items[0].value,
                                   address_of_fixed(lowering, CELL_LIBRARY)));
        if (item && item->kind == TYPE_FUNCTION && node_without_conversions(operand->node)->callee &&
            node_without_conversions(operand->node)->callee->is_kernel)
            continue;
        if (item && item->kind == TYPE_FUNCTION &&
            !(node_without_conversions(operand->node)->callee &&
              !node_without_conversions(operand->node)->callee->is_users))
            emit_call(lowering, use->call, (struct call){.target = operand->value, .others = {given, given}});
    }
    carry_addresses(lowering, use);
    if (matches_any(use->call->name, "*memset bzero"))
        constrain(lowering, STORE_POINTER, bytes_at(lowering, use, 1),
                  address_of_fixed(lowering, CELL_NOTHING));
    value_id made = emit_hooks(lowering, use->call, &use->call->hooks, given);
    constrain(lowering, COPY_CONTENTS, use->into, made);
    constrain(lowering, STORE_POINTER, use->into, given);
    bool keeps_device = same_string(use->call->name, "cudaSetDevice") && !lowering->graphs->changes_device;
    emit_effect(lowering, use->call, keeps_device ? 0 : use->row->effects);
    if (use->call->flags & NODE_RETURNS_REFERENCE && use->operands.count > 0 &&
        use->operands.items[0].address != 0)
        return use->operands.items[0].address;
    if (matches_any(use->call->name,
                    "__ld* __shfl* *min *max operator()")) // they give an argument, or what that points to
        return either_value(lowering, given,
                            derive(lowering, LOAD_POINTER, either_value(lowering, given, made)));
    if (use->call->flags & (NODE_IS_POINTER | NODE_RETURNS_REFERENCE))
        return pointers;
    return use->call->type->kind == TYPE_WIDE_NUMBER ? wide_result(lowering, use) : 0;
}

static value_id lower_move(struct lowering *lowering, const struct library_use *use)
{
    const struct library_call *row = use->row;
    value_id files = address_of_fixed(lowering, CELL_FILES);
    value_id destination = bytes_at(lowering, use, row->destination);
    value_id source = bytes_at(lowering, use, row->source);
    emit_access(lowering, DO_READ, use->call, source);
    emit_effect(lowering, use->call, row->effects);
    write_through(lowering, use->call, destination);
    constrain(lowering, COPY_CONTENTS, row->destination ? destination : files, row->source ? source : files);
    return use->call->flags & NODE_IS_POINTER ? destination : 0;
}

static value_id lower_atomic(struct lowering *lowering, const struct library_use *use)
{
    value_id place = targets_at(lowering, use, 1);
    for (size_t i = 1; i < use->operands.count; i++)
        constrain(lowering, STORE_POINTER, place, use->operands.items[i].value);
    struct instruction *read = emit(lowering, DO_READ, use->call);
    read->address = place;
    read->effects =
        node_value_is_used(use->call) || starts_with(use->call->name, "__sync") ? EFFECT_SIGNAL : 0;
    emit_access(lowering, DO_WRITE, use->call, place);
    return derive(lowering, LOAD_POINTER, place);
}

// realloc may leave the bytes where they are.
static value_id lower_heap_allocation(struct lowering *lowering, const struct library_use *use)
{
    value_id made = address_of_new(lowering, use->call, MEMORY_OF_HOST);
    value_id old = targets_at(lowering, use, use->row->source);
    if (use->row->effects != 0) { // getline fills the buffer that it is given, or grows it
        lower_plain_call(lowering, use);
        old = derive(lowering, LOAD_POINTER, targets_at(lowering, use, use->row->destination));
    }
    if (same_string(use->call->name, "calloc"))
        constrain(lowering, STORE_POINTER, made, address_of_fixed(lowering, CELL_NOTHING));
    constrain(lowering, COPY_CONTENTS, made, old);
    emit_access(lowering, DO_READ, use->call,
                starts_with(use->call->name, "str") ? targets_at(lowering, use, 1) : old);
    emit_access(lowering, DO_FREE, use->call, old);
    emit_access(lowering, DO_WRITE, use->call, made);
    constrain(lowering, STORE_POINTER, targets_at(lowering, use, use->row->destination), made);
    emit_access(lowering, DO_WRITE, use->call, targets_at(lowering, use, use->row->destination));
    return either_value(lowering, made, old);
}

static const struct node *exit_status_of(const struct node *call)
{
    if (same_string(call->name, "MPI_Abort") && call->first_child)
        return call->first_child->next;
    return matches_any(call->name, "*exit _Exit") ? call->first_child : NULL;
}

value_id lower_c_call(struct lowering *lowering, const struct library_use *use)
{
    const struct node *call = use->call;
    switch (use->row->class) {
    case CALL_MOVE_BYTES:
        return lower_move(lowering, use);
    case CALL_ATOMIC:
        return lower_atomic(lowering, use);
    case CALL_HEAP_ALLOCATE:
        return lower_heap_allocation(lowering, use);
    case CALL_HEAP_FREE:
        if (same_string(call->name, "delete"))
            emit_delete(lowering, call, call->first_child->type->item, targets_at(lowering, use, 1));
        else
            emit_access(lowering, DO_FREE, call, targets_at(lowering, use, 1));
        return 0;
    case CALL_EXIT:
        lower_exit(lowering, call, exit_status_of(call), same_string(call->name, "exit"));
        return 0;
    case CALL_AT_EXIT:
        constrain(lowering, STORE_POINTER, address_of_fixed(lowering, CELL_EXIT_HANDLERS),
                  targets_at(lowering, use, 1));
        return 0;
    case CALL_VARIABLE_ARGUMENTS:
        constrain(lowering, STORE_POINTER, use->operands.items[0].value | use->operands.items[0].address,
                  lowering->graph->other_parameters);
        emit_access(lowering, DO_WRITE, call, use->operands.items[0].value | use->operands.items[0].address);
        return 0;
    default:
        return lower_plain_call(lowering, use);
    }
}
