// One driver call between its entry and its exit.
#pragma once

#include "collector/cuda_libraries.h"
#include "collector/thread_state.h"

struct api_function;

struct call {
    struct thread_state *thread;
    const struct api_function *function;
    const void *parameters;
    struct spool_event *event;
    size_t touch_count;

    // Of a launch.
    CUfunction kernel;
    void **arguments;
    void **extra;

    // Of a copy, between the checks before and after it.
    struct content_job *content_job;
    uint64_t destination_sample;
    uint64_t destination_hash[2];
    bool checks_download;
    bool hashed_destination;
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
