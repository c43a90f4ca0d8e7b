// The readers of stream operations on memory that are neither copies nor kernels.
#include "inject/api_readers.h"
#include "inject/api_table.h"

static void add_ranges(struct call *call, unsigned flags)
{
    const struct range_batch *batch = call->parameters;
    for (size_t i = 0; batch->addresses && batch->sizes && i < batch->count; i++)
        add_unified_range(call, batch->addresses[i], batch->sizes[i], flags);
}

void read_prefetch_batch(struct call *call)
{
    add_ranges(call, 0);
}

void read_discard_batch(struct call *call)
{
    add_ranges(call, TOUCH_WRITE);
}

// Who may use the memory changes only when this is done, so it is ordered like a write. A length of 0 stands
// for the whole allocation, and so does any byte of it to a kernel.
void read_attachment(struct call *call)
{
    const cuStreamAttachMemAsync_params *parameters = call->parameters;
    add_unified_range(call, parameters->dptr, parameters->length ? parameters->length : 1, TOUCH_WRITE);
}

void read_stream_value(struct call *call)
{
    const cuStreamWriteValue64_v2_params *parameters = call->parameters; // all of them begin alike
    size_t bytes = call->function->element_bytes;
    bool writes = call->function->operation == OP_STREAM_SIGNAL;
    add_unified_range(call, parameters->addr, bytes, writes ? TOUCH_WRITE : TOUCH_READ);
    call->stored = &parameters->value;
    call->stored_bytes = writes ? bytes : 0;
}

// Returns whether the stream may have to wait there.
static bool add_value_operation(struct call *call, const CUstreamBatchMemOpParams *step)
{
    CUstreamBatchMemOpType type = step->operation;
    bool is_wide = type == CU_STREAM_MEM_OP_WAIT_VALUE_64 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    size_t bytes = is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
    switch (type) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
        add_unified_range(call, step->waitValue.address, bytes, TOUCH_READ);
        return true;
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
        add_unified_range(call, step->writeValue.address, bytes, TOUCH_WRITE);
        return false;
    case CU_STREAM_MEM_OP_BARRIER:
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
        return false;
    default:
        call->event->flags |= EVENT_REACHES_ALL;
        return true;
    }
}

void read_value_batch(struct call *call)
{
    const cuStreamBatchMemOp_v2_params *batch = call->parameters;
    bool may_wait = false;
    if (!batch->paramArray)
        return;
    for (unsigned i = 0; i < batch->count; i++)
        may_wait |= add_value_operation(call, &batch->paramArray[i]);
    call->event->operation = may_wait ? OP_STREAM_HOLD : OP_STREAM_SIGNAL;
    call->stored = batch->paramArray;
    call->stored_bytes = batch->count * sizeof *batch->paramArray;
}
