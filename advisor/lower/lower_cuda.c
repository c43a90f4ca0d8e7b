// The calls of CUDA and of its libraries.
#include "advisor/lower/lowering.h"

// An argument that leads nowhere is not the default stream, but one that was lost track of.
static value_id handle_at(struct lowering *lowering, const struct library_use *use, int position)
{
    if (position == 0 || (size_t)position > use->operands.count)
        return 0;
    value_id handle = use->operands.items[position - 1].value;
    return handle != 0 ? handle : new_value(lowering);
}

static struct instruction *emit_in_stream(struct lowering *lowering, const struct library_use *use,
                                          enum instruction_kind kind, unsigned effects)
{
    value_id stream = handle_at(lowering, use, use->row->stream);
    value_id event = handle_at(lowering, use, use->row->event);
    struct instruction *instruction = emit(lowering, kind, use->call);
    instruction->stream = stream;
    instruction->event = event;
    instruction->effects = effects;
    return instruction;
}

static value_id or_lost(struct lowering *lowering, value_id address)
{
    return address != 0 ? address : new_value(lowering);
}

static void lower_copy(struct lowering *lowering, const struct library_use *use)
{
    bool is_copy = use->row->class == CALL_COPY;
    value_id destination = or_lost(lowering, bytes_at(lowering, use, use->row->destination));
    value_id source = is_copy ? or_lost(lowering, bytes_at(lowering, use, use->row->source)) : 0;
    constrain(lowering, COPY_CONTENTS, destination, source);
    constrain(lowering, STORE_POINTER, is_copy ? 0 : destination, address_of_fixed(lowering, CELL_NOTHING));
    struct instruction *work =
        emit_in_stream(lowering, use, DO_ENQUEUE, is_copy ? EFFECT_COPY : EFFECT_GPU_WORK);
    work->address = source;
    work->written = destination;
    work->flags |= IS_THROUGH_POINTER;
}

// Either end may be any of the addresses in the description. The host may use them in the call itself.
static void lower_described_copy(struct lowering *lowering, const struct library_use *use)
{
    value_id description = targets_at(lowering, use, use->row->source);
    value_id ends =
        or_lost(lowering, derive(lowering, SELECT_ROOT, derive(lowering, LOAD_POINTER, description)));
    emit_access(lowering, DO_READ, use->call, description);
    constrain(lowering, COPY_CONTENTS, ends, ends);
    struct instruction *work = emit_in_stream(lowering, use, DO_ENQUEUE, EFFECT_COPY);
    work->address = ends;
    work->written = ends;
    work->flags |= IS_THROUGH_POINTER;
}

// A pitch is written too.
static void lower_creation(struct lowering *lowering, const struct library_use *use)
{
    const struct library_call *row = use->row;
    value_id made = address_of_new(lowering, use->call, row->memory);
    constrain(lowering, STORE_POINTER, targets_at(lowering, use, row->destination), made);
    array_each (operand, &use->operands) {
        if (operand->node->flags & NODE_IS_POINTER && operand - use->operands.items + 1 != row->stream)
            emit_access(lowering, operand->node->flags & NODE_IS_CONST_ARGUMENT ? DO_READ : DO_WRITE,
                        use->call, operand->value);
    }
    struct instruction *allocation =
        emit_in_stream(lowering, use, row->is_async ? DO_ENQUEUE : DO_ALLOCATE, EFFECT_ALLOCATE);
    allocation->written = row->is_async ? made : 0;
    allocation->effects |= row->is_async ? EFFECT_GPU_WORK : 0;
}

static void lower_free(struct lowering *lowering, const struct library_use *use)
{
    value_id freed = targets_at(lowering, use, use->row->destination);
    if (use->row->is_async)
        emit_in_stream(lowering, use, DO_ENQUEUE, EFFECT_GPU_WORK)->written = freed;
    struct instruction *release = emit(lowering, DO_FREE, use->call);
    release->address = freed;
    release->effects = EFFECT_FREE;
}

static void lower_alias(struct lowering *lowering, const struct library_use *use)
{
    const struct operand *source = &use->operands.items[use->row->source - 1];
    value_id original = source->value | source->address;
    value_id destination = targets_at(lowering, use, use->row->destination);
    if (use->row->class == CALL_TEXTURE) {
        emit_access(lowering, DO_READ, use->call, original);
        original = derive(lowering, LOAD_POINTER, original);
    }
    constrain(lowering, STORE_POINTER, destination, original);
    emit_access(lowering, DO_WRITE, use->call, destination);
}

