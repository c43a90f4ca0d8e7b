// What the functions do whose bodies are not the user's: CUDA's, the C library's and the C++ library's.
#pragma once

#include <stdbool.h>

enum call_class {
    CALL_UNKNOWN,            // anything at all, including streams and threads of its own
    CALL_BARRIER,            // anything, but its GPU work keeps to the streams that the program gives it
    CALL_PLAIN,              // touches only what its arguments lead to
    CALL_ACCESSOR,           // touches nothing, and leads into its object or to what that points to
    CALL_CONTAINER_ACCESSOR, // the same, but only into its object
    CALL_TRIVIAL_COPY,       // constructs a value from its arguments
    CALL_HEAP_ALLOCATE,
    CALL_HEAP_FREE,
    CALL_OUTPUT,
    CALL_CLOCK,
    CALL_EXIT,
    CALL_ERROR_QUERY,
    CALL_DEVICE_WAIT,
    CALL_STREAM_WAIT,
    CALL_EVENT_WAIT,
    CALL_COPY,
    CALL_MEMSET,
    CALL_ALLOCATE,
    CALL_FREE,
    CALL_STREAM_CREATE,
    CALL_STREAM_MARK, // records an event, or waits for one, in a stream
};

// Arguments count from 1, and 0 means that there is none.
struct library_call {
    const char *names; // shell patterns, separated by spaces
    enum call_class class;
    signed char destination; // or what is allocated or freed
    signed char source;
    signed char direction; // a cudaMemcpyKind
    signed char stream;
    signed char flags;
    bool is_download;
    bool is_async;
};

// `usr` is clang's name for the declaration, which tells its namespace and class. Never NULL.
const struct library_call *library_call_find(const char *name, const char *usr, const char *header);

// A row that has nothing but its class.
const struct library_call *library_call_of_class(enum call_class class);
