// One driver call between its entry and its exit, as the readers of its arguments describe it.
#pragma once

#include "inject/cuda_libraries.h"
#include "spool_format.h"
#include "vocabulary.h"

struct api_function;

struct launch_grid {
    unsigned blocks[3];
    unsigned threads[3];
    unsigned shared_bytes;
};

struct call {
    const struct api_function *function;
    const void *parameters;
    // Tells the readers what kind of CUDA allocation holds an address. False if none does.
    bool (*find_memory)(uintptr_t address, enum memory_kind *kind);
    struct spool_event *event; // with room for SPOOL_MAX_TOUCHES
    size_t touch_count;

    // Of a launch.
    CUfunction kernel;
    struct launch_grid grid;
    void **arguments;
    void **extra;

    const char *variable; // whose address it asks for

    // Arguments that the call may store where kernels can read them.
    const void *stored;
    size_t stored_bytes;
};

// Past the limit, the call is marked as one that may reach anything.
static inline void call_add_touch(struct call *call, struct spool_touch touch)
{
    if (call->touch_count < SPOOL_MAX_TOUCHES)
        call->event->touches[call->touch_count++] = touch;
    else
        call->event->flags |= EVENT_REACHES_ALL;
}

static inline CUstream call_stream(const struct call *call)
{
    return (CUstream)call->event->stream;
}
