// One call of the program to the driver. Every function that is looked into takes only integers and pointers,
// so its arguments are words, and one way of passing them on fits all.
#pragma once

#include <stdint.h>

#include "fixer/base/driver.h"
#include "inject/macros.h"

// While it is set, the thread's calls are ours or the driver's, and are passed on.
extern THREAD_LOCAL bool is_inside_fixer;

enum {
    CALL_WORDS = 11, // as many as cuLaunchKernel has
    NO_WORD = -1,
};

struct driver_call {
    void *function;
    const char *name;
    bool has_per_thread_default;
    int stream_word;        // or NO_WORD
    unsigned element_bytes; // of a fill
    // Of an argument of 32 bits, the upper half is arbitrary.
    uintptr_t words[CALL_WORDS];
};

typedef CUresult call_handler(const struct driver_call *call);

CUresult call_forward(const struct driver_call *call);

// A default stream comes as CU_STREAM_LEGACY or CU_STREAM_PER_THREAD, also for a call that names none.
CUstream stream_or_default(const struct driver_call *call, CUstream named);
CUstream stream_of_call(const struct driver_call *call);

static inline void *call_pointer(const struct driver_call *call, int word)
{
    return (void *)call->words[word];
}

static inline unsigned call_unsigned(const struct driver_call *call, int word)
{
    return (unsigned)call->words[word];
}
