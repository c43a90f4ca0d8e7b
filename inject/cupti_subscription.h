// Has CUPTI report the program's calls. A process has room for one subscriber.
//
// cuda_libraries_load comes first, and calls of start and stop must not overlap.
#pragma once

#include "inject/api_table.h"

// Callback IDs are dense, and a CUPTI newer than our headers has more than they list.
enum {
    CALLBACK_IDS = 2048
};

struct driver_function {
    const char *name;               // as CUPTI spells it; NULL if no function has this ID
    const struct api_function *row; // from api_table_find
    bool per_thread_stream;
};

// By callback ID. The first start that succeeds fills these in, before it asks what is wanted. The runtime's
// functions that only nvcc calls, around a launch, have no name here and are never reported.
extern struct driver_function driver_functions[CALLBACK_IDS];
extern const char *runtime_function_names[CALLBACK_IDS];

// A member that is left out asks for nothing.
struct cupti_subscription {
    CUpti_CallbackFunc on_callback; // CUPTI calls it directly, on the program's thread
    // Each is asked about every function, before the first callback for that one.
    bool (*wants_driver_function)(CUpti_CallbackId id);
    bool (*wants_runtime_function)(CUpti_CallbackId id);
    const CUpti_CallbackId *resources; // CUPTI_CBID_RESOURCE_*
    size_t resource_count;
};

// Fails with CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED if another profiler came first.
CUptiResult cupti_subscription_start(const struct cupti_subscription *subscription);

// Does nothing if this CUPTI cannot unsubscribe.
void cupti_subscription_stop(void);