// cudaLaunchKernel is given the addresses of the arguments. A host function is given one pointer.
static void lower_queued_call(struct lowering *lowering, const struct library_use *use)
{
    bool is_kernel = use->row->class == CALL_LAUNCH;
    value_id given = targets_at(lowering, use, use->row->source);
    value_id addresses = is_kernel ? derive(lowering, LOAD_POINTER, given) : 0;
    value_id stream = handle_at(lowering, use, use->row->stream);
    emit_access(lowering, DO_READ, use->call, is_kernel ? either_value(lowering, given, addresses) : 0);
    emit_call(
        lowering, use->call,
        (struct call){.target = or_lost(lowering, targets_at(lowering, use, use->row->destination)),
                      .place = is_kernel ? RUNS_ON_DEVICE : RUNS_IN_STREAM,
                      .others = {is_kernel ? derive(lowering, LOAD_POINTER, addresses) : given, addresses}});
    array_last(&lowering->graph->instructions)->stream = stream;
}

static void lower_any_work(struct lowering *lowering, const struct library_use *use)
{
    value_id any = address_of_fixed(lowering, CELL_ANY);
    array_each (operand, &use->operands) {
        if (operand - use->operands.items + 1 != use->row->stream)
            constrain(lowering, LET_ESCAPE, 0, operand->value | operand->address);
    }
    struct instruction *work =
        emit_in_stream(lowering, use, DO_ENQUEUE, EFFECT_GPU_WORK | EFFECT_DEVICE_OUTPUT | EFFECT_POLL);
    work->address = any;
    work->written = any;
}

void emit_library_work(struct lowering *lowering, const struct node *cause, value_id reads, value_id writes,
                       value_id stream)
{
    struct instruction *work = emit(lowering, DO_ENQUEUE, cause);
    work->effects = EFFECT_GPU_WORK;
    work->flags |= ENDS_WITH_HOST;
    work->address = reads;
    work->written = writes;
    work->stream = stream;
}

static bool is_handle(const struct operand *operand)
{
    const struct type *item = operand->type->kind == TYPE_POINTER ? operand->type->item : NULL;
    return item && item->kind == TYPE_RECORD && !item->is_complete;
}

// A handle is an object that holds its stream.
static value_id stream_holder(struct lowering *lowering, const struct library_use *use)
{
    if (use->operands.count > 0 && use->row->stream != 1 && is_handle(&use->operands.items[0]))
        return or_lost(lowering, use->operands.items[0].value);
    value_id holder = address_of_fixed(lowering, CELL_HANDLE_STREAMS);
    constrain(lowering, STORE_POINTER, holder, address_of_fixed(lowering, CELL_NOTHING));
    return holder;
}

// A scalar in the host's memory is used at once. A stride may lead from one struct's member to the next
// struct's. The pointers of a batch are followed.
static void lower_library_work(struct lowering *lowering, const struct library_use *use)
{
    value_id reads = 0;
    value_id writes = 0;
    array_each (operand, &use->operands) {
        if (is_handle(operand) || !(operand->node->flags & (NODE_IS_POINTER | NODE_IS_ARRAY)))
            continue;
        value_id given = derive(lowering, SELECT_ROOT, operand->value);
        bool is_const = operand->node->flags & NODE_IS_CONST_ARGUMENT;
        bool is_batch = operand->type->item && type_element(operand->type->item)->kind == TYPE_POINTER;
        value_id on_host = matches_any(use->call->name, "cublas[GS]et*") ? given : operand->value;
        emit_access(lowering, is_const ? DO_READ : DO_WRITE, use->call, on_host);
        emit_access(lowering, DO_READ, use->call, is_const ? 0 : on_host);
        reads = either_value(lowering, reads, given);
        writes = either_value(lowering, writes, is_const ? 0 : given);
        writes = either_value(lowering, writes, is_batch ? derive(lowering, LOAD_POINTER, given) : 0);
    }
    if (matches_any(use->call->name, "cusparse*_analysis cusparse*_preprocess cusparse*_workEstimation"))
        constrain(lowering, STORE_POINTER, address_of_fixed(lowering, CELL_HANDLE_MEMORY),
                  writes); // later calls use its buffer
    if (matches_any(use->call->name, "cublas[GS]et* cublas?copy* cublas?swap*"))
        constrain(lowering, COPY_CONTENTS, writes, reads);
    writes = either_value(lowering, writes,
                          derive(lowering, LOAD_POINTER, address_of_fixed(lowering, CELL_HANDLE_MEMORY)));
    if (!starts_with(use->call->name, "cublas")) // a plan's work area, or a generator's state
        writes = either_value(lowering, writes, address_of_fixed(lowering, CELL_HANDLE_MEMORY));
    emit_library_work(lowering, use->call, either_value(lowering, reads, writes), writes,
                      derive(lowering, LOAD_POINTER, stream_holder(lowering, use)));
    emit_effect(lowering, use->call, EFFECT_LIBRARY_STATE);
}

