// For scenarios with driver functions that the stand-in only reports. Parameters are given as words in the
// order of the documented signature, so that they do not depend on the headers of this build.
#pragma once

#include "../harmless/scenario.h"
#include "standin.h"

#define CALL(function, ...) standin_report_call(#function, (uint64_t[]){__VA_ARGS__})
#define WORD(pointer) ((uintptr_t)(pointer))

enum {
    STREAM = 3,
    OTHER_STREAM = 4,
    IN_STREAM_ORDER = 1,
    IN_ANY_ORDER = 3,
};

// Its wait takes the blame for errors, and for an unknown call before it.
static inline void finish(void)
{
    launch_store(on_device, 0);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

static inline CUevent new_event(int index)
{
    CUevent event = STANDIN_EVENT(index);
    CALL(cuEventCreate, WORD(&event), 0);
    return event;
}

// Twice, so that it does not look like a buffer whose address a set-up kernel kept.
static inline void use(CUdeviceptr buffer)
{
    launch_store(buffer, 1);
    launch_store(buffer, 2);
}
