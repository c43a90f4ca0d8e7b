// What a driver call does to streams, and what it waits for. The table of driver functions says what the call
// is, and waiting_calls.h has the rules for waiting.
#pragma once

#include "inject/api_table.h"
#include "waiting_calls.h"

enum stream_class {
    LEGACY_STREAM,
    BLOCKING_STREAM, // takes turns with the legacy stream
    NON_BLOCKING_STREAM,
};

struct call_facts {
    enum operation operation; // OP_OTHER if it goes into a graph, and does not run
    enum awaited_work awaits;
    bool is_explicit_wait; // the others may also return without having waited
    uint32_t context;
    uint32_t correlation;
    enum stream_class stream_class;
    uint64_t stream; // a handle
    uint64_t event;  // likewise
};

// For a call that begins. It asks the driver, so the caller holds no lock.
struct call_facts call_facts_read(const struct api_function *function, bool per_thread_stream,
                                  const CUpti_CallbackData *data);

enum {
    OWN_STREAMS = 64
};

// What stands for the calling thread's own default stream in a context. A thread has OWN_STREAMS of these.
uint64_t call_facts_own_stream(uint32_t context);

// Whether the operation takes its turn in a stream, and matters to waiting times.
bool operation_is_queued(enum operation operation);