// It may allocate, and wait.
static void lower_library_setup(struct lowering *lowering, const struct library_use *use)
{
    array_each (operand, &use->operands) {
        const struct type *item = operand->type->kind == TYPE_POINTER ? operand->type->item : NULL;
        if (!item || is_handle(operand))
            continue;
        bool is_const = operand->node->flags & NODE_IS_CONST_ARGUMENT;
        emit_access(lowering, DO_READ, use->call, operand->value);
        emit_access(lowering, DO_WRITE, use->call, is_const ? 0 : operand->value);
        if (item->kind == TYPE_POINTER && !is_const) {
            value_id made = address_of_new(lowering, use->call, MEMORY_OF_HOST);
            constrain(lowering, STORE_POINTER, made, address_of_fixed(lowering, CELL_NOTHING));
            constrain(lowering, STORE_POINTER, operand->value, made);
        } else if (same_string(item->name, "void") || same_string(item->name, "const void")) {
            constrain(lowering, STORE_POINTER, address_of_fixed(lowering, CELL_HANDLE_MEMORY),
                      operand->value);
        }
    }
    emit_effect(lowering, use->call,
                EFFECT_LIBRARY_STATE |
                    (matches_any(use->call->name, "*Create* *Plan*") ? EFFECT_ALLOCATE : 0));
}

static void lower_stream_choice(struct lowering *lowering, const struct library_use *use)
{
    value_id holder = stream_holder(lowering, use);
    value_id stream = handle_at(lowering, use, use->row->stream);
    constrain(lowering, STORE_POINTER, holder, stream);
    emit_access(lowering, DO_WRITE, use->call, holder);
}

static void lower_by_class(struct lowering *lowering, const struct library_use *use)
{
    switch (use->row->class) {
    case CALL_ERROR_QUERY:
        emit_effect(lowering, use->call, EFFECT_ERROR_QUERY);
        break;
    case CALL_COPY:
    case CALL_MEMSET:
        (use->row->is_described ? lower_described_copy : lower_copy)(lowering, use);
        break;

    case CALL_ALLOCATE:
    case CALL_STREAM_CREATE:
    case CALL_EVENT_CREATE:
        lower_creation(lowering, use);
        break;
    case CALL_FREE:
        lower_free(lowering, use);
        break;
    case CALL_EVENT_RECORD:
    case CALL_EVENT_FOLLOW:
        emit_in_stream(lowering, use, DO_ENQUEUE, EFFECT_GPU_WORK);
        break;
    case CALL_ALIAS:
    case CALL_TEXTURE:
        lower_alias(lowering, use);
        break;
    case CALL_LAUNCH:
    case CALL_HOST_FUNCTION:
        lower_queued_call(lowering, use);
        break;
    case CALL_ANY_WORK:
        lower_any_work(lowering, use);
        break;
    case CALL_LIBRARY_WORK:
        lower_library_work(lowering, use);
        break;
    case CALL_LIBRARY_SETUP:
        lower_library_setup(lowering, use);
        emit_effect(lowering, use->call, EFFECT_SETTING);
        break;
    case CALL_LIBRARY_STREAM:
        lower_stream_choice(lowering, use);
        emit_effect(lowering, use->call, EFFECT_SETTING);
        break;
    default:
        emit_in_stream(lowering, use, DO_WAIT, EFFECT_WAIT);
    }
}

// An overload may have something else in that place, such as a pool.
static bool has_stream_in_place(const struct library_use *use)
{
    if (use->row->stream == 0 || (size_t)use->row->stream > use->operands.count)
        return true;
    const struct operand *stream = &use->operands.items[use->row->stream - 1];
    return !is_handle(stream) || ends_with(stream->type->item->name, "CUstream_st");
}

value_id lower_cuda_call(struct lowering *lowering, const struct library_use *use)
{
    const struct library_call *row = use->row;
    if ((size_t)GREATER(row->destination, row->source) > use->operands.count || !has_stream_in_place(use))
        return lower_unknown_call(lowering, use->call, &use->operands, use->into);
    lower_by_class(lowering, use);
    return 0;
}
