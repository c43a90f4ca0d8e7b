// The order that CUDA documents among operations in streams, without any help from the host.
#pragma once

#include "analyzer/order/frontier.h"
#include "store/recording.h"

struct stream_order;

struct stream_order *stream_order_create(const struct recording *recording, struct effort *effort);
void stream_order_free(struct stream_order *order);

// Orders a stream's next operation after all that it implicitly follows, and returns what is then done before
// it.
const frontier *stream_order_prepare(struct stream_order *order, uint32_t stream);

// Appends an operation to a stream. Unless it was prepared, it follows only that stream's own.
void stream_order_append(struct stream_order *order, uint32_t stream, uint32_t index);

void stream_order_record(struct stream_order *order, uint32_t cuda_event, uint32_t stream);
void stream_order_join(struct stream_order *order, uint32_t stream, uint32_t cuda_event);
void stream_order_destroy(struct stream_order *order, uint32_t stream);
void stream_order_destroy_event(struct stream_order *order, uint32_t cuda_event);

uint32_t stream_order_last_point(const struct stream_order *order, uint32_t stream);

// For a stream that no call will name again. It may be its own heir.
void stream_order_merge(struct stream_order *order, uint32_t stream, uint32_t heir);

// After merges, for all the streams that are left.
void stream_order_follow_heirs(struct stream_order *order, const id_array *streams, const uint32_t *heirs);

// These are valid until the next call.
const frontier *stream_order_of_stream(const struct stream_order *order, uint32_t stream);
const frontier *stream_order_of_event(const struct stream_order *order, uint32_t cuda_event);

// What a wait for a whole context covers.
const frontier *stream_order_of_context(const struct stream_order *order, uint32_t context);

// Leaves the context's destroyed streams out of that from now on. Call it once a wait has covered them.
void stream_order_forget_destroyed(struct stream_order *order, uint32_t context);

// What an operation in this stream would follow, in its own stream too, without adding one.
const frontier *stream_order_implied(struct stream_order *order, uint32_t stream);
