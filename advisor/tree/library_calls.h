// What the functions and classes do whose bodies are not the user's: those of CUDA and its libraries, and of
// the C and C++ libraries. One that has no row may do anything.
#pragma once

#include "advisor/tree/types.h"

// Shell patterns for the functions that end a context, and for those that say how much memory is free.
#define RESETTING_FUNCTIONS "cudaDeviceReset cudaThreadExit cuCtxDestroy* cuDevicePrimaryCtxRe[ls]e*"
#define FREE_MEMORY_QUERIES "cu*MemGetInfo*"

// What code does beside reading and writing memory.
enum effect_flag {
    EFFECT_UNKNOWN = 1 << 0, // anything, with the memory that code out of sight can reach
    EFFECT_HIDDEN = 1 << 1,  // the parse did not show the code that was built
    EFFECT_CLOCK = 1 << 2,
    EFFECT_OUTPUT = 1 << 3,
    EFFECT_EXIT = 1 << 4,
    EFFECT_ERROR_QUERY = 1 << 5,
    EFFECT_WAIT = 1 << 6,
    EFFECT_COPY = 1 << 7,
    EFFECT_GPU_WORK = 1 << 8, // other than a copy
    EFFECT_ALLOCATE = 1 << 9, // through CUDA, as is EFFECT_FREE
    EFFECT_FREE = 1 << 10,
    EFFECT_DEVICE_OUTPUT = 1 << 11,
    EFFECT_LIBRARY_STATE = 1 << 12, // changes what the next such call gives: random numbers, input
    EFFECT_DEVICE_CHANGE = 1 << 13,
    EFFECT_DESTROY = 1 << 14,    // of a stream or an event
    EFFECT_SIGNAL = 1 << 15,     // another thread or process can notice it, or be waited for
    EFFECT_GPU_QUERY = 1 << 16,  // its answer depends on how far the GPU has got
    EFFECT_UNRECORDED = 1 << 17, // a clock read that no recording shows
    EFFECT_THROW = 1 << 18,
    EFFECT_TRAP = 1 << 19,    // a kernel ends itself with an error
    EFFECT_POLL = 1 << 20,    // a kernel may wait for a write from elsewhere
    EFFECT_SETTING = 1 << 21, // of CUDA, a library or a profiler: the call must not be lost
    // Only in the row of an unknown call: it gives the GPU no work that outlasts it, and relies on none but
    // for the memory that is out of sight and the order of output.
    EFFECT_MESSAGE = 1 << 22,
};

enum call_class {
    CALL_UNKNOWN,
    // The C library, and the like.
    CALL_PLAIN,      // reads what its arguments point to, and writes it unless it is const
    CALL_SCAN,       // the same, and writes through its variable arguments
    CALL_MOVE_BYTES, // a file stands for the end that it lacks
    CALL_ATOMIC,
    CALL_HEAP_ALLOCATE,
    CALL_HEAP_FREE,
    CALL_EXIT,
    CALL_AT_EXIT,
    CALL_VARIABLE_ARGUMENTS,
    // The C++ library and Thrust.
    CALL_ACCESSOR, // leads to the items of its object, and touches none
    CALL_METHOD,   // does what the model of its class says
    CALL_IDENTITY, // gives one of its arguments, or a part of it
    CALL_SWAP,
    CALL_MAKE,      // std::make_unique
    CALL_ALGORITHM, // works on what its arguments lead to, on the host
    CALL_THRUST,    // the same, on the host or the device
    // CUDA.
    CALL_ERROR_QUERY,
    CALL_DEVICE_WAIT,
    CALL_STREAM_WAIT,
    CALL_EVENT_WAIT,
    CALL_COPY,

    CALL_MEMSET,
    CALL_ALLOCATE,
    CALL_FREE,
    CALL_STREAM_CREATE,
    CALL_EVENT_CREATE,
    CALL_EVENT_RECORD,
    CALL_EVENT_FOLLOW, // makes a stream wait for an event
    CALL_ALIAS,        // gives another address of the same memory
    CALL_TEXTURE,      // makes a handle that leads to the memory in a description
    CALL_LAUNCH,
    CALL_HOST_FUNCTION,
    CALL_ANY_WORK, // in the stream that it names
    // cuBLAS and its kin.
    CALL_LIBRARY_WORK,
    CALL_LIBRARY_SETUP, // may keep its pointers for later work
    CALL_LIBRARY_STREAM,
};

enum memory_class {
    MEMORY_OF_HOST, // pageable, unless the program registers it
    MEMORY_OF_DEVICE,
    MEMORY_OF_POOL,
    MEMORY_OF_BOTH, // pinned or managed
};

// Arguments count from 1, and 0 means that there is none.
struct library_call {
    const char *names; // shell patterns, separated by spaces
    enum call_class class;
    signed char destination; // or what is allocated or freed
    signed char source;
    signed char size;
    signed char direction; // a cudaMemcpyKind
    signed char stream;
    signed char event;
    signed char flags;
    unsigned effects;
    enum memory_class memory;
    bool is_async;
    bool is_described; // a copy whose ends are fields of its first argument
};

struct library_function {
    const char *name;
    const char *scope;        // its outermost namespace, or ""
    const char *header;       // the path
    const struct type *owner; // the class of a method, or NULL
    const struct type *first; // what the first argument is or refers to, or NULL
    bool is_constructor;
    bool is_overload_for_class; // with the linkage of C++
};

// Never NULL.
const struct library_call *library_call_find(const struct library_function *function);
const struct library_call *library_call_named(const char *name);

// `name` has its namespaces, and no template arguments.
enum class_model library_class_model(const char *name);
