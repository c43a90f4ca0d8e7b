// Turn a call's arguments into its event. A copy adds its touches in pairs: destination, then source.
#pragma once

#include "inject/call.h"

// The stream and the handles that the call's row names, and then the row's own reader.
void read_call(struct call *call, bool per_thread_stream);

// Only the stream, with CU_STREAM_LEGACY or CU_STREAM_PER_THREAD in the place of a null one. It needs no
// event, and makes no call.
CUstream read_stream(const struct call *call, bool per_thread_stream);

void read_address(struct call *call);
void read_allocation(struct call *call);
void read_pitched_allocation(struct call *call);
void read_imported_allocation(struct call *call);
void read_external_allocation(struct call *call);
void read_pooled_allocation(struct call *call);
void read_access_rights(struct call *call);
void read_module_symbol(struct call *call);
void read_library_symbol(struct call *call);
void read_resource(struct call *call);
void read_alias(struct call *call);
void read_new_stream(struct call *call);
void read_new_event(struct call *call);
void read_context(struct call *call);
void read_graph_node(struct call *call);

void read_launch(struct call *call);
void read_cooperative_launch(struct call *call);
void read_configured_launch(struct call *call);

void read_linear_copy(struct call *call);
void read_array_copy(struct call *call);
void read_copy_2d(struct call *call);
void read_copy_3d(struct call *call);
void read_copy_batch(struct call *call);
void read_copy_3d_batch(struct call *call);
void read_attributed_copy(struct call *call);
void read_attributed_copy_3d(struct call *call);
void read_memset(struct call *call);
void read_memset_2d(struct call *call);

void read_prefetch_batch(struct call *call);
void read_discard_batch(struct call *call);
void read_attachment(struct call *call);
void read_stream_value(struct call *call);
void read_value_batch(struct call *call);

// Adds a touch of bytes in a row, which may lie in any kind of memory.
void add_unified_range(struct call *call, uint64_t address, uint64_t bytes, unsigned flags);

// The pointer-sized argument that a row names, or 0 if it names none.
static inline uint64_t argument_at(const struct call *call, unsigned char position)
{
    return position ? *(const uint64_t *)((const char *)call->parameters + position - 1) : 0;
}
