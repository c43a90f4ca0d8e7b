// Describes the driver API: a row for each function, with its class and the way to read its arguments.
#pragma once

#include "inject/call.h"

enum api_trait {
    API_FROM_HOST = 1 << 0,    // the source is a host pointer
    API_TO_HOST = 1 << 1,      // the destination is
    API_UNIFIED = 1 << 2,      // either may be
    API_READ_AFTER = 1 << 3,   // its arguments hold results
    API_GRAPH_HOST = 1 << 4,   // may give a graph a node that uses ordinary host memory, or signals
    API_HIDES_MEMORY = 1 << 5, // hands out device memory that the collector does not follow
    API_NOT_MODELLED = 1 << 6, // after it, the ordering model does not hold
};

// Arguments are named by their offset in CUPTI's parameter struct plus one, so that 0 means none.
struct api_function {
    const char *name; // without _ptsz or _ptds
    void (*read)(struct call *call);
    enum operation operation;
    enum memory_kind memory;
    unsigned short event_flags;
    unsigned short traits;
    unsigned char stream;
    unsigned char object;
    unsigned char other;
    unsigned char address; // what is written, freed or described; with API_READ_AFTER, the result's place
    unsigned char source;
    unsigned char bytes;
    unsigned char element_bytes;
};

// The row for a name that CUPTI reports. NULL for a function that can neither order nor touch anything, and a
// row of class OP_UNKNOWN with an empty name for one that the table lacks.
const struct api_function *api_table_find(const char *name);

// Whether it gives a stream a kernel, a graph, a host function, a copy or a memset, and is of a kind that may
// return before that is done.
bool api_starts_async_work(const struct api_function *function);

// Whether a null stream means the thread's own default stream to this function.
bool api_uses_per_thread_stream(const char *name);

// Runtime functions are not in the table, but for these.
bool api_is_error_query(const char *runtime_name);
